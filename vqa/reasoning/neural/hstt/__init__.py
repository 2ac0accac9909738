"""HSTT, the Hierarchical Spatial-Temporal Transformer."""
