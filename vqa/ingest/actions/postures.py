"""Sitting and lying, on what, and the moments of sitting down, lying down and standing up."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vqa.graph import Action
from vqa.ingest.actions.actor import Actor
from vqa.language.labels import read_label
from vqa.perception.posture import Postures
from vqa.perception.scorer import Cue, likelihood, softmax, stays, steadiest

_STATES = None, "sitting", "lying"  # the first is anything on one's feet
CHANGES = "standing up", "sitting down", "lying down"
SENSES = {"sit", "lie", "stand up"}

# Chosen on half of the Charades videos, and a fixed-camera clip.
_CHANGE_COST, _SMOOTHING = 2.5, 0.05  # in log probability
_TALL = Cue(2.6, 1.0, most=2.0)  # a box's height over its width, each as a share of the picture's
_SHARE = Cue(0.66, 12.0, most=3.0)
_COUNTS_FOR = np.array([[1, 0, 0], [0, 1, 0.5], [0, 0, 1]])  # whoever slouches also looks as if lying
_USUALLY_UPRIGHT = 0.15
_BRIEF = Cue(3, 0.7, most=0.0)  # pictures
_SUPPORT_SHARPNESS, _SUPPORT_DETECTED, _CLEAR_SUPPORT = 3.0, 1.5, 0.55
# Log odds: a body hides most of a chair, and whoever sits behind a table looks as if on it.
_USUAL = {"sitting on a chair": 0.8, "lying on the floor": 0.8, "sitting on a table": -2.5}
_AT_DETECTED = Cue(0.3, 2.5)
_AROUND, _LASTS = 3, 1.75  # pictures in which the head is compared; seconds either side of a change
_CHANGED = 1.0  # the log odds of a change between two clear postures
_HEAD_MOVES = Cue(0.05, 12.0, most=1.2)  # of the body's height
_TOP_EDGE = 0.02


def postures(actor: Actor, labels: Sequence[str]) -> Iterator[Action]:
    seen = Postures.of(actor.views, actor.scorer)
    width, height = (actor.boxes[:, 2:] - actor.boxes[:, :2]).T
    shares = np.stack([seen.upright + seen.bending, seen.sitting, seen.lying], axis=1)
    shares[:, 0] *= np.exp(_TALL(height / (width + 1e-6)).clip(0))
    shares /= shares.sum(axis=1, keepdims=True)
    path = steadiest(np.log(shares + _SMOOTHING), _CHANGE_COST)
    parts = []
    for rows in stays(path):
        state = path[rows[0]]
        share = shares[rows].mean(axis=0) @ _COUNTS_FOR[state]
        parts.append(
            (rows, state, score := likelihood(_SHARE(share + _USUALLY_UPRIGHT * (state == 0)), _BRIEF(len(rows))))
        )
        if verb := _STATES[state]:
            span = actor.spans[actor.scenes[rows[0]]][0], actor.spans[actor.scenes[rows[-1]]][1]
            yield from (actor.action(label, span, score * p) for label, p in _supports(actor, rows, verb, labels))
    for (before, was, one), (after, state, other) in pairwise(parts):
        if not (was and state == 1):  # sitting up has no word of its own
            before, after = before[-_AROUND:], after[:_AROUND]
            tops = np.median(actor.boxes[before, 1]), np.median(actor.boxes[after, 1])
            moved = (tops[1] - tops[0]) / height[[*before, *after]].max() * (1 if state else -1)
            head = _HEAD_MOVES(moved) if max(tops) > _TOP_EDGE else 0.0
            t = (actor.times[before[-1]] + actor.times[after[0]]) / 2
            yield actor.action(CHANGES[state], (t - _LASTS, t + _LASTS), min(one, other) * likelihood(_CHANGED, head))


def _supports(actor: Actor, rows: NDArray[np.intp], verb: str, labels: Sequence[str]) -> Iterator[tuple[str, float]]:
    """The posture with what it is on, and what it is at; or alone, where that isn't clear."""
    own = [label for label in labels if label.startswith(f"{verb} ") and read_label(label).slots]
    scores = actor.activity(own)[rows].mean(axis=0)
    detected = np.array([actor.at_hand(actor.candidates(label), beneath=verb == "lying")[rows].mean() for label in own])
    usual = np.array([_USUAL.get(label, 0.0) for label in own])
    is_at = np.array([read_label(label).slots[0].preposition == "at" for label in own])
    shares = softmax(np.where(is_at, -np.inf, _SUPPORT_SHARPNESS * scores + _SUPPORT_DETECTED * detected + usual))
    yield (own[shares.argmax()], float(shares.max()) ** 0.5) if shares.max() >= _CLEAR_SUPPORT else (verb, 1.0)
    if is_at.any():
        best = int(np.where(is_at, scores + detected, -np.inf).argmax())
        yield (
            own[best],
            likelihood(_SUPPORT_SHARPNESS * (scores[best] - scores[~is_at].max()), _AT_DETECTED(detected[best])),
        )
