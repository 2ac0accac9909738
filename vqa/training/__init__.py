"""Question sets and their scoring, the graph simulator, the question generator, and training."""
