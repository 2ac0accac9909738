"""Relations in each scene. Boxes say what is possible, and the person's appearance says what is so."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.graph import EventGraph, Relation
from vqa.ingest.consistency import reconcile, undo_reconcile
from vqa.ingest.stage import Resources, Stage
from vqa.ingest.trajectories import Trajectory, trajectories
from vqa.language.labels import read_label
from vqa.language.lexicon import is_animate, kinds, with_article
from vqa.perception.boxes import area, centre, grown, inside
from vqa.perception.scorer import PhraseScorer, chance, smoothed
from vqa.vocabulary.terms import Vocabulary, digest

# Chosen on the Charades videos, against Action Genome's labels.
_LEAST_SCORE = 0.5
_EVEN_APPEARANCE, _UNSUPPORTED = 1.5, 0.5  # standard scores; more is needed for what isn't "... on" something
_EVEN_BY_PREDICATE = {"wearing": 0.0, "holding": 1.1, "touching": 3.2}
_ON, _FROM_BOXES, _BEHIND = 0.8, 0.78, 0.65  # the most that boxes alone can score
_SKIN, _REACH = 0.05, 0.1  # margins around a person's box
# Each pair is where a gate starts to open, and where it is fully open. First, shares of one box within the other:
_IN_A_HAND, _TOUCHING, _IN_SIGHT, _WORN, _HELD = (0.1, 0.4), (0.05, 0.3), (0.0, 0.3), (0.7, 0.9), (0.3, 0.7)
_COVERING, _COVERED, _UNCOVERED = (0.3, 0.5), (0.2, 0.4), (-0.5, -0.3)
# Ratios of areas:
_SMALLER, _SMALL_TO_WEAR, _LARGER_SURFACE = (0.8, 1.5), (1.0, 1.2), (1.5, 3)
# Heights along a person or a surface, negated where less is better:
_BY_THE_MOUTH, _ABOVE_THE_FEET, _BELOW_THE_WAIST = (-0.6, -0.4), (-0.9, -0.8), (0.35, 0.55)
_BELOW_TOP_EDGE, _ABOVE_THE_LEGS = (-0.15, 0.0), (-0.9, -0.65)
# Distances:
_LEVEL, _NEAR, _NEARER, _FARTHER = (0.0, 0.08), (-0.5, -0.2), (0.02, 0.1), (0.05, 0.15)
_AT_IT, _FEET_IN_VIEW = (-0.3, -0.15), 0.98
_SURFACES = {"table", "counter", "shelf", "bed", "seat", "stove", "cutting board"}
_BACKDROPS = {"floor", "rug", "clothes", "glasses", "hand"}  # near everyone, so their position says nothing

Scored = tuple[str, Vectors]  # a predicate, and its score in each of a pair's shared scenes


class RelationStage(Stage[None]):
    """Also states what the actions imply."""

    name = "relations"
    method = 2
    needs = ("objects", "actions")

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._motifs, self._checkpoint = resources.extractor("relations")

    def settings(self) -> dict[str, object]:
        return {"vocabulary": digest(self.resources.vocabulary.relations), **self._checkpoint}

    def write(self, graph: EventGraph, seen: None) -> None:
        vocabulary = self.resources.vocabulary
        for index, relations in find_relations(trajectories(graph), vocabulary, self.resources.scorer).items():
            graph.scenes[index].relations = relations
        reconcile(graph, vocabulary)
        if self._motifs:
            self._motifs.refine(graph)

    def clear(self, graph: EventGraph) -> None:
        undo_reconcile(graph)
        for scene in graph.scenes:
            scene.relations = []


def find_relations(
    entities: list[Trajectory], vocabulary: Vocabulary, scorer: PhraseScorer
) -> dict[int, list[Relation]]:
    """By scene."""
    found = defaultdict(list)
    for subject in entities:
        for target in entities:
            scenes = sorted(subject.boxes.keys() & target.boxes.keys())
            if subject is target or not scenes:
                continue
            own, other = (np.stack([entity.boxes[scene] for scene in scenes]) for entity in (subject, target))
            scored = [
                *_spatial(subject, target, own, other),
                *_by_appearance(subject, target, scenes, own, other, vocabulary, scorer),
            ]
            for predicate, scores in scored:
                for scene, score in zip(scenes, scores * min(subject.score, target.score) ** 0.5, strict=True):
                    if score >= _LEAST_SCORE:
                        found[scene].append(Relation(subject.id, predicate, target.id, round(float(score), 3)))
    return found


def _by_appearance(
    subject: Trajectory,
    target: Trajectory,
    scenes: list[int],
    own: Vectors,
    other: Vectors,
    vocabulary: Vocabulary,
    scorer: PhraseScorer,
) -> Iterator[Scored]:
    if subject.label == "hand" and "holding" in vocabulary.predicates_for(target.label):
        yield "holding", _FROM_BOXES * _ramp(np.maximum(inside(own, other), inside(other, own)), *_IN_A_HAND)
    watched = [row for row, scene in enumerate(scenes) if scene in subject.actor_features]
    gates = {p: _possible(p, own, other) for p in vocabulary.predicates_for(target.label)} if watched else {}
    if predicates := [predicate for predicate, gate in gates.items() if gate.max() >= _LEAST_SCORE]:
        pictures = np.stack([subject.actor_features[scenes[row]] for row in watched])
        phrases = [f"{predicate} {with_article(target.label)}" for predicate in predicates]
        standard = smoothed(scorer.sentences(pictures, [f"a person {phrase}" for phrase in phrases]))
        for column, predicate in enumerate(predicates):
            # One can't both sit and lie on a bed; and whatever one does with a cup, one holds it.
            rivals = (
                standard[:, [p.endswith(" on") for p in predicates]].max(axis=1) if predicate.endswith(" on") else 0
            )
            own_score = standard.max(axis=1) if predicate == "holding" else standard[:, column]
            even = _EVEN_BY_PREDICATE.get(predicate, _EVEN_APPEARANCE + _UNSUPPORTED * (not predicate.endswith(" on")))
            scores = np.zeros(len(scenes), np.float32)
            scores[watched] = chance(own_score, even) * (own_score >= rivals)
            yield predicate, scores * gates[predicate]


def _possible(predicate: str, person: Vectors, thing: Vectors) -> Vectors:
    """How far the boxes allow `predicate`, from 0 to 1."""
    senses = read_label(predicate).senses
    height = (centre(thing)[:, 1] - person[:, 1]) / (person[:, 3] - person[:, 1] + 1e-6)  # 0 at the head, 1 at the feet
    touching = _ramp(np.maximum(inside(thing, grown(person, _SKIN)), inside(person, thing)), *_TOUCHING)
    small = _ramp(area(person) / area(thing), *_SMALLER)
    if "watch" in senses:
        return _ramp(inside(thing, grown(person, 1.0)), *_IN_SIGHT)
    if "wear" in senses:
        return _ramp(inside(thing, person), *_WORN) * _ramp(area(person) / area(thing), *_SMALL_TO_WEAR)
    if senses & {"eat", "drink"}:
        return touching * small * _ramp(-height, *_BY_THE_MOUTH)
    if senses & {"hold", "carry"}:
        return (
            _ramp(inside(thing, grown(person, _REACH)), *_HELD) * small * _ramp(-height, *_ABOVE_THE_FEET)
        )  # not by the feet
    if senses & {"sit", "stand", "ride"}:
        return touching * _ramp(height, *_BELOW_THE_WAIST)
    return touching


def _spatial(subject: Trajectory, target: Trajectory, own: Vectors, other: Vectors) -> Iterator[Scored]:
    if kinds(subject.label) & _BACKDROPS or kinds(target.label) & _BACKDROPS:
        return
    if kinds(target.label) & _SURFACES and "furniture" not in kinds(subject.label) and subject.label != "person":
        base = (own[:, 3] - other[:, 1]) / (other[:, 3] - other[:, 1] + 1e-6)  # 0 at the surface's top edge
        within = (centre(own)[:, 0] > other[:, 0]) & (centre(own)[:, 0] < other[:, 2])
        yield (
            "on",
            _ON
            * within
            * _ramp(base, *_BELOW_TOP_EDGE)
            * _ramp(-base, *_ABOVE_THE_LEGS)
            * _ramp(area(other) / area(own), *_LARGER_SURFACE),
        )
    if not is_animate(subject.label) or (is_animate(target.label) and subject.id > target.id):
        return
    covered = np.maximum(inside(own, other), inside(other, own))
    level = _ramp(np.minimum(own[:, 3], other[:, 3]) - np.maximum(own[:, 1], other[:, 1]), *_LEVEL)
    gap = np.maximum(own[:, 0] - other[:, 2], other[:, 0] - own[:, 2]) / (own[:, 2] - own[:, 0] + 1e-6)
    apart = np.abs(own[:, 3] - other[:, 3]) / (own[:, 3] - own[:, 1] + 1e-6)  # on the ground, in body heights
    is_at = _ramp(-apart, *_AT_IT) * bool(kinds(target.label) & {"table", "counter"}) * (own[:, 3] < _FEET_IN_VIEW)
    yield "next to", _FROM_BOXES * level * _ramp(-gap, *_NEAR) * np.maximum(_ramp(-covered, *_UNCOVERED), is_at)
    # Of two overlapping things that stand on the ground, the nearer reaches lower in the picture.
    if kinds(target.label) & {"furniture", "appliance", "fixture", "vehicle", "person"}:
        nearer = own[:, 3] - other[:, 3]
        yield "in front of", _FROM_BOXES * _ramp(covered, *_COVERING) * _ramp(nearer, *_NEARER)
        yield (
            "behind",
            _BEHIND * _ramp(covered, *_COVERED) * _ramp(-nearer, *_FARTHER) * (other[:, 1] > centre(own)[:, 1]),
        )


def _ramp(values: Vectors, low: float, high: float) -> Vectors:
    """0 up to `low`, 1 from `high`."""
    return ((values - low) / (high - low)).clip(0, 1).astype(np.float32)
