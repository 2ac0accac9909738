"""A graph as flat node and edge rows, and back. Both stores load the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter
from typing import Any

from msgspec.structs import asdict

from vqa.graph import schema
from vqa.graph.nodes import Nodes, Video
from vqa.graph.schema import KEY, LINKS, NODE_TYPES, POSITION, VIDEO, EdgeType, Field, NodeType

Row = tuple[Any, ...]

# Of a video's row, what a lookup reads. The revision comes last.
VIDEO_FIELDS = [field for field in VIDEO.fields if field != KEY]


@dataclass
class Rows:
    """One video. A node's row has its type's fields; an edge is a pair of row numbers."""

    id: str
    revision: int
    nodes: dict[str, list[Row]]
    edges: dict[EdgeType, list[tuple[int, int]]]

    @property
    def name(self) -> str:
        return str(self.nodes[VIDEO.label][0][VIDEO.fields.index(Field("name"))])

    def size(self) -> int:
        """The number of nodes and edges."""
        return sum(map(len, self.nodes.values())) + sum(map(len, self.edges.values()))


def flatten(graph: Nodes, revision: int = 0) -> Rows:
    video = graph.video
    about = asdict(video) | {"vqa_key": video.id, "title": video.name, "revision": revision}
    about["recorded_at"] = video.recorded_at and video.recorded_at.isoformat()
    edges = {edge: list(pairs(graph)) for edge, pairs in LINKS.items()}
    rows = Rows(video.id, revision, {VIDEO.label: [tuple(about[field.name] for field in VIDEO.fields)]}, edges)
    for kind in NODE_TYPES:
        placed = [(number, node) for number, nodes in enumerate(_lists(graph, kind)) for node in nodes]
        columns = (_column(graph, kind, field, placed) for field in kind.fields)
        rows.nodes[kind.label] = list(zip(*columns, strict=True))
        edges[schema.parent_edge(kind)] = [(parent, row) for row, (parent, _) in enumerate(placed)]
    return rows


def _lists(graph: Nodes, kind: NodeType) -> list[list[Any]]:
    """Each parent's nodes of this type."""
    if kind.is_signal:
        return [graph.signals.get(kind.collection, [])]
    return [getattr(parent, kind.collection) for parent in (graph.scenes if kind.parent == "Scene" else [graph])]


def _column(graph: Nodes, kind: NodeType, field: Field, placed: list[tuple[int, Any]]) -> list[Any]:
    if attribute := field.source:
        return [getattr(node, attribute) for _, node in placed]
    if field == schema.SCENE_TIME:
        return [graph.scenes[parent].t for parent, _ in placed]
    if field == schema.ENTITY_LABEL:
        labels = {entity.id: entity.label for entity in graph.entities}
        return [labels[node.entity] for _, node in placed]
    rows, mark = range(len(placed)), kind.collection if kind.is_signal else kind.label[0].lower()
    return list(rows) if field == POSITION else [f"{graph.video.id}/{mark}{row}" for row in rows]


def pulled_fields(kind: NodeType, *, vectors: bool) -> list[Field]:
    """What `assemble` needs. The first gives the nodes' order, and in a scene's child the second is its time."""
    own = [field for field in kind.fields if field.source and (vectors or field.type != "BLOB")]
    return [field for field in (POSITION, schema.SCENE_TIME) if field in kind.fields] + own


def to_video(row: Row) -> Video:
    about = {field.name: value for field, value in zip(VIDEO_FIELDS, row, strict=True) if field.source}
    about["recorded_at"] = about["recorded_at"] and datetime.fromisoformat(about["recorded_at"])
    return Video(**about)


def assemble(graph: Nodes, pulled: Mapping[NodeType, list[Row]], *, vectors: bool) -> None:
    """Fill an empty graph from rows of `pulled_fields`. A null gives way to the field's default."""
    for kind, rows in pulled.items():
        fields = pulled_fields(kind, vectors=vectors)
        named = [(column, field.source) for column, field in enumerate(fields) if field.source]
        scene_at = {scene.t: scene for scene in graph.scenes} if kind.parent == "Scene" else {}
        for row in sorted(rows, key=itemgetter(0)):
            node = kind.record(
                **{name: tuple(v) if type(v) is list else v for column, name in named if (v := row[column]) is not None}
            )
            if kind.is_signal:
                graph.signals.setdefault(kind.collection, []).append(node)
            else:
                getattr(scene_at[row[1]] if scene_at else graph, kind.collection).append(node)
