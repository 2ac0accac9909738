"""From pixels to an event graph: decode, objects, tracks, entities, relations, scenes and actions."""
