"""Actions: the stretches in which one of the vocabulary's phrases stands out for a person."""

from collections.abc import Iterator, Sequence

import numpy as np

from vqa.encoders.scorer import PhraseScorer, chance, smoothed
from vqa.encoders.vectors import Vectors
from vqa.graph import Action
from vqa.graph.timeline import Span, runs
from vqa.ingest.boxes import centre
from vqa.ingest.entities import Followed
from vqa.vocabulary.labels import read_label
from vqa.vocabulary.lexicon import kinds, noun

_EVEN = 3.0  # the standard score at which an action is as likely as not
_LEAST_SCORE = 0.35
_BEHIND_THE_BEST = 0.5  # how far under a scene's best phrase another may still count
_EDGE = 0.8  # how far under its peak an action goes on
_TARGET_SEEN = 0.3  # added to a phrase whose object is in the scene


def find_actions(
    entities: list[Followed], embeddings: Vectors, spans: list[Span], labels: Sequence[str], scorer: PhraseScorer
) -> list[Action]:
    """`embeddings` (T, D) are the whole pictures, which show what hands do when no person is in view."""
    peopled = {scene for entity in entities if entity.label == "person" for scene in entity.boxes}
    things = [entity for entity in entities if entity.label not in ("person", "hand")]
    targets = [_targets(label, things) for label in labels]
    found: list[Action] = []
    for agent in entities:
        views = agent.doings
        if agent.label == "hand":
            views = {scene: embeddings[scene] for scene in agent.boxes if scene not in peopled}
            peopled |= views.keys()
        for first, last in _stretches(sorted(views)):
            scenes = [scene for scene in range(first, last + 1) if scene in views]
            scores = smoothed(scorer.actions(np.stack([views[scene] for scene in scenes]), labels))
            for column, candidates in enumerate(targets):
                if candidates:
                    scores[:, column] += [_TARGET_SEEN * any(scene in t.boxes for t in candidates) for scene in scenes]
            found += _without_repeats([
                Action(
                    labels[column], read_label(labels[column]).verb, spans[scenes[start]][0], spans[scenes[end]][1],
                    agent.id, _nearest(agent, targets[column], scenes[start : end + 1]), score,
                )
                for column, start, end, score in _peaks(scores)
            ])  # fmt: skip
    return sorted(found, key=lambda action: (action.start, action.end, action.label))


def _stretches(scenes: list[int]) -> list[tuple[int, int]]:
    """Runs of scenes, bridging a missed detection."""
    return runs(sorted({scene + ahead for scene in scenes for ahead in range(4)}))


def _peaks(scores: Vectors) -> Iterator[tuple[int, int, int, float]]:
    """(label, first row, last row, score) from (T, labels) standard scores."""
    likely = (chance(scores, _EVEN) >= _LEAST_SCORE) & (scores >= scores.max(axis=1, keepdims=True) - _BEHIND_THE_BEST)
    for column in np.flatnonzero(likely.any(axis=0)):
        curve = scores[:, column]
        for start, end in runs(np.flatnonzero(curve >= _EVEN - _EDGE).tolist()):
            if likely[start : end + 1, column].any():
                brief = 0.3 * (start == end and len(curve) > 1)
                score = float(chance(curve[start : end + 1].max() - brief, _EVEN, steepness=1.2))
                yield int(column), start, end, round(score, 3)


def _without_repeats(actions: list[Action]) -> list[Action]:
    """Of overlapping actions that share a verb or an object, the likeliest."""
    kept: list[Action] = []
    for action in sorted(actions, key=lambda action: -action.score):
        rivals = (o for o in kept if o.verb == action.verb or _objects(o.label) & _objects(action.label))
        covered = sum(max(0.0, min(o.end, action.end) - max(o.start, action.start)) for o in rivals)
        if covered <= 0.5 * (action.end - action.start) and action.score >= _LEAST_SCORE:
            kept.append(action)
    return kept


def _objects(label: str) -> set[str]:
    return {noun(name) for slot in read_label(label).slots for name in slot.names}


def _targets(label: str, things: list[Followed]) -> list[Followed]:
    names = _objects(label)
    return [thing for thing in things if names & kinds(thing.label)]


def _nearest(agent: Followed, candidates: list[Followed], scenes: list[int]) -> str | None:
    distances = {
        thing.id: min(float(np.linalg.norm(centre(thing.boxes[s]) - centre(agent.boxes[s]))) for s in shared)
        for thing in candidates
        if (shared := [scene for scene in scenes if scene in thing.boxes])
    }
    return min(distances, key=lambda name: distances[name], default=None)
