"""Read a video once into an event graph, then answer questions about it with evidence."""

from vqa.errors import (
    AmbiguousVideoError,
    InputError,
    ModelError,
    QueryError,
    StoreError,
    UsageError,
    VideoNotFoundError,
    VqaError,
)
from vqa.graph import EventGraph, Video
from vqa.library import Library
from vqa.reasoning.answer import Answer, Evidence, Found, Question, Turn

__all__ = [
    "AmbiguousVideoError", "Answer", "EventGraph", "Evidence", "Found", "InputError", "Library", "ModelError",
    "QueryError", "Question", "StoreError", "Turn", "UsageError", "Video", "VideoNotFoundError", "VqaError",
]  # fmt: skip
