"""Finds the moments at which a condition holds."""
