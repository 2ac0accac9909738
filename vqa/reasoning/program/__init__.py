"""Runs a question's syntax tree as a program on a graph."""
