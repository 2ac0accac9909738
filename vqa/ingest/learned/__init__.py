"""Extractors fitted on a user's own labelled video. They refine a graph from the features that it stores."""
