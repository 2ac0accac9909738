"""Which frames and crops to show: a few that cover the scope, each given up for one that suits the question better."""

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.graph.timeline import Span
from vqa.perception.boxes import area, with_context
from vqa.perception.vlm.base import View
from vqa.reasoning.facts import Facts

# Chosen on half of the videos of the free questions.
FRAMES = 4  # a few at full size beat many small ones
_BETTER = 0.8  # standard scores by which a frame must beat the usual one, which is likelier to be encoded already
_IRRELEVANT = 2.5  # standard scores under the best, from which a frame only distracts
_APART = 0.7  # seconds between the frames of a brief scope
_LAST_FRAME = 0.05  # seconds before the end
_SMALL = 0.1  # of the picture; a smaller thing is also shown as a crop


def within(times: NDArray[np.floating], spans: list[Span]) -> NDArray[np.bool_]:
    """(times,): whether each lies in one of `spans`, ends included."""
    inside = np.zeros(len(times), bool)
    for start, end in spans:
        inside |= (times >= start) & (times <= end)
    return inside


def choose_times(facts: Facts, spans: list[Span], relevance: Vectors) -> list[float]:
    """Best first. `relevance` (scenes,) is in standard scores, and -inf for a blank picture."""
    times = facts.times
    rows = np.flatnonzero(within(times, spans) & np.isfinite(relevance))
    if len(rows) < FRAMES:
        start, end = max(spans, key=lambda span: span[1] - span[0])
        steps = (
            np.linspace(start, end, min(FRAMES, 1 + int((end - start) / _APART)))
            if end - start > _APART
            else [(start + end) / 2]
        )
        return list(dict.fromkeys(round(max(facts.start, min(float(t), facts.end - _LAST_FRAME)), 2) for t in steps))
    chosen = []
    for part in np.array_split(rows, FRAMES):
        usual, best = part[len(part) // 2], part[relevance[part].argmax()]
        chosen.append(best if relevance[best] > relevance[usual] + _BETTER else usual)
    chosen.sort(key=lambda row: -relevance[row])
    return [float(times[row]) for row in chosen if relevance[row] >= relevance[chosen[0]] - _IRRELEVANT]


def close_up(facts: Facts, entities: set[str | None], times: list[float], *, however_large: bool) -> list[View]:
    """A crop of one of `entities` for each of those frames in which it is small."""
    found = []
    for scene in filter(None, map(facts.scene_at, times)):
        boxes = [np.array(item.box, np.float32) for item in scene.objects if item.entity in entities and item.box]
        if len(boxes) == 1 and (however_large or area(boxes[0]) < _SMALL):
            found.append(View(scene.t, with_context(boxes[0])))
    return found
