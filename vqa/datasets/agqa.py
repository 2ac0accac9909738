"""AGQA's scene graphs, in the documented layout and in the one that published dumps have."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vqa.datasets.builder import PERSON, GraphBuilder
from vqa.datasets.class_ids import AGQA_OBJECTS, AGQA_RELATIONS, AGQA_VERBS
from vqa.datasets.reading import ImportReport, read_pickle
from vqa.errors import InputError
from vqa.graph import EventGraph
from vqa.language.labels import read_label

_OBJECTS = {f"o{n}": name for n, name in enumerate(AGQA_OBJECTS, 1)}
_RELATIONS = {f"r{n}": name for n, name in enumerate(AGQA_RELATIONS, 1)}
_VERBS = dict(enumerate(AGQA_VERBS))


def read_agqa(path: Path, report: ImportReport) -> Iterator[EventGraph]:
    for name, vertices in read_pickle(path).items():
        graph = None
        with report.row(f"{path}: video {name}"):
            builder = GraphBuilder(str(name))
            for key, vertex in vertices.items():
                with report.row(f"{path}: video {name}, vertex {key}"):
                    _add_vertex(builder, vertex)
            graph = builder.build()
        if graph:
            yield graph


def _add_vertex(builder: GraphBuilder, vertex: dict[str, Any]) -> None:
    """Verb vertices are skipped: they repeat the actions frame by frame."""
    kind = vertex["type"]
    if kind in ("act", "action"):
        label = str(vertex["phrase"]).strip().lower()
        verb_id = vertex.get("verb_id", vertex.get("verb"))
        verb = _VERBS[int(verb_id[1:])] if isinstance(verb_id, str) else read_label(label).verb
        start, end = max(0.0, float(vertex["start"])), float(vertex["end"])
        if not start <= end:
            raise InputError("the action ends before it starts")
        builder.add_action(label, verb, _OBJECTS.get(vertex.get("object_id") or vertex.get("subject", "")), start, end)
    elif kind == "frame":
        builder.add_object(_time(vertex), PERSON)
    elif kind == "object":
        builder.add_object(_time(vertex), _OBJECTS[vertex["class"]])
    elif kind in ("attention", "contact", "spatial"):
        linked = vertex["objects"]
        for item in linked["vertices"] if isinstance(linked, dict) else linked:
            label = _OBJECTS[item["class"] if isinstance(item, dict) else item.partition("/")[0]]
            subject, target = (label, PERSON) if kind == "spatial" else (PERSON, label)
            builder.add_relation(_time(vertex), subject, _RELATIONS[vertex["class"]], target)


def _time(vertex: dict[str, Any]) -> float:
    return max(0.0, round(float(vertex["secs"]), 3))
