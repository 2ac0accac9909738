import numpy as np
import pytest
from PIL import Image

from vqa.ingest.tracking.detections import select
from vqa.ingest.tracking.tracks import Tracker
from vqa.perception.detector import Candidates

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
    tracker.update({0: PICTURE}, detect(("cup", 0.5, 0.0), ("cup", 0.4, 0.6), ("person", 0.4, 0.3)))
    tracker.update({1: PICTURE, 2: PICTURE}, detect(("cup", 0.4, 0.1), ("cup", 0.5, 0.6), ("person", 0.4, 0.7)))
    lefts = sorted([float(box[0]) for box in track.boxes.values()] for track in tracker.active)
    assert np.array(lefts) == pytest.approx(np.array([[0, 0.05, 0.1], [0.3, 0.5, 0.7], [0.6, 0.6, 0.6]]))
    assert [len(tracker.update({scene: PICTURE}, detect())) for scene in (3, 4, 5)] == [0, 0, 3]


def test_a_missed_thing_is_there_only_while_its_box_looks_the_same():
    there, gone = (Image.effect_mandelbrot((64, 48), (x, -1, x + 1, 1), 20).convert("RGB") for x in (-1.2, 0.2))
    tracker = Tracker()
    for scene, picture in enumerate([there, there, gone, there]):
        tracker.update({scene: picture}, detect(*[("cup", 0.5, 0.3)] * (scene in (0, 3))))
    assert [list(track.boxes) for track in tracker.active] == [[0, 1, 3]]


@pytest.mark.parametrize(("colour", "people"), [("red", 1), ("blue", 2)])
def test_someone_in_other_clothes_is_another_person(colour, people):
    tracker = Tracker()
    tracker.update({0: Image.new("RGB", (64, 48), "red")}, detect(("person", 0.5, 0.3)))
    tracker.update({1: PICTURE}, detect())
    tracker.update({2: Image.new("RGB", (64, 48), colour)}, detect(("person", 0.5, 0.3)))
    assert len(tracker.active) == people
