"""A compositional grammar whose choices are priced by spaCy's dependency tree.

spaCy's small model often misreads part of a question, so its tree isn't walked directly. Each rule
offers every reading of the words at a position. A reading costs nothing where its word classes and
attachments agree with the tree and a little where they don't, and the cheapest whole reading wins.
"""
