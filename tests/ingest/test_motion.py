"""Actions from boxes alone: falls, walks, comings and goings, and things that are taken."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqa.graph import Action
from vqa.ingest.actions.actor import Actor
from vqa.ingest.actions.handling import by_boxes
from vqa.ingest.actions.rivals import defies_posture, without_repeats
from vqa.ingest.motion.falls import falls
from vqa.ingest.motion.paths import STEP, Path
from vqa.ingest.motion.travel import travels
from vqa.ingest.trajectories import Trajectory
from vqa.language.labels import read_label
from vqa.perception.direction import CLEAR, direction
from vqa.perception.posture import Postures

STANDING, LYING = (0.4, 0.2, 0.55, 0.9), (0.2, 0.72, 0.85, 0.9)
CLOSE = (0.35, 0.1, 0.7, 1.0)


def path(boxes, *, lying_from=99.0, pan=0.0, zoom=0.0, shot=(0.0, 10.0)):
    """`boxes` are by time, as a still camera sees them."""
    times = np.arange(min(boxes), max(boxes) + STEP / 2, STEP)
    rows = np.stack([np.interp(times, [*boxes], edge) for edge in zip(*boxes.values(), strict=True)], axis=1)
    lying = (times >= lying_from).astype(float)
    none, seen = 0 * lying, rows - np.outer(pan * (times - times[0]), (1, 0, 1, 0))
    seen = 0.5 + (seen - 0.5) * np.exp(zoom * (times - times[0]))[:, None]
    who, lost = SimpleNamespace(id="person-1", score=1.0), SimpleNamespace(scores=([0.0], []))
    return Path(who, [lost], shot, times, seen, rows, Postures(1 - lying, none, none, none, none, lying))


def likely(actions):
    return [action for action in actions if action.score >= 0.5]


def test_a_fall_has_its_time():
    [fall] = likely(falls(path({0: STANDING, 4: STANDING, 5: LYING, 10: LYING}, lying_from=5)))
    assert (fall.start, fall.end) == pytest.approx((4, 5), abs=0.4)
    assert fall.score > 0.9


@pytest.mark.parametrize(
    ("boxes", "lying_from"),
    [
        pytest.param({0: STANDING, 2: STANDING, 8: LYING, 10: LYING}, 7, id="lies down slowly"),
        pytest.param({0: STANDING, 4: STANDING, 5: (0.4, 0.45, 0.62, 0.9), 10: (0.4, 0.45, 0.62, 0.9)}, 99, id="sits"),
        pytest.param({0: STANDING, 4: STANDING, 5: (0.4, 0.6, 0.7, 0.9), 6: STANDING, 10: STANDING}, 99, id="stoops"),
        pytest.param({0: (0.4, 0.1, 0.5, 0.6), 1: (0.4, 0.4, 0.6, 1), 2: (0.4, 0.85, 0.65, 1)}, 99, id="passes below"),
        pytest.param({0: CLOSE, 4: CLOSE, 5: (0.4, 0.87, 0.65, 1), 10: (0.4, 0.87, 0.65, 1)}, 99, id="sits below"),
    ],
)
def test_what_is_no_fall(boxes, lying_from):
    assert not likely(falls(path(boxes, lying_from=lying_from)))


def test_a_walk_across_the_picture():
    crossing = path({2: (0.0, 0.3, 0.15, 0.9), 5: (0.85, 0.3, 1.0, 0.9)})
    assert [a.label for a in likely(travels(crossing, []))] == [
        "walking",
        "entering from the left",
        "leaving to the right",
    ]


def test_whom_the_camera_turns_away_from_has_not_left():
    assert not likely(travels(path({0: STANDING, 4: STANDING}, pan=0.1), []))


def test_neither_a_zoom_nor_a_close_up_is_a_walk():
    drift = {0: (0.3, 0.4, 0.35, 0.6), 2: (0.55, 0.4, 0.6, 0.6)}
    assert likely(travels(path(drift), []))
    assert not likely(travels(path(drift, zoom=0.4), []))
    assert not likely(travels(path({0: (0.0, 0.0, 0.9, 0.4), 2: (0.0, 0.0, 1.0, 0.7)}), []))


def test_whoever_sits_does_not_stand_on_the_chair():
    sitting = [Action("sitting on a chair", "sit", 2, 30, score=0.7)]
    assert defies_posture(Action("standing on a chair", "stand", 2, 8), sitting)
    assert not defies_posture(Action("standing on a chair", "stand", 29, 40), sitting)
    assert not defies_posture(Action("reading a book", "read", 2, 8), sitting)


def hand_at_a_cup(cup_scenes, *, jug_moves=False, other_hand=(0.8, 0.2, 0.9, 0.45)):
    def still(label, box, scenes, drift=0.0):
        return Trajectory(label, label, 0.95, {n: np.array(box) + drift * n for n in scenes})

    hand = still("hand", (0.35, 0.2, 0.55, 0.45), (5, 6))
    cup, jug = (
        still("cup", (0.4, 0.4, 0.5, 0.6), cup_scenes),
        still("vase", (0.1, 0.1, 0.2, 0.3), range(12), 0.05 * jug_moves),
    )
    spans, views = [(n, n + 1.0) for n in range(12)], np.zeros((2, 1))
    company = [hand, cup, jug, still("hand", other_hand, (5, 6))]
    actor = Actor(hand, [5, 6], np.array([5.5, 6.5]), views, views, spans, company, None)
    return [(action.label, action.target) for action in by_boxes(actor, [cup])]


def test_a_thing_is_taken_or_put_down_where_its_rest_ends_or_begins_under_a_hand():
    assert hand_at_a_cup(range(6)) == [("taking a cup", "cup")]
    assert hand_at_a_cup(range(6, 12)) == [("putting down a cup", "cup")]
    assert hand_at_a_cup([0, 1, 2, 3, 4, 7, 8, 9, 10, 11]) == []  # only hidden
    assert hand_at_a_cup(range(6), jug_moves=True) == []  # the camera moves
    assert hand_at_a_cup(range(6), other_hand=(0.4, 0.35, 0.5, 0.55)) == []  # a nearer hand takes it


OPPOSED = [
    ("taking a cup", "putting down a cup"),
    ("opening a door", "closing a door"),
    ("putting on a hat", "taking off a hat"),
]


@given(st.sampled_from(OPPOSED), st.lists(st.floats(0, 5), min_size=1, max_size=12), st.data())
def test_two_opposites_share_one_chance(labels, curve, data):
    row = data.draw(st.integers(0, len(curve) - 1))
    assert sum(direction(label, np.array(curve), row) for label in labels) == pytest.approx(1)


def test_the_state_afterwards_tells_the_direction():
    assert direction("putting on a hat", np.array([1.0, 1, 2, 3, 3]), 2) > CLEAR
    assert direction("taking off a hat", np.array([3.0, 3, 2, 1, 1]), 2) > CLEAR
    assert direction("closing a door", np.ones(5), 2) == 0.5


@given(st.lists(st.tuples(st.sampled_from(sum(OPPOSED, ())), st.integers(0, 12), st.floats(0, 1)), max_size=10))
def test_opposites_are_never_stated_for_one_moment(found):
    kept = without_repeats([Action(label, read_label(label).verb, t, t + 4, "a", None, p) for label, t, p in found])
    assert all(action.score >= 0.5 for action in kept)
    for one in kept:
        assert not any((one.label, o.label) in OPPOSED and one.start < o.end and o.start < one.end for o in kept)


def test_a_change_of_unknown_direction_states_neither():
    reading = read_label("opening or closing a door", "handle")
    assert reading.senses == {"touch"}
    assert reading.slots[0].names == ("door",)
