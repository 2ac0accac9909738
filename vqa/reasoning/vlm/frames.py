"""Which frames and crops to show: a few that cover the scope, each given up for one that suits the question better."""

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.graph import Box
from vqa.graph.timeline import Span
from vqa.perception.boxes import area, grown
from vqa.reasoning.facts import Facts
from vqa.reasoning.vlm.backends.base import View

# Chosen on half of the videos of the free questions.
FRAMES = 4  # a few at full size beat many small ones
_BETTER = 0.8  # standard scores by which a frame must beat the usual one, which is likelier to be encoded already
_IRRELEVANT = 2.5  # standard scores under the best, from which a frame only distracts
_APART = 0.7  # seconds between the frames of a brief scope
_LAST_FRAME = 0.05  # seconds before the end
_SMALL = 0.1  # of the picture; a smaller thing is also shown as a crop
_MARGIN = 0.25
_LEAST_SIDE = 0.3


def within(times: NDArray[np.floating], spans: list[Span]) -> NDArray[np.bool_]:
    """(times,): whether each lies in one of `spans`, ends included."""
    inside = np.zeros(len(times), bool)
    for start, end in spans:
        inside |= (times >= start) & (times <= end)
    return inside


def choose_times(facts: Facts, spans: list[Span], relevance: Vectors, count: int = FRAMES) -> list[float]:
    """Best first. `relevance` (scenes,) is in standard scores, and -inf for a blank picture."""
    times = facts.times
    rows = np.flatnonzero(within(times, spans) & np.isfinite(relevance))
    if len(rows) < count:
        start, end = max(spans, key=lambda span: span[1] - span[0])
        steps = (
            np.linspace(start, end, min(count, 1 + int((end - start) / _APART)))
            if end - start > _APART
            else [(start + end) / 2]
        )
        return list(dict.fromkeys(round(max(facts.start, min(float(t), facts.end - _LAST_FRAME)), 2) for t in steps))
    chosen = []
    for part in np.array_split(rows, count):
        usual, best = part[len(part) // 2], part[relevance[part].argmax()]
        chosen.append(best if relevance[best] > relevance[usual] + _BETTER else usual)
    chosen.sort(key=lambda row: -relevance[row])
    return [float(times[row]) for row in chosen if relevance[row] >= relevance[chosen[0]] - _IRRELEVANT]


def close_up(facts: Facts, entities: set[str | None], times: list[float], *, however_large: bool) -> list[View]:
    """A crop of one of `entities` for each of those frames in which it is small."""
    found = []
    for scene in (scene for t in times for scene in facts.graph.scenes if scene.t == t):
        boxes = [np.array(item.box, np.float32) for item in scene.objects if item.entity in entities and item.box]
        if len(boxes) == 1 and (however_large or area(boxes[0]) < _SMALL):
            found.append(View(scene.t, _around(boxes[0])))
    return found


def _around(box: Vectors) -> Box:
    box = grown(box, _MARGIN)
    extra = np.maximum(_LEAST_SIDE - (box[2:] - box[:2]), 0) / 2
    x1, y1, x2, y2 = (round(float(edge), 2) for edge in np.concatenate([box[:2] - extra, box[2:] + extra]).clip(0, 1))
    return x1, y1, x2, y2
