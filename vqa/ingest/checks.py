"""What the VLM is asked about before it is stored: falls, fights and rare things."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from vqa.files import load_table
from vqa.graph import Action, Box, Entity, EventGraph
from vqa.ingest.motion import falls, interactions
from vqa.ingest.witness import Query, Witness, weighed
from vqa.language.lexicon import kinds
from vqa.language.matching import LIKELY
from vqa.perception.boxes import area, with_context
from vqa.perception.scorer import Cue
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import View

_RARE = load_table("vocabulary/stills")["rare"]
# The VLM tells these apart as choices, but not as yes or no. The claim is the last choice.
_POSTURE = prompts.lettered("What is the person doing?", ("standing", "sitting", "bending over", "lying down"))
_TOGETHER = prompts.lettered("What are the people doing?", ("standing", "walking", "talking", "fighting"))

# Chosen on the Charades, motion and web videos.
_WORTH_A_LOOK, _SURE_THING = 0.25, 0.95
_THING, _ON_THE_GROUND, _FIGHTING = Cue(0.3, 1.2, most=1.5), Cue(-1.0, 0.45, most=1.5), Cue(-1.8, 2.5, most=0.5)
_SETTLED = 0.6  # seconds after a fall


class _Check(NamedTuple):
    claim: Action | Entity
    query: Query
    cue: Cue
    option: int  # the reply that backs the claim


def check_motions_and_things(graph: EventGraph, witness: Witness) -> None:
    """Keeps the motions and the entities that are likelier than not."""
    checks = [*_of_falls(graph), *_of_fights(graph), *_of_rare_things(graph)]
    for check, reply in zip(checks, witness.ask([check.query for check in checks]), strict=True):
        check.claim.score = weighed(check.claim.score, reply, check.cue, check.option)
    graph.entities = [entity for entity in graph.entities if entity.score >= LIKELY]
    graph.actions = [action for action in graph.actions if action.score >= LIKELY]
    scores = {entity.id: entity.score for entity in graph.entities}
    for scene in graph.scenes:
        scene.objects = [replace(item, score=scores[item.entity]) for item in scene.objects if item.entity in scores]


def _of_falls(graph: EventGraph) -> Iterator[_Check]:
    for action in graph.actions:
        if action.label == falls.LABEL and action.score >= _WORTH_A_LOOK:
            yield _Check(action, Query(_POSTURE, View(action.end + _SETTLED)), _ON_THE_GROUND, -1)


def _of_fights(graph: EventGraph) -> Iterator[_Check]:
    """One look serves a bout: both sides of it, and its blows."""
    times, bouts = [scene.t for scene in graph.scenes], dict[frozenset[str | None], tuple[float, View]]()
    hostile = (action for action in graph.actions if action.label in interactions.HOSTILE and action.score >= LIKELY)
    for action in sorted(hostile, key=lambda action: (action.start, -action.end)):
        pair, t = frozenset((action.agent, action.target)), (action.start + action.end) / 2
        if pair not in bouts or t > bouts[pair][0]:
            after = bisect_left(times, t)
            scene = min(graph.scenes[max(0, after - 1) : after + 1], key=lambda scene: abs(scene.t - t))
            boxes = np.array([item.box for item in scene.objects if item.entity in pair] or [(0, 0, 1, 1)], np.float32)
            bouts[pair] = action.end, View(t, with_context(np.append(boxes[:, :2].min(0), boxes[:, 2:].max(0))))
        yield _Check(action, Query(_TOGETHER, bouts[pair][1]), _FIGHTING, -1)


def _of_rare_things(graph: EventGraph) -> Iterator[_Check]:
    clearest: dict[str, tuple[float, float, Box]] = {}
    for scene in graph.scenes:
        for item in scene.objects:
            assert item.box
            seen = float(area(np.array(item.box, np.float32))), scene.t, item.box
            clearest[item.entity] = max(clearest.get(item.entity, seen), seen)
    rare = [e for e in graph.entities if e.score < _SURE_THING and not kinds(e.label).isdisjoint(_RARE)]
    for entity in sorted(rare, key=lambda entity: -(entity.score + ("animal" in kinds(entity.label)))):
        _, t, box = clearest[entity.id]
        view = View(t, with_context(np.array(box, np.float32)))
        yield _Check(entity, Query(prompts.is_visible(entity.label), view), _THING, 0)
