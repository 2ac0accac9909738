"""What ingest looks for, and what a still can show of it."""
