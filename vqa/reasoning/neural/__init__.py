"""HSTT and GHR-VQA, and what they share: their inputs, the scoring of answers as text, and checkpoints."""
