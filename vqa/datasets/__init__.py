"""Readers for the official files of Charades, Action Genome, STAR and AGQA."""
