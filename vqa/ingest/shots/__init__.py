"""Cuts, the parts of long takes, and their captions."""
