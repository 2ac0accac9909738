"""What HSTT and GHR-VQA share: their inputs, the scoring of answers as text, and checkpoints."""
