"""Words: the vocabulary that ingest looks for, and what words mean to each other."""
