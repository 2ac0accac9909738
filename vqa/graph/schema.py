"""The one table of node types, fields and edges. Rows, both stores' Cypher, JSON and the DGL form follow from it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from vqa.graph.nodes import (
    Action,
    Entity,
    Gap,
    Greyscale,
    Nodes,
    Object,
    Relation,
    Scene,
    ScreenText,
    Shot,
    Signal,
    Sound,
    Speech,
    Video,
)

FieldType = Literal["STRING", "DOUBLE", "INT64", "DOUBLE[]", "BLOB"]
Pairs = Iterator[tuple[int, int]]  # row numbers within one video


@dataclass(frozen=True)
class Field:
    name: str  # in Cypher
    type: FieldType = "STRING"
    attribute: str | None = ""  # of the record: "" for the same name, and None for a field that `rows.py` derives

    @property
    def source(self) -> str | None:
        return self.name if self.attribute == "" else self.attribute


@dataclass(frozen=True, eq=False)
class NodeType:
    """Each node hangs from one `parent` node by an `edge`, and lies in that parent's list called `collection`."""

    label: str
    record: Callable[..., Any]
    fields: tuple[Field, ...]
    collection: str = ""
    edge: str = ""
    parent: Literal["", "Video", "Scene"] = "Video"

    @property
    def is_signal(self) -> bool:
        return isinstance(self.record, type) and issubclass(self.record, Signal)


@dataclass(frozen=True)
class EdgeType:
    label: str
    source: str
    target: str


KEY = Field("vqa_key", attribute=None)  # marks a node as ours
POSITION = Field("position", "INT64", None)  # among the video's nodes of its type
SCENE_TIME = Field("t", "DOUBLE", None)
ENTITY_LABEL = Field("label", attribute=None)
TITLE = Field("title", attribute=None)  # the name, or as much of the path as sets it apart from its namesakes
REVISION = Field("revision", "INT64", None)  # a checksum of the whole graph
START, END = Field("t_start", "DOUBLE", "start"), Field("t_end", "DOUBLE", "end")
LABEL, SCORE = Field("label"), Field("score", "DOUBLE")
BOX, EMBEDDING = Field("box", "DOUBLE[]"), Field("embedding", "BLOB")
_TARGET = Field("target_id", attribute="target")


def signal(record: type[Signal], collection: str, edge: str, *fields: Field) -> NodeType:
    """A node type for a `Signal` with these further fields."""
    return NodeType(record.__name__, record, (KEY, POSITION, START, END, *fields), collection, edge)


VIDEO = NodeType("Video", Video, (
    KEY, Field("id"), Field("name"), Field("source"), Field("path"), Field("duration", "DOUBLE"), Field("recorded_at"),
    Field("settings"), Field("encoder"), Field("dated_by"), TITLE, REVISION,
), parent="")  # fmt: skip

# What hangs from a video, with each parent before its children.
NODE_TYPES = [
    NodeType("Entity", Entity, (
        KEY, POSITION, Field("id"), LABEL, START, END, SCORE, Field("kind"), Field("colour"), EMBEDDING,
    ), "entities", "HAS_ENTITY"),
    NodeType("Scene", Scene, (KEY, Field("t", "DOUBLE"), LABEL, SCORE, EMBEDDING), "scenes", "HAS_SCENE"),
    NodeType("Object", Object, (
        KEY, POSITION, SCENE_TIME, ENTITY_LABEL, BOX, SCORE, Field("entity_id", attribute="entity"), EMBEDDING,
    ), "objects", "HAS_OBJECT", parent="Scene"),
    NodeType("Relation", Relation, (
        KEY, POSITION, SCENE_TIME, Field("predicate"), SCORE, Field("subject_id", attribute="subject"), _TARGET,
    ), "relations", "HAS_RELATION", parent="Scene"),
    NodeType("Action", Action, (
        KEY, POSITION, LABEL, Field("verb"), START, END, SCORE, Field("agent_id", attribute="agent"), _TARGET,
    ), "actions", "HAS_ACTION"),
    signal(Shot, "shots", "HAS_SHOT", Field("caption"), Field("take", "INT64")),
    signal(Speech, "speech", "HAS_SPEECH", Field("text"), Field("language"), SCORE),
    signal(Sound, "sounds", "HAS_SOUND", Field("voice", "DOUBLE")),
    signal(ScreenText, "screen_text", "HAS_TEXT", Field("text"), BOX, SCORE),
    signal(Greyscale, "greyscale", "HAS_GREYSCALE"),
    signal(Gap, "gaps", "HAS_GAP", Field("cause"), Field("missing", "DOUBLE")),
]  # fmt: skip


def _spans(graph: Nodes) -> Pairs:
    times = [scene.t for scene in graph.scenes]
    for row, action in enumerate(graph.actions):
        yield from ((row, scene) for scene in range(bisect_left(times, action.start), bisect_right(times, action.end)))


def _to_entities(graph: Nodes, ids: list[str | None]) -> Pairs:
    rows = {entity.id: row for row, entity in enumerate(graph.entities)}
    return ((row, rows[name]) for row, name in enumerate(ids) if name is not None)


def _to_objects(graph: Nodes, role: str) -> Pairs:
    objects = relations = 0
    for scene in graph.scenes:
        rows = {item.entity: row for row, item in enumerate(scene.objects, objects)}
        yield from ((row, rows[getattr(link, role)]) for row, link in enumerate(scene.relations, relations))
        objects, relations = objects + len(scene.objects), relations + len(scene.relations)


# The edges besides those from parents. Each follows from the nodes' fields, so none is read back.
LINKS: dict[EdgeType, Callable[[Nodes], Pairs]] = {
    EdgeType("NEXT", "Scene", "Scene"): lambda graph: pairwise(range(len(graph.scenes))),
    EdgeType("SPANS", "Action", "Scene"): _spans,
    EdgeType("AGENT", "Action", "Entity"): lambda graph: _to_entities(graph, [a.agent for a in graph.actions]),
    EdgeType("TARGET", "Action", "Entity"): lambda graph: _to_entities(graph, [a.target for a in graph.actions]),
    EdgeType("SUBJECT", "Relation", "Object"): lambda graph: _to_objects(graph, "subject"),
    EdgeType("TARGET", "Relation", "Object"): lambda graph: _to_objects(graph, "target"),
    EdgeType("INSTANCE_OF", "Object", "Entity"): lambda graph: _to_entities(
        graph, [item.entity for scene in graph.scenes for item in scene.objects]
    ),
}


def parent_edge(kind: NodeType) -> EdgeType:
    return EdgeType(kind.edge, kind.parent, kind.label)


def edge_types() -> list[EdgeType]:
    return [*map(parent_edge, NODE_TYPES), *LINKS]
