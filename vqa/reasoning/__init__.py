"""Answering questions from a graph: words and their levels, then the program reasoner."""
