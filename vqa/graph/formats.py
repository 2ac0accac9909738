"""A graph as JSON: the form for `import graph`, `export` and the library's own files."""

from functools import cache
from pathlib import Path
from types import GenericAlias
from typing import Any

import msgspec
from msgspec.structs import replace

from vqa.errors import InputError
from vqa.files import read_text
from vqa.graph import migrations
from vqa.graph.model import EventGraph, labelled_id
from vqa.graph.nodes import Video
from vqa.graph.schema import NODE_TYPES, NodeType
from vqa.graph.validate import complete

MAX_MEGABYTES = 1000


class _Header(msgspec.Struct):
    format: int = 1


def to_json(graph: EventGraph) -> bytes:
    lists = {"entities": graph.entities, "actions": graph.actions, "scenes": graph.scenes}
    return msgspec.json.encode(
        {"format": graph.format, "video": graph.video, **lists, **dict(sorted(graph.signals.items()))}
    )


def formatted_json(graph: EventGraph) -> str:
    return msgspec.json.format(to_json(graph), indent=1).decode()


def from_json(text: str | bytes) -> EventGraph:
    """A graph of any released format, in today's."""
    try:
        if not migrations.is_known(version := msgspec.json.decode(text, type=_Header).format):
            raise InputError(f"graph {migrations.unknown_format(version)}")
        if version < migrations.current_format():
            text = msgspec.json.encode(migrations.migrate(msgspec.json.decode(text), version))
        read = msgspec.json.decode(text, type=_document(*NODE_TYPES))
    except (msgspec.DecodeError, RecursionError, UnicodeError) as cause:
        raise InputError(str(cause)) from cause
    signals = {k.collection: nodes for k in NODE_TYPES if k.is_signal and (nodes := getattr(read, k.collection))}
    return complete(
        EventGraph(video=read.video, entities=read.entities, actions=read.actions, scenes=read.scenes, signals=signals)
    )


@cache
def _document(*kinds: NodeType) -> Any:
    lists: list[Any] = [(k.collection, GenericAlias(list, k.record), []) for k in kinds if k.parent == "Video"]
    return msgspec.defstruct("Graph", [("video", Video), ("format", int, 1), *lists], forbid_unknown_fields=True)


def read_graph(path: Path) -> EventGraph:
    text = read_text(path, MAX_MEGABYTES)
    try:
        return from_json(text)
    except InputError as cause:
        raise InputError(f"{path}: {cause}") from cause


def as_labels(graph: EventGraph) -> EventGraph:
    """The graph as an import stores it: named by its name, with no vectors and no ingest settings."""
    video = graph.video
    return EventGraph(
        video=replace(video, id=labelled_id(video.name), source="labels", settings=None, encoder=None),
        entities=[replace(entity, embedding=None) for entity in graph.entities],
        actions=graph.actions,
        signals=graph.signals,
        scenes=[
            replace(scene, embedding=None, objects=[replace(item, embedding=None) for item in scene.objects])
            for scene in graph.scenes
        ],
    )
