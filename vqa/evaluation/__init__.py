"""Question sets, and how answers to them are scored."""
