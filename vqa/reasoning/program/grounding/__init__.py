"""Matches a question's phrases against the stored embeddings."""
