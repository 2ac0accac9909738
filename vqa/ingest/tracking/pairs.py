"""Picks the moments at which two people are near enough to be doing something with each other."""

from dataclasses import dataclass

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.ingest.tracking.detections import QUICK
from vqa.ingest.tracking.moments import Moment
from vqa.ingest.tracking.tracks import Track

# Chosen on half of the motion videos.
_SURE_PERSON = 0.3
_SMALLEST = 0.1  # of the picture's height
_REACH = 0.25  # body heights between their boxes
_LIKE_SIZE = 0.45  # else one is far behind the other
_LIVELY = 0.2  # body heights a second
_APART = {True: 0.3, False: 1.9}  # seconds between two looks, by whether they are lively or have just met
_JUST_MET = 3.0  # seconds


@dataclass(eq=False)
class Encounter:
    t: float
    people: tuple[Track, Track]
    boxes: Vectors  # (2, 4)
    agitations: Vectors  # (2,)
    since: float  # when this run of encounters began
    embedding: Vectors | None = None  # of the two together


def encounter(tracks: list[Track], moment: Moment, last: Encounter | None) -> Encounter | None:
    """The liveliest pair within reach of each other, if it is time for a look after the `last`."""
    t, image = moment.frame.t, moment.frame.image
    people = [p for p in tracks if p.is_person and max(p.scores[QUICK]) >= _SURE_PERSON]
    if len(people) < 2:
        return None
    boxes, lively = np.array([p.box for p in people]).clip(0, 1), np.array([p.agitation for p in people], np.float32)
    heights = boxes[:, 3] - boxes[:, 1]
    taller, shorter = np.maximum.outer(heights, heights), np.minimum.outer(heights, heights)
    gaps = np.maximum(boxes[:, None, :2] - boxes[:, 2:], boxes[:, :2] - boxes[:, None, 2:])
    is_near = (gaps[..., 0] * image.width / image.height < _REACH * taller) & (gaps[..., 1] < -shorter / 2)
    pairs = np.argwhere(np.triu(is_near & (shorter > _LIKE_SIZE * taller) & (taller > _SMALLEST), 1))
    if not len(pairs):
        return None
    rows = pairs[(lively * np.sqrt(heights))[pairs].sum(axis=1).argmax()]
    pair = people[rows[0]], people[rows[1]]
    since = last.since if last and t - last.t < _JUST_MET else t
    if last and t - last.t < _APART[bool(lively[rows].max() > _LIVELY or t - since < _JUST_MET)]:
        return None
    return Encounter(t, pair, boxes[rows], lively[rows], since)
