"""From a detector's many overlapping candidates to one detection per thing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqa.encoders.detector import Candidates, Detector
from vqa.encoders.vectors import Vectors
from vqa.ingest.boxes import inside, iou

PERSON = "person"

_WEAKEST = 0.15
_WEAKEST_PERSON = 0.1
_MOST_PER_FRAME = 30


@dataclass(frozen=True)
class Detection:
    label: str
    box: Vectors  # (4,)
    score: float
    scores: Vectors  # (labels,): the detector's score for each label of the vocabulary


def with_emphasis(detector: Detector, own: NDArray[np.bool_]) -> Detector:
    """Raises the scores of the user's `own` labels (labels,), since a detector is timid with rare words.

    The image-text model still has to agree before a track becomes an entity.
    """

    def detect(image: Image.Image) -> Candidates:
        found = detector(image)
        raised = np.maximum(found.scores, np.minimum(3 * found.scores, np.float32(0.45)))
        return Candidates(found.boxes, np.where(own, raised, found.scores))

    return detect


def select(candidates: Candidates, labels: Sequence[str]) -> list[Detection]:
    """People come first, because the detector often scores their clothes higher than them."""
    boxes, scores = candidates.boxes, candidates.scores
    person = labels.index(PERSON)
    others = scores.copy()
    others[:, person] = 0
    # Beside a clear person, faint ones are nearly always parts, shadows or pictures of them.
    weakest_person = max(_WEAKEST_PERSON, 0.45 * float(scores[:, person].max(initial=0)))
    order = [(row, person) for row in np.argsort(-scores[:, person]) if scores[row, person] >= weakest_person]
    order += [(row, others[row].argmax()) for row in np.argsort(-others.max(axis=1)) if others[row].max() >= _WEAKEST]
    kept: list[Detection] = []
    for row, column in order:
        found = Detection(labels[column], boxes[row], float(scores[row, column]), scores[row])
        if not any(_repeats(found, other) for other in kept):
            kept.append(found)
        if len(kept) == _MOST_PER_FRAME:
            break
    return kept


def _repeats(found: Detection, other: Detection) -> bool:
    if found.label != other.label:
        return bool(iou(found.box, other.box) > 0.65)
    return bool(
        iou(found.box, other.box) > 0.4 or max(inside(found.box, other.box), inside(other.box, found.box)) > 0.8
    )
