"""From pixels to an event graph: one pass of decoding, which feeds a list of stages."""
