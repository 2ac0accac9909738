"""From a phrase's score in each scene to the stretches of time in which it holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.graph.timeline import Span
from vqa.perception.scorer import smoothed, softmax

# Chosen on the Charades videos.
_DEPTH = 0.55  # an episode reaches this far from its peak down to the curve's floor
_SHORTEST = 6.0  # seconds; only part of an action stands out, so a briefer peak is widened
_LONGEST_ABSENCE = 5  # scenes that a person may be out of view within one episode
_TELLING = 30  # the best scenes, which say where the evidence is centred
_TEMPERATURE = 0.8
_FLOOR_PARTS = 5
_SHORTEST_PARTS = 4
_LEAST_DEPTH = 0.15


@dataclass(frozen=True, slots=True)
class Episode:
    rows: slice
    span: Span
    peak: float


def episodes(
    scores: Vectors, scenes: Sequence[int], spans: Sequence[Span], enough: float = np.inf
) -> Iterator[Episode]:
    """Best first. `scores` (T,) belong to those `scenes`, and `spans` has the time of every scene.

    An episode also goes on wherever the score is `enough`, so that a lasting state is one episode.
    """
    steady = smoothed(scores)
    curve, order = steady.tolist(), np.argsort(-steady, kind="stable").tolist()
    floor = curve[order[-1 - len(curve) // _FLOOR_PARTS]]
    shortest = min(_SHORTEST, (spans[-1][1] - spans[0][0]) / _SHORTEST_PARTS)
    used = [False] * len(curve)

    def beside(row: int, step: int) -> float:
        there = 0 <= row + step < len(curve) and abs(scenes[row + step] - scenes[row]) <= _LONGEST_ABSENCE
        return curve[row + step] if there else -np.inf

    for peak in order:
        if used[peak]:
            continue
        level = min(enough, curve[peak] - max(_DEPTH * (curve[peak] - floor), _LEAST_DEPTH))
        first = last = peak
        is_shoulder = False  # of a higher peak
        while (best := max(beside(first, -1), beside(last, 1))) > -np.inf:
            if best < level and spans[scenes[last]][1] - spans[scenes[first]][0] >= shortest:
                break
            row = first - 1 if best == beside(first, -1) else last + 1
            if used[row]:
                is_shoulder = best >= level
                break
            first, last = min(first, row), max(last, row)
        used[first : last + 1] = [True] * (last + 1 - first)
        if not is_shoulder:
            span = spans[scenes[first]][0], spans[scenes[last]][1]
            yield Episode(slice(first, last + 1), span, float(scores[first : last + 1].max()))


def centre(scores: Vectors, scenes: Sequence[int], spans: Sequence[Span]) -> float:
    """The time around which the evidence lies. It orders two faint events far better than their peaks do."""
    rows = np.argsort(-scores)[:_TELLING]
    return float(softmax(scores[rows] / _TEMPERATURE) @ [sum(spans[scenes[row]]) / 2 for row in rows])
