"""The visitor log: a graph's people, numbered as they first appear, with each stay."""

from collections import defaultdict
from dataclasses import dataclass

from vqa.graph.model import EventGraph
from vqa.graph.nodes import Action, Entity
from vqa.graph.timeline import Span, clock, merged, scene_spans

SAME_VISIT = 3.0  # seconds; someone who is lost for no longer hasn't left


@dataclass(frozen=True)
class Visit:
    start: float
    end: float
    came_from: str | None  # the side of the picture
    went_to: str | None

    def __str__(self) -> str:
        came, went = (
            f" ({word} the {side})" * bool(side) for word, side in (("from", self.came_from), ("to", self.went_to))
        )
        return f"{clock(self.start)}{came} to {clock(self.end)}{went}"


@dataclass(frozen=True)
class Visitor:
    number: int
    entity: Entity
    visits: list[Visit]

    @property
    def description(self) -> str:
        """ "woman in grey" """
        return (self.entity.kind or self.entity.label) + f" in {self.entity.colour}" * bool(self.entity.colour)


def visitors(graph: EventGraph, start: float = 0.0) -> list[Visitor]:
    seen, passages = defaultdict[str, list[Span]](list), defaultdict[str | None, list[Action]](list)
    for scene, span in zip(graph.scenes, scene_spans(graph, start), strict=True):
        for item in scene.objects:
            seen[item.entity].append(span)
    for action in graph.actions:
        if action.label.endswith((" the left", " the right", " the bottom")):
            passages[action.agent].append(action)

    def side(entity: Entity, verb: str, t: float) -> str | None:
        near = (a for a in passages[entity.id] if a.verb == verb and a.start - SAME_VISIT < t < a.end + SAME_VISIT)
        return next((action.label.split()[-1] for action in near), None)

    people = sorted((e for e in graph.entities if e.label == "person"), key=lambda entity: entity.start or 0.0)
    return [
        Visitor(number, e, [Visit(*s, side(e, "enter", s[0]), side(e, "leave", s[1])) for s in merged(own, SAME_VISIT)])
        for number, e in enumerate(people, 1)
        for own in [seen.get(e.id) or [(e.start or 0.0, e.end or 0.0)]]
    ]
