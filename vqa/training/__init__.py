"""Question sets, scoring and evaluation."""
