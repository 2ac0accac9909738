"""GHR-VQA: a graph network over each frame, then a hierarchy of conditional relation units."""
