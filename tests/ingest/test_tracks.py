import numpy as np
import pytest
from PIL import Image

from vqa.encoders.detector import Candidates
from vqa.ingest.objects import select
from vqa.ingest.tracks import Tracker

LABELS = ["person", "cup", "clothes"]
PICTURE = Image.new("RGB", (64, 48))


def detect(*found):
    """Each is (label, score, left edge)."""
    boxes = np.array([[x, 0.2, x + 0.2, 0.6] for *_, x in found], np.float32).reshape(-1, 4)
    scores = np.array([[score * (name == label) for name in LABELS] for label, score, _ in found], np.float32)
    return select(Candidates(boxes, scores.reshape(-1, len(LABELS))), LABELS)


def test_one_detection_per_thing_and_a_person_beats_their_clothes():
    found = detect(("cup", 0.5, 0.7), ("cup", 0.4, 0.71), ("clothes", 0.6, 0.1), ("person", 0.3, 0.1))
    assert [(item.label, round(item.score, 1)) for item in found] == [("person", 0.3), ("cup", 0.5)]


def test_tracks_keep_their_things_and_fill_the_scenes_between():
    tracker = Tracker()
    tracker.update(0, detect(("cup", 0.5, 0.0), ("cup", 0.4, 0.6), ("person", 0.4, 0.3)), PICTURE)
    tracker.update(2, detect(("cup", 0.4, 0.1), ("cup", 0.5, 0.6), ("person", 0.4, 0.7)), PICTURE)
    lefts = sorted([float(box[0]) for box in track.boxes.values()] for track in tracker.active)
    assert np.array(lefts) == pytest.approx(np.array([[0, 0.05, 0.1], [0.3, 0.5, 0.7], [0.6, 0.6, 0.6]]))
    assert [len(tracker.update(scene, detect(), PICTURE)) for scene in (4, 6, 8)] == [0, 0, 3]
