"""The tracker, on drawn pictures with given detections."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from vqa.ingest.tracking.detections import OPEN, QUICK, select
from vqa.ingest.tracking.flow import FlowMeter
from vqa.ingest.tracking.moments import Moment, Moments
from vqa.ingest.tracking.tracker import Tracker
from vqa.ingest.tracking.tracks import steadied
from vqa.perception.detector import Candidates
from vqa.perception.frames import Frame

LABELS = ["person", "cup", "clothes"]
SIZE = 320, 240


def texture(seed, size):
    cells = np.random.default_rng(seed).integers(0, 256, (size[1] // 8, size[0] // 8, 3), np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


def picture(*things, pan=0.0, seed=0):
    """Each thing is (colour, left edge), where `detect` would find it."""
    left = round(pan * SIZE[0])
    image = texture(seed, (3 * SIZE[0], SIZE[1])).crop((left, 0, left + SIZE[0], SIZE[1]))
    for colour, x in things:
        patch = Image.blend(Image.new("RGB", (64, 96), colour), texture(9, (64, 96)), 0.3)
        ImageDraw.Draw(patch).ellipse((16, 4, 48, 30), "tan")
        image.paste(patch, (round(x * SIZE[0]), 48))
    return image


def detect(*found):
    """Each is (label, score, left edge)."""
    boxes = np.array([[x, 0.2, x + 0.2, 0.6] for *_, x in found], np.float32).reshape(-1, 4)
    scores = np.array([[score * (name == label) for name in LABELS] for label, score, _ in found], np.float32)
    return select(Candidates(boxes, scores.reshape(-1, len(LABELS))), LABELS)


def follow(*steps):
    """Each step is a scene, 0.2 s after the last: a picture, and its detections by detector. Returns all the tracks."""
    tracker, flow, ended = Tracker(detect_every=2), FlowMeter(), []
    for scene, (image, found) in enumerate(steps):
        frame = Frame(0.1 + scene / 5, image)
        ended += tracker.update(Moment(frame, scene, flow(frame), found))
    return ended + tracker.active


def lefts(track):
    return [float(box[0]) for box in track.boxes.values()]


def test_one_detection_per_thing_and_a_person_beats_their_clothes():
    found = detect(("cup", 0.5, 0.7), ("cup", 0.4, 0.71), ("clothes", 0.6, 0.1), ("person", 0.3, 0.1))
    assert [(item.label, round(item.score, 1)) for item in found] == [("person", 0.3), ("cup", 0.5)]


def test_flow_keeps_a_box_on_a_thing_that_turns_back_between_detections():
    path = [0.1, 0.14, 0.18, 0.22, 0.18, 0.14]
    steps = [(picture(("red", x)), {OPEN: detect(("cup", 0.5, x))} if n in (0, 5) else {}) for n, x in enumerate(path)]
    [track] = follow(*steps)
    assert lefts(track) == pytest.approx(path, abs=0.015)


def test_two_people_who_cross_keep_their_tracks():
    steps = []
    for n in range(13):
        red, blue = 0.1 + 0.05 * n, 0.7 - 0.05 * n
        seen = [("person", 0.5, blue)] + [("person", 0.5, red)] * (abs(red - blue) > 0.15)
        steps.append((picture(("red", red), ("blue", blue)), {QUICK: detect(*seen)}))
    ends = sorted((lefts(track)[0], lefts(track)[-1]) for track in follow(*steps))
    assert np.array(ends) == pytest.approx(np.array([[0.1, 0.7], [0.7, 0.1]]), abs=0.01)


def test_a_missed_thing_is_there_only_while_its_box_looks_the_same():
    there, gone, found = picture(("red", 0.3)), picture(), {OPEN: detect(("cup", 0.5, 0.3))}
    [track] = follow((there, found), (there, {}), (gone, {}), (there, found))
    assert list(track.boxes) == [0, 1, 3]


def test_the_camera_s_turning_is_not_a_person_s_moving():
    steps = [
        (picture(("red", x), pan=0.6 - x), {QUICK: detect(("person", 0.5, x))}) for x in np.arange(0.6, 0.1, -0.05)
    ]
    [track] = follow(*steps)
    assert [steadied(step)[0] for step in track.path] == pytest.approx([0.6] * len(steps), abs=0.02)


def test_no_track_outlives_a_cut():
    found = {QUICK: detect(("person", 0.5, 0.3))}
    tracks = follow(*[(picture(("red", 0.3), seed=seed), found) for seed in (0, 0, 1, 1)])
    assert [(track.shot, list(track.boxes)) for track in tracks] == [(0, [0, 1]), (1, [2, 3])]


class Counting:
    batch, runs = 1, 0

    def __call__(self, images):
        self.runs += len(images)
        return [[] for _ in images]


@pytest.mark.parametrize(("speed", "quick", "open_"), [(0, range(1, 2), 1), (0.08, range(12, 21), 2)])
def test_the_detectors_run_where_the_picture_moves(speed, quick, open_):
    moments = Moments(first := Counting(), second := Counting(), detect_every=2)
    for n in range(20):
        list(moments.add(Frame(n / 5, picture(("red", speed * abs(n - 9))), is_sample=n % 5 == 2)))
    list(moments.flush())
    assert first.runs in quick
    assert second.runs == open_
