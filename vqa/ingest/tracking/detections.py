"""From a detector's many overlapping candidates to one detection per thing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqa.encoders.vectors import Vectors
from vqa.perception.boxes import inside, iou
from vqa.perception.detector import Candidates, Detector

PERSON = "person"
QUICK, OPEN = 0, 1  # the two detectors: of fixed classes, and of any word

# Chosen on the Charades videos and two fixed-camera clips.
_WEAKEST = 0.15
_WEAKEST_PERSON = 0.12
_SURE_PERSON = 0.36  # may stand in front of another
_SAME_PERSON_IOU = 0.6
_MOST_PER_FRAME = 30
_OWN_LABEL_GAIN = 3
_OWN_LABEL_CEILING = 0.45
_SAME_LABEL_IOU = 0.4
_SAME_LABEL_INSIDE = 0.8
_OTHER_LABEL_IOU = 0.65


@dataclass(frozen=True)
class Detection:
    label: str
    box: Vectors  # (4,)
    score: float
    scores: Vectors  # (labels,): the detector's score for each label of the vocabulary


class Finder:
    """Raises the scores of the user's `own` labels (labels,), since a detector is timid with rare words.

    The image-text model still has to agree before a track becomes an entity.
    """

    def __init__(self, detector: Detector, labels: Sequence[str], own: NDArray[np.bool_]) -> None:
        self._detector, self._labels, self._own = detector, labels, own
        self.batch = detector.batch

    def __call__(self, images: Sequence[Image.Image]) -> list[list[Detection]]:
        return [select(self._emphasised(found), self._labels) for found in self._detector(images)]

    def _emphasised(self, found: Candidates) -> Candidates:
        raised = np.maximum(found.scores, np.minimum(_OWN_LABEL_GAIN * found.scores, np.float32(_OWN_LABEL_CEILING)))
        return Candidates(found.boxes, np.where(self._own, raised, found.scores))


def select(candidates: Candidates, labels: Sequence[str]) -> list[Detection]:
    """People come first, because the detector often scores their clothes higher than them."""
    boxes, scores = candidates.boxes, candidates.scores
    person = labels.index(PERSON)
    others = scores.copy()
    others[:, person] = 0
    order = [(row, person) for row in np.argsort(-scores[:, person]) if scores[row, person] >= _WEAKEST_PERSON]
    order += [(row, others[row].argmax()) for row in np.argsort(-others.max(axis=1)) if others[row].max() >= _WEAKEST]
    rows, columns = np.array(order, int).reshape(-1, 2).T
    one, other = boxes[rows, None], boxes[None, rows]
    overlap, within = iou(one, other), np.maximum(inside(one, other), inside(other, one))
    is_sure_person = (columns == person) & (scores[rows, person] >= _SURE_PERSON)
    of_one_label = np.where(
        is_sure_person[:, None], overlap > _SAME_PERSON_IOU, (overlap > _SAME_LABEL_IOU) | (within > _SAME_LABEL_INSIDE)
    )
    repeats = np.where(columns[:, None] == columns, of_one_label, overlap > _OTHER_LABEL_IOU)
    kept: list[int] = []
    for index in range(len(rows)):
        if len(kept) < _MOST_PER_FRAME and not repeats[index, kept].any():
            kept.append(index)
    return [
        Detection(labels[columns[n]], boxes[rows[n]], float(scores[rows[n], columns[n]]), scores[rows[n]]) for n in kept
    ]
