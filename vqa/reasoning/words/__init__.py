"""Answers from what is said in a video and what is written in its picture."""
