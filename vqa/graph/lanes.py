"""A graph as the rows of a timeline."""

from collections import defaultdict
from collections.abc import Iterable

from vqa.graph.model import EventGraph
from vqa.graph.nodes import Signal
from vqa.graph.screens import blocks
from vqa.graph.timeline import Span, merged, scene_spans
from vqa.graph.visitors import visitors


def lanes(graph: EventGraph) -> dict[str, list[tuple[str, list[Span]]]]:
    """For each level, a label and its spans per row of a timeline, in order of first appearance."""
    names = {entity.id: entity.kind or entity.label for entity in graph.entities}
    if len(people := visitors(graph)) > 1:
        names |= {one.entity.id: f"{names[one.entity.id]} {one.number}" for one in people}
    places, actions, relations, seen = (defaultdict[str, list[Span]](list) for _ in range(4))
    for scene, span in zip(graph.scenes, scene_spans(graph), strict=True):
        if scene.label:
            places[scene.label].append(span)
        for link in scene.relations:
            relations[f"{names[link.subject]} {link.predicate} {names[link.target]}"].append(span)
        for item in scene.objects:
            seen[item.entity].append(span)
    for action in graph.actions:
        label = f"{names[action.agent]} {action.label}" if action.agent else action.label
        whom = [
            names[one.entity.id] for one in people if one.entity.id == action.target and "person" not in action.label
        ]
        actions[" \u2192 ".join([label, *whom])].append((action.start, action.end))
    entities = [(names[e.id], seen.get(e.id) or [(e.start or 0.0, e.end or 0.0)]) for e in graph.entities]
    sections = {
        "Places": [*places.items()],
        "Actions": [*actions.items()],
        "Relations": [*relations.items()],
        "Entities": entities,
        "Shots": _by_text((shot.caption or "no caption", shot) for shot in graph.shots),
        "Sound": _by_text([*(("sound", one) for one in graph.sounds), *(("speech", one) for one in graph.speech)]),
        "Text": _by_text((block.line.text, block.line) for block in blocks(graph)),
        "Gaps": _by_text((gap.cause, gap) for gap in graph.gaps),
    }
    joined = {title: [(label, merged(spans)) for label, spans in rows] for title, rows in sections.items()}
    return {title: sorted(rows, key=lambda row: row[1][0]) for title, rows in joined.items()}


def _by_text(named: Iterable[tuple[str, Signal]]) -> list[tuple[str, list[Span]]]:
    rows = defaultdict[str, list[Span]](list)
    for text, node in named:
        rows[text].append((node.start, node.end))
    return [*rows.items()]
