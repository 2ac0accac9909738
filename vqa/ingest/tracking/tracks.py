"""Joins detections through time into tracks."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

from vqa.encoders.vectors import Vectors
from vqa.ingest.tracking.appearance import clothes, likeness, patch
from vqa.ingest.tracking.detections import PERSON, Detection
from vqa.perception.boxes import centre, crop, grown, inside, iou

# Chosen on the Charades videos and two fixed-camera clips.
_MISSES_ALLOWED = 2  # detector runs in a row
_LEAST_AFFINITY = 0.25
_PORTRAIT_SIDE = 256
_UNCHANGED, _CHANGED, _UNRECOGNISABLE = 0.92, 0.8, 0.5  # the likeness of a box's pixels to what they were
_HIDDEN = 0.3  # of a box
SAME_CLOTHES, _SURELY_SAME_CLOTHES = 0.85, 0.93
_BEST_SCORES = 3
_SEEN_ONCE_PENALTY = 0.4
_PORTRAIT_MARGIN = 0.1
_RECENT_OUTFITS = 3
_PERSON_AFFINITY_BASE = 0.5
_DISTANCE_WEIGHT = 0.4
_OVERLAP_WEIGHT = 1.2
_FARTHEST_MOVE = 0.3


@dataclass(eq=False)
class Track:
    is_person: bool
    votes: Vectors  # (labels,): the detector's scores, summed
    boxes: dict[int, Vectors] = field(default_factory=dict)  # by scene, in order
    scores: list[float] = field(default_factory=list)  # one per detection
    misses: int = 0
    pixels: Vectors | None = None  # at its last detection
    changed: set[int] = field(default_factory=set)  # the scenes since then in which its box shows something else
    outfits: list[Vectors] = field(default_factory=list)  # a person's clothes at each detection
    portrait: Image.Image | None = None  # its clearest view, until that is encoded
    embedding: Vectors | None = None
    actor_features: dict[int, Vectors] = field(default_factory=dict)  # a person's upper body by scene, encoded

    @property
    def strength(self) -> float:
        """Its best scores. What is seen only once counts for less."""
        best = sorted(self.scores)[-_BEST_SCORES:]
        return sum(best) / (len(best) + _SEEN_ONCE_PENALTY * (len(best) == 1))

    def extend(self, scene: int, found: Detection, image: Image.Image) -> None:
        """Add a detection, with boxes in a straight line over the scenes since the last.

        Where the detector looked and found nothing, scenes in which its box had changed are left out.
        """
        if self.boxes:
            last, box = next(reversed(self.boxes.items()))
            for between in sorted(set(range(last + 1, scene)) - self.changed):
                self.boxes[between] = box + (found.box - box) * np.float32((between - last) / (scene - last))
        self.boxes[scene], self.pixels, self.changed = found.box, patch(image, found.box), set()
        self.outfits += [clothes(image, found.box)] if self.is_person else []
        if found.score > max(self.scores, default=0):
            self.portrait = crop(image, grown(found.box, _PORTRAIT_MARGIN))
            self.portrait.thumbnail((_PORTRAIT_SIDE, _PORTRAIT_SIDE))
        self.scores.append(found.score)
        self.votes = self.votes + found.scores
        self.misses = 0

    def miss(self, images: dict[int, Image.Image], people: list[Vectors]) -> None:
        """The detector didn't find it. It lasts for as long as its box's pixels do, or while someone may hide it."""
        assert self.pixels is not None
        last, box = next(reversed(self.boxes.items()))
        may_be_hidden = self.is_person or any(inside(box, person) > _HIDDEN for person in people)
        for scene, image in images.items():
            alike = likeness(self.pixels, patch(image, box))
            if alike >= _UNCHANGED and scene == last + 1:
                self.boxes[last := scene] = box
            elif alike < (_UNRECOGNISABLE if may_be_hidden else _CHANGED):
                self.changed.add(scene)
        self.misses += 1


class Tracker:
    def __init__(self) -> None:
        self.active: list[Track] = []

    def update(self, images: dict[int, Image.Image], detections: list[Detection]) -> list[Track]:
        """Take in some scenes and the detections in the last of them, and return the tracks that have ended."""
        scene, image = next(reversed(images.items()))
        affinity = np.array([[_affinity(track, found, image) for found in detections] for track in self.active])
        pairs = zip(*linear_sum_assignment(affinity, maximize=True), strict=True) if affinity.size else ()
        matched = {column: self.active[row] for row, column in pairs if affinity[row, column] >= _LEAST_AFFINITY}
        people = [found.box for found in detections if found.label == PERSON]
        for track in set(self.active) - set(matched.values()):
            track.miss(images, people)
        for column, found in enumerate(detections):
            if column not in matched:
                matched[column] = Track(found.label == PERSON, np.zeros_like(found.scores))
                self.active.append(matched[column])
            matched[column].extend(scene, found, image)
        ended = [track for track in self.active if track.misses > _MISSES_ALLOWED]
        self.active = [track for track in self.active if track.misses <= _MISSES_ALLOWED]
        return ended


def _affinity(track: Track, found: Detection, image: Image.Image) -> float:
    """Detections are seconds apart, so a thing may have moved clear of its last box."""
    if track.is_person != (found.label == PERSON):
        return 0.0
    box = next(reversed(track.boxes.values()))
    overlap, distance = float(iou(box, found.box)), float(np.linalg.norm(centre(box) - centre(found.box)))
    if track.is_person:
        alike = float((np.stack(track.outfits[-_RECENT_OUTFITS:]) @ clothes(image, found.box)).max())
        is_another = track.misses and alike < (_SURELY_SAME_CLOTHES if track.changed else SAME_CLOTHES)
        return 0.0 if is_another else overlap + _PERSON_AFFINITY_BASE - _DISTANCE_WEIGHT * distance - (1 - alike)
    alike = min(1.0, float(found.scores[track.votes.argmax()]) / found.score) ** 2
    return alike * (_OVERLAP_WEIGHT * overlap + _DISTANCE_WEIGHT * max(0.0, 1 - distance / _FARTHEST_MOVE))
