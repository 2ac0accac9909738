"""What both ingest and questions compute from vectors and pictures."""
