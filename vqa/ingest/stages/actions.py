"""Actions: the stretches in which one of the vocabulary's phrases stands out for a person."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.graph import Action, EventGraph
from vqa.graph.timeline import Span, runs, scene_spans
from vqa.ingest.consistency import is_large
from vqa.ingest.stage import Resources, Stage
from vqa.ingest.trajectories import Trajectory, scene_features, trajectories
from vqa.language.labels import read_label
from vqa.language.lexicon import kinds, noun
from vqa.perception.activity import Activity, is_change, posture
from vqa.perception.boxes import centre
from vqa.perception.episodes import Episode, episodes
from vqa.perception.scorer import PhraseScorer, chance
from vqa.vocabulary.terms import digest

# Chosen on the Charades videos.
_EVEN = 3.6  # the standard score at which an action is as likely as not
_LEAST = 3.3
_ENOUGH = 2.3  # for an action to go on
_CHANGE_DOUBT = 0.7  # a still can't show a change, so stating one takes this much more
_BEHIND_THE_BEST = 0.5  # how far under a scene's best phrase another may still count
_TARGET_UNSEEN = 0.6  # taken from a phrase whose large object is nowhere in the video
_TARGET_SEEN = 0.3  # added to a phrase whose object is in the scene
_STEEPNESS = 1.2
_BRIDGED_SCENES = 4
_PEAK_MARGIN = 0.5
_REPEAT_SHARE = 0.5


class ActionStage(Stage[None]):
    name = "actions"
    needs = ("objects",)

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._bmn, self._checkpoint = resources.extractor("proposals")

    def settings(self) -> dict[str, object]:
        return {"vocabulary": digest(self.resources.vocabulary.actions), **self._checkpoint}

    def write(self, graph: EventGraph, seen: None) -> None:
        labels, scorer = self.resources.vocabulary.actions, self.resources.scorer
        graph.actions = find_actions(trajectories(graph), scene_features(graph), scene_spans(graph), labels, scorer)
        if self._bmn:
            self._bmn.refine(graph)

    def clear(self, graph: EventGraph) -> None:
        graph.actions = []


def find_actions(
    entities: list[Trajectory],
    embeddings: dict[int, Vectors],
    spans: list[Span],
    labels: Sequence[str],
    scorer: PhraseScorer,
) -> list[Action]:
    """`embeddings` are the whole pictures, which show what hands do when no person is in view."""
    peopled = {scene for entity in entities if entity.label == "person" for scene in entity.boxes}
    things = [entity for entity in entities if entity.label not in ("person", "hand")]
    targets = [_targets(label, things) for label in labels]
    unseen = [not found and any(map(is_large, _objects(label))) for label, found in zip(labels, targets, strict=True)]
    doubts = _CHANGE_DOUBT * np.array([is_change(label) for label in labels]) + _TARGET_UNSEEN * np.array(unseen)
    found: list[Action] = []
    for agent in entities:
        views = agent.actor_features
        if agent.label == "hand":
            views = {scene: embeddings[scene] for scene in agent.boxes if scene not in peopled and scene in embeddings}
            peopled |= views.keys()
        for first, last in _stretches(sorted(views)):
            scenes = [scene for scene in range(first, last + 1) if scene in views]
            scores = Activity(scorer, np.stack([views[scene] for scene in scenes]))(labels)
            scores += posture(np.stack([agent.boxes[scene] for scene in scenes]), labels, agent.label) - doubts
            for column, candidates in enumerate(targets):
                if candidates:
                    scores[:, column] += [_TARGET_SEEN * any(scene in t.boxes for t in candidates) for scene in scenes]
            stated = []
            for column, episode in _likely(scores, scenes, spans):
                label, target = labels[column], _nearest(agent, targets[column], scenes[episode.rows])
                score = round(float(chance(np.asarray(episode.peak), _EVEN, steepness=_STEEPNESS)), 3)
                stated.append(Action(label, read_label(label).verb, *episode.span, agent.id, target, score))
            found += _without_repeats(stated)
    return sorted(found, key=lambda action: (action.start, action.end, action.label))


def _stretches(scenes: list[int]) -> list[tuple[int, int]]:
    """Runs of scenes, bridging a missed detection."""
    return runs(sorted({scene + ahead for scene in scenes for ahead in range(_BRIDGED_SCENES)}))


def _likely(scores: Vectors, scenes: list[int], spans: list[Span]) -> Iterator[tuple[int, Episode]]:
    """Each label's episodes in which it is high, and near the best of all (T, labels) standard scores."""
    likely = (scores >= _LEAST) & (scores >= scores.max(axis=1, keepdims=True) - _BEHIND_THE_BEST)
    for column in np.flatnonzero(likely.any(axis=0)):
        high = takewhile(
            lambda episode: episode.peak >= _LEAST - _PEAK_MARGIN, episodes(scores[:, column], scenes, spans, _ENOUGH)
        )
        yield from ((int(column), episode) for episode in high if likely[episode.rows, column].any())


def _without_repeats(actions: list[Action]) -> list[Action]:
    """Of overlapping actions that share a verb or an object, the likeliest."""
    kept: list[Action] = []
    for action in sorted(actions, key=lambda action: -action.score):
        rivals = (o for o in kept if o.verb == action.verb or _objects(o.label) & _objects(action.label))
        covered = sum(max(0.0, min(o.end, action.end) - max(o.start, action.start)) for o in rivals)
        if covered <= _REPEAT_SHARE * (action.end - action.start):
            kept.append(action)
    return kept


def _objects(label: str) -> set[str]:
    return {noun(name) for slot in read_label(label).slots for name in slot.names}


def _targets(label: str, things: list[Trajectory]) -> list[Trajectory]:
    names = _objects(label)
    return [thing for thing in things if names & kinds(thing.label)]


def _nearest(agent: Trajectory, candidates: list[Trajectory], scenes: list[int]) -> str | None:
    distances = {
        thing.id: min(float(np.linalg.norm(centre(thing.boxes[s]) - centre(agent.boxes[s]))) for s in shared)
        for thing in candidates
        if (shared := [scene for scene in scenes if scene in thing.boxes])
    }
    return min(distances, key=lambda name: distances[name], default=None)
