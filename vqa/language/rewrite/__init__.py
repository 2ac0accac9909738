"""Rewrites a syntax tree into its plainest form."""
