"""Actions that are read from a stored graph's embeddings and boxes."""
