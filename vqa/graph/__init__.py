"""The event graph, its schema, its validation and its file format. Knows no database and no model."""

from vqa.graph.model import EventGraph
from vqa.graph.nodes import (
    Action,
    Box,
    Entity,
    Gap,
    Object,
    Relation,
    Scene,
    ScreenText,
    Shot,
    Signal,
    Sound,
    Source,
    Speech,
    Video,
)

__all__ = [
    "Action", "Box", "Entity", "EventGraph", "Gap", "Object", "Relation", "Scene", "ScreenText", "Shot", "Signal",
    "Sound", "Source", "Speech", "Video",
]  # fmt: skip
