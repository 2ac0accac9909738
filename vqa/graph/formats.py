"""A graph as JSON: the form for `import graph`, `export` and the library's own files."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from vqa.errors import InputError
from vqa.files import read_text
from vqa.graph.model import FORMAT, EventGraph, labelled_id
from vqa.graph.validate import complete

MAX_MEGABYTES = 1000


class _Header(msgspec.Struct):
    format: int = FORMAT


def to_json(graph: EventGraph) -> bytes:
    return msgspec.json.encode(graph)


def formatted_json(graph: EventGraph) -> str:
    return msgspec.json.format(to_json(graph), indent=1).decode()


def from_json(text: str | bytes) -> EventGraph:
    try:
        if (version := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            raise InputError(f"graph format {version} is unknown; this version of vqa reads format {FORMAT}")
        return complete(msgspec.json.decode(text, type=EventGraph))
    except (msgspec.DecodeError, RecursionError, UnicodeError) as cause:
        raise InputError(str(cause)) from cause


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
        scenes=[
            replace(scene, embedding=None, objects=[replace(item, embedding=None) for item in scene.objects])
            for scene in graph.scenes
        ],
    )
