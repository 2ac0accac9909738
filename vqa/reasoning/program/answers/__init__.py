"""Turns those moments into the answer that each kind of query wants."""
