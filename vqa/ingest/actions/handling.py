"""Taking and putting down: where a thing's rest ends or begins under a hand, and where holding it begins or ends."""

from collections.abc import Iterator
from itertools import dropwhile, filterfalse

import numpy as np

from vqa.graph import Action
from vqa.ingest.actions.actor import Actor, objects_of
from vqa.ingest.consistency import is_conspicuous, shows_holding
from vqa.ingest.trajectories import Trajectory
from vqa.language.lexicon import kinds, with_article
from vqa.perception.boxes import grown, inside, iou
from vqa.perception.direction import direction, state_after

SENSES = {"take", "put"}

# Chosen on half of the Charades videos, and a fixed-camera clip.
_AT_REST, _ELSEWHERE = 0.6, 0.3  # overlaps with its own place
_RESTS, _GONE, _WITHIN = 3, 2, 6  # scenes at rest; scenes in which its place is seen empty, of the next so many
_REACH, _GRIPPED = 0.25, 0.1  # a margin around the actor's box, and the share of the thing within it
_FROM_BOXES = 0.85
_LASTS = 1.75  # seconds either side
_MARGIN = 2  # pictures that have to show the actor without it
_REAL = {1: 0.8, -1: 0.62}  # the chance that it was taken, or put down, and not merely hidden by the body
_NOW_AND_THEN = {"drink", "eat"}  # their ends aren't those of the holding


def by_boxes(actor: Actor, movable: list[Trajectory]) -> Iterator[Action]:
    for thing in movable:
        for scene in sorted({scene + step for scene in actor.scenes for step in (-1, 0, 1)} & thing.boxes.keys()):
            for step in (1, -1):  # putting down is taking, backwards
                if _leaves_its_place(thing, scene, step, actor):
                    t = actor.spans[scene][step > 0]
                    action = actor.action(_label(thing.label, step), (t - 1, t + 1), _FROM_BOXES * thing.score)
                    action.target = thing.id
                    yield action


def by_holding(actor: Actor, held: list[Action]) -> Iterator[Action]:
    """`held` are the actor's likely actions."""
    for action in held:
        is_handled = shows_holding(action.label) and action.verb not in _NOW_AND_THEN
        for name in filterfalse(is_conspicuous, sorted(objects_of(action.label))[:1] if is_handled else ()):
            others = [other for other in held if other is not action and name in objects_of(other.label)]
            for step, t in ((1, action.start), (-1, action.end)):
                label, without = _label(name, step), step * (t - actor.times) > 0
                goes_on = any(other.start - _LASTS <= t - step * _LASTS <= other.end + _LASTS for other in others)
                if without.sum() >= _MARGIN and not goes_on and (state := state_after(label)):
                    row = int(np.abs(actor.times - t).argmin())
                    own = direction(label, actor.scorer.sentences(actor.views, [state])[:, 0], row)
                    yield actor.action(label, (t - _LASTS, t + _LASTS), _REAL[step] * own * action.score**0.5)


def _label(name: str, step: int) -> str:
    return f"{'taking' if step > 0 else 'putting down'} {with_article(name)}"


def _leaves_its_place(thing: Trajectory, scene: int, step: int, actor: Actor) -> bool:
    place = thing.boxes[scene]

    def overlap(item: Trajectory, at: int, box: np.ndarray = place) -> float:
        return float(iou(item.boxes[at], box)) if at in item.boxes else 0.0

    if overlap(thing, scene + step) >= _AT_REST or any(
        overlap(thing, scene - step * n) < _AT_REST for n in range(_RESTS)
    ):
        return False
    near = [actor.who.boxes[n] for n in (scene, scene + step, scene + 2 * step) if n in actor.who.boxes]
    if not any(inside(place, grown(box, _REACH)) > _GRIPPED for box in near):
        return False
    later = [n for n in range(scene + step, scene + step * (1 + _WITHIN), step) if 0 <= n < len(actor.spans)]
    people = [one for one in actor.company if one not in actor.things]
    peers = (one for one in people if one.label == actor.who.label)
    if min(one.distance(place, scene) for one in peers) < actor.who.distance(place, scene) < np.inf:
        return False
    bare = [n for n in later if not any(n in p.boxes and inside(place, p.boxes[n]) > _GRIPPED for p in people)]
    alike = [other for other in actor.things if kinds(other.label) & kinds(thing.label)]
    left = {n: max(overlap(other, n) for other in alike) for n in bare}
    bare = [*dropwhile(lambda n: _ELSEWHERE < left[n] < _AT_REST, bare)]  # while it is on its way
    if len(bare) < _GONE or any(left[n] > _ELSEWHERE for n in bare[:_GONE]):
        return False
    # It may be the camera that has moved, unless something else is where it was.
    others = [other for other in actor.things if other is not thing and scene in other.boxes and bare[0] in other.boxes]
    return any(overlap(other, bare[0], other.boxes[scene]) >= _AT_REST for other in others)
