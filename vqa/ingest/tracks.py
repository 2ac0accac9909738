"""Joins detections through time into tracks."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

from vqa.encoders.vectors import Vectors
from vqa.ingest.boxes import centre, crop, grown, iou
from vqa.ingest.objects import PERSON, Detection

_MISSES_ALLOWED = 2  # detector runs in a row
_LEAST_AFFINITY = 0.25
_PORTRAIT_SIDE = 256


@dataclass(eq=False)
class Track:
    is_person: bool
    votes: Vectors  # (labels,): the detector's scores, summed
    boxes: dict[int, Vectors] = field(default_factory=dict)  # by scene, in order
    scores: list[float] = field(default_factory=list)  # one per detection
    misses: int = 0
    portrait: Image.Image | None = None  # its clearest view, until that is encoded
    embedding: Vectors | None = None
    doings: dict[int, Vectors] = field(default_factory=dict)  # a person's upper body by scene, encoded

    @property
    def strength(self) -> float:
        """Its best scores. What is seen only once counts for less."""
        best = sorted(self.scores)[-3:]
        return sum(best) / (len(best) + 0.4 * (len(best) == 1))

    def extend(self, scene: int, found: Detection, image: Image.Image) -> None:
        """Add a detection, with boxes in a straight line over the scenes since the last.

        Where the detector looked and found nothing, only a thing that hasn't moved is taken to have been there.
        """
        if self.boxes:
            last, box = next(reversed(self.boxes.items()))
            stayed = self.misses <= 1 or iou(box, found.box) > 0.5  # this run counts as one miss so far
            for between in range(last + 1, scene) if stayed else ():
                self.boxes[between] = box + (found.box - box) * np.float32((between - last) / (scene - last))
        self.boxes[scene] = found.box
        if found.score > max(self.scores, default=0):
            self.portrait = crop(image, grown(found.box, 0.1))
            self.portrait.thumbnail((_PORTRAIT_SIDE, _PORTRAIT_SIDE))
        self.scores.append(found.score)
        self.votes = self.votes + found.scores
        self.misses = 0


class Tracker:
    def __init__(self) -> None:
        self.active: list[Track] = []

    def update(self, scene: int, detections: list[Detection], image: Image.Image) -> list[Track]:
        """Take in one detector run, and return the tracks that have ended."""
        affinity = np.array([[_affinity(track, found) for found in detections] for track in self.active])
        pairs = zip(*linear_sum_assignment(affinity, maximize=True), strict=True) if affinity.size else ()
        matched = {column: self.active[row] for row, column in pairs if affinity[row, column] >= _LEAST_AFFINITY}
        for track in self.active:
            track.misses += 1
        for column, found in enumerate(detections):
            if column not in matched:
                matched[column] = Track(found.label == PERSON, np.zeros_like(found.scores))
                self.active.append(matched[column])
            matched[column].extend(scene, found, image)
        ended = [track for track in self.active if track.misses > _MISSES_ALLOWED]
        self.active = [track for track in self.active if track.misses <= _MISSES_ALLOWED]
        return ended


def _affinity(track: Track, found: Detection) -> float:
    """Detections are seconds apart, so a thing may have moved clear of its last box."""
    if track.is_person != (found.label == PERSON):
        return 0.0
    box = next(reversed(track.boxes.values()))
    overlap, distance = float(iou(box, found.box)), float(np.linalg.norm(centre(box) - centre(found.box)))
    if track.is_person:
        return overlap + 0.5 - 0.4 * distance
    alike = min(1.0, float(found.scores[track.votes.argmax()]) / found.score) ** 2
    return alike * (1.2 * overlap + 0.4 * max(0.0, 1 - distance / 0.3))
