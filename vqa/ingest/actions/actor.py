"""One stay of a person, or of a hand, as a run of pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.graph import Action, EventGraph
from vqa.graph.timeline import Span, runs, scene_spans
from vqa.ingest.consistency import may_mean, shows_holding
from vqa.ingest.trajectories import Trajectory, scene_features, trajectories
from vqa.ingest.witness import Query
from vqa.language.labels import read_label
from vqa.language.lexicon import noun
from vqa.perception.activity import Activity
from vqa.perception.boxes import grown, inside, upper_body
from vqa.perception.scorer import PhraseScorer
from vqa.perception.vlm.base import Prompt, View

_BRIDGED_SCENES = 3
_AROUND = 8  # scenes
_REACH, _AT_HAND = 0.1, 0.3  # a margin around a person's box, and the share of either box within the other


@dataclass(eq=False)
class Actor:
    who: Trajectory
    scenes: list[int]
    times: NDArray[np.float64]  # (T,)
    views: Vectors  # (T, D)
    pictures: Vectors  # (T, D): the whole scenes
    spans: list[Span]  # of all the video's scenes
    company: list[Trajectory]  # all that is in view during the stay, or nearly, with the actor
    scorer: PhraseScorer

    @cached_property
    def boxes(self) -> Vectors:
        """(T, 4)"""
        return np.stack([self.who.boxes[scene] for scene in self.scenes])

    @cached_property
    def things(self) -> list[Trajectory]:
        return [entity for entity in self.company if entity.label not in ("person", "hand")]

    @cached_property
    def activity(self) -> Activity:
        return Activity(self.scorer, self.views)

    def candidates(self, label: str) -> list[Trajectory]:
        """The things that the label may mean."""
        names = objects_of(label)
        return [thing for thing in self.things if any(may_mean(name, thing.label) for name in names)]

    def at_hand(self, things: Sequence[Trajectory], *, beneath: bool = False) -> Vectors:
        """(T,): the best score among those of `things` that touch the actor's box.

        With `beneath`, it is negative for one that touches it but ends too high to be lain on.
        """
        found = np.zeros(len(self.scenes), np.float32)
        for thing in things:
            if rows := [row for row, scene in enumerate(self.scenes) if scene in thing.boxes]:
                own, other = self.boxes[rows], np.stack([thing.boxes[self.scenes[row]] for row in rows])
                touches = np.maximum(inside(other, grown(own, _REACH)), inside(own, other)) > _AT_HAND
                own_score = thing.score * touches * np.where(beneath & (other[:, 3] < own[:, 3] - _REACH), -1, 1)
                found[rows] = np.where(found[rows] > 0, np.maximum(found[rows], own_score), own_score)
        return found

    def query(self, prompt: Prompt, row: int, *, from_afar: bool = False) -> Query:
        x1, y1, x2, y2 = self.boxes[row].tolist()
        box = None if from_afar or self.who.label == "hand" else (x1, y1, x2, y2)
        return Query(prompt, View(float(self.times[row]), box), upper_body)

    def action(self, label: str, span: Span, score: float) -> Action:
        """Its target is the nearest thing that the label may mean, and within reach if it has to be held."""
        during = (span[0] <= self.times) & (self.times <= span[1])
        scenes = np.array(self.scenes)[during].tolist()
        distances = {
            thing.id: min(thing.distance(self.who.boxes[s], s) for s in shared)
            for thing in self.candidates(label)
            if (shared := [scene for scene in scenes if scene in thing.boxes])
            and (not shows_holding(label) or self.at_hand([thing])[during].any())
        }
        target = min(distances, key=lambda name: distances[name], default=None)
        start, end = np.clip(np.round(span, 3), self.spans[self.scenes[0]][0], self.spans[self.scenes[-1]][1]).tolist()
        return Action(
            label, read_label(label).verb, start, end, self.who.id, target, round(score * self.who.score**0.5, 3)
        )


def actors(graph: EventGraph, scorer: PhraseScorer) -> Iterator[Actor]:
    """The whole pictures show what hands do when no person is in view."""
    entities, pictures, spans = trajectories(graph), scene_features(graph), scene_spans(graph)
    peopled = {scene for entity in entities if entity.label == "person" for scene in entity.boxes}
    by_id = {entity.id: entity for entity in entities}
    for who in entities:
        views = who.actor_features
        if who.label == "hand":
            views = {scene: pictures[scene] for scene in who.boxes if scene not in peopled and scene in pictures}
            peopled |= views.keys()
        for first, last in runs(sorted({scene + ahead for scene in views for ahead in range(_BRIDGED_SCENES)})):
            scenes = [scene for scene in range(first, last + 1) if scene in views]
            own, whole = (np.stack([source.get(s, views[s]) for s in scenes]) for source in (views, pictures))
            around = graph.scenes[max(0, first - _AROUND) : last + _AROUND]
            company = [by_id[name] for name in dict.fromkeys(item.entity for scene in around for item in scene.objects)]
            yield Actor(who, scenes, np.array([graph.scenes[s].t for s in scenes]), own, whole, spans, company, scorer)


def objects_of(label: str) -> set[str]:
    return {noun(name) for slot in read_label(label).slots for name in slot.names}
