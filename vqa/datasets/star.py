"""STAR's situation graphs. Their boxes are left out, because the files don't give the frames' size."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from vqa.datasets.builder import GraphBuilder
from vqa.datasets.class_ids import STAR_ACTIONS, STAR_OBJECTS, STAR_RELATIONS
from vqa.datasets.reading import ImportReport, frame_time, read_frame_rates, read_json
from vqa.errors import InputError
from vqa.graph import EventGraph
from vqa.graph.timeline import runs
from vqa.language.lexicon import gerund, with_article

_OBJECTS = {f"o{n:03}": name for n, name in enumerate(STAR_OBJECTS)}
_RELATIONS = {f"r{n:03}": name for n, name in enumerate(STAR_RELATIONS)}
_ACTIONS = {f"a{n:03}": action for n, action in enumerate(STAR_ACTIONS)}


class _Situation(msgspec.Struct):
    rel_pairs: list[tuple[str, str]] = []
    rel_labels: list[str] = []
    actions: list[str] = []
    bbox_labels: list[str] = []


class _Row(msgspec.Struct):
    video_id: str
    end: float
    situations: dict[str, _Situation] = {}


def read_star(path: Path, fps: Path, report: ImportReport) -> Iterator[EventGraph]:
    rates = read_frame_rates(fps)
    videos: dict[str, list[tuple[int, _Row]]] = defaultdict(list)
    for number, raw in enumerate(read_json(path, list[msgspec.Raw]), 1):
        with report.row(f"{path}: question {number}"):
            row = msgspec.json.decode(raw, type=_Row)
            if row.situations:
                videos[row.video_id].append((number, row))
    if not videos and not report.errors:
        hint = "import the videos' labels with `vqa import charades`"
        raise InputError(f"{path}: has no `situations`, so it holds no graphs; {hint}")
    for name, rows in videos.items():
        builder = GraphBuilder(name, max(row.end for _, row in rows))
        under_way: dict[float, set[tuple[str, str]]] = defaultdict(set)
        for number, row in rows:
            for frame, situation in row.situations.items():
                with report.row(f"{path}: question {number}, frame {frame}"):
                    t = frame_time(frame, name, rates)
                    under_way[t] |= {_ACTIONS[action] for action in situation.actions}
                    _add_frame(builder, t, situation)
        if under_way:
            _add_actions(builder, under_way)
            yield builder.build()


def _add_frame(builder: GraphBuilder, t: float, situation: Any) -> None:
    for label in situation.bbox_labels:
        builder.add_object(t, _OBJECTS[label])
    for (subject, target), predicate in zip(situation.rel_pairs, situation.rel_labels, strict=True):
        builder.add_relation(t, _OBJECTS[subject], _RELATIONS[predicate], _OBJECTS[target])


def _add_actions(builder: GraphBuilder, under_way: dict[float, set[tuple[str, str]]]) -> None:
    """An action lasts through each unbroken run of frames that list it."""
    times = sorted(under_way)
    for verb, target in sorted(set().union(*under_way.values())):
        label = f"{gerund(verb)} {with_article(target)}"
        for first, last in runs([n for n, t in enumerate(times) if (verb, target) in under_way[t]]):
            builder.add_action(label, verb.split()[0], target, times[first], times[last])
