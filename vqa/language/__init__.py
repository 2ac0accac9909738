"""What a question's words mean: the lexicon, matching words to labels, and the grammar that builds a syntax tree."""
