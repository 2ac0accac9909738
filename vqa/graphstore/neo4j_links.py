"""Keeps the links, labels and properties that users gave our nodes when a video is written again.

Such a node is set aside before the video's parts are deleted, and then takes the place of its new counterpart.
"""

from dataclasses import dataclass
from typing import Any

from vqa.cypher import from_schema
from vqa.graph.rows import Rows
from vqa.graph.schema import KEY, NODE_TYPES, NodeType, edge_types
from vqa.graph.timeline import span_iou
from vqa.graphstore.base import Run, run_file

Properties = dict[str, Any]

_NAMING = ("label", "verb", "predicate", "text")
_SAME_MOMENT = 0.51  # seconds


@dataclass(frozen=True)
class Marked:
    kind: NodeType
    element: str  # Neo4j's id
    video: str
    properties: Properties


def set_aside(run: Run, ids: list[str]) -> list[Marked]:
    found = [Marked(kind, *row) for kind in NODE_TYPES for row in run(from_schema.marked_by_users(kind), {"ids": ids})]
    if found:
        ours = sorted({edge.label for edge in edge_types()})
        run_file(run, "neo4j/set_aside", elements=[node.element for node in found], edges=ours)
    return found


def put_back(run: Run, marked: list[Marked], videos: list[Rows]) -> None:
    """One with no counterpart becomes a `:Former` node of its video."""
    by_id, pairs = {rows.id: rows for rows in videos}, list[dict[str, Any]]()
    for kind in NODE_TYPES:
        own = [node for node in marked if node.kind is kind]
        names, chosen, lost = [field.name for field in kind.fields], dict[str, tuple[Marked, Properties]](), []
        for video in {node.video for node in own}:
            rows = [dict(zip(names, row, strict=True)) for row in by_id[video].nodes[kind.label]]
            for node in (node for node in own if node.video == video):
                fits = ((_likeness(kind, node.properties, row), n) for n, row in enumerate(rows))
                likeness, n = max(fits, key=lambda fit: fit[0], default=(0.0, 0))
                if likeness:
                    row = rows.pop(n)
                    chosen[row[KEY.name]] = node, row
                else:
                    lost.append({"old": node.element, "video": video})
        if chosen:
            new = run(from_schema.elements(kind), {"ids": list(by_id), "keys": list(chosen)})
            pairs += [{"old": chosen[key][0].element, "new": element, "row": chosen[key][1]} for key, element in new]
        if lost:
            run(from_schema.retire(kind), {"nodes": lost})
    for statement in from_schema.take_over() if pairs else ():
        run(statement, {"pairs": pairs})


def _likeness(kind: NodeType, old: Properties, new: Properties) -> float:
    """0 unless they are at one time, and name the same thing."""
    if "t" in new:
        timing = max(0.0, 1 - abs(old["t"] - new["t"]) / _SAME_MOMENT)
    else:
        timing = span_iou((old["t_start"], old["t_end"]), (new["t_start"], new["t_end"]))
    named = [old.get(name) == new[name] for name in _NAMING if name in new and kind.label != "Scene"]
    if not timing or (named and not any(named)):
        return 0.0
    ids = [old.get(name) == value for name, value in new.items() if name.endswith(("id", "_key"))]
    return timing + sum(named) + 0.1 * sum(ids)
