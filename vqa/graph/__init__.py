"""The event graph, its validation and its file format. Knows no database and no model."""

from vqa.graph.model import Action, Box, Entity, EventGraph, Object, Relation, Scene, Source, Video

__all__ = ["Action", "Box", "Entity", "EventGraph", "Object", "Relation", "Scene", "Source", "Video"]
