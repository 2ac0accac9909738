"""Parses a question into a typed program, and runs it on a graph."""
