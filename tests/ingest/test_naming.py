"""One name for one thing, and which thing an action is about."""

import numpy as np
import pytest

from vqa.graph import Entity, EventGraph, Object, Scene, Video
from vqa.ingest.actions.actor import Actor
from vqa.ingest.consistency import reconcile
from vqa.ingest.tracking.doubles import with_one_name
from vqa.ingest.tracking.tracks import Track
from vqa.ingest.trajectories import Trajectory
from vqa.vocabulary.terms import builtin_vocabulary

SPOT, SHIFTED, ASIDE = (0.2, 0.2, 0.5, 0.8), (0.3, 0.2, 0.6, 0.8), (0.7, 0.2, 1.0, 0.8)
BODY, IN_HAND, AT_FEET, FAR = (0.1, 0.1, 0.4, 0.9), (0.3, 0.4, 0.4, 0.5), (0.2, 0.8, 0.3, 0.9), (0.9, 0.4, 1.0, 0.5)


def track(box, scenes, shot=0):
    box = np.array(box, np.float32)
    return Track(is_person=False, shot=shot, box=box, votes=np.zeros((2, 1)), boxes=dict.fromkeys(scenes, box))


@pytest.mark.parametrize(
    ("sure", "doubtful", "where", "expected"),
    [
        ("table", "lamp", track(SPOT, range(3, 6)), "table"),
        ("dog", "cat", track(SHIFTED, range(11, 13)), "dog"),
        ("table", "chair", track(SHIFTED, range(3, 6)), "chair"),
        ("dog", "cat", track(ASIDE, range(3, 6)), "cat"),
        ("dog", "cat", track(SPOT, range(20, 25)), "cat"),
        ("dog", "cat", track(SPOT, range(10, 13), shot=1), "cat"),
    ],
)
def test_a_thing_takes_the_surer_name_of_its_spot(sure, doubtful, where, expected):
    first = track(SPOT, range(10))
    names = with_one_name({where: (doubtful, 0.6), first: (sure, 0.9)})
    assert names == {first: (sure, 0.9), where: (expected, 0.6)}


@pytest.mark.parametrize(("sure", "expected"), [("table", ("table", 0.5)), ("dog", ("lamp", 0.2))])
def test_furniture_was_there_before_someone_hid_it(sure, expected):
    early = track(SPOT, range(5))
    assert with_one_name({early: ("lamp", 0.2), track(SPOT, range(20, 30)): (sure, 0.9)})[early] == expected


def stored(label, thing=None, box=None):
    """The graph in which someone does that for three seconds, with that thing in view."""
    seen = [
        Trajectory(name, name, 0.9, dict.fromkeys(range(3), np.array(at)))
        for name, at in (("person", BODY), (thing, box))
        if name
    ]
    views, spans = np.zeros((3, 1)), [(n, n + 1.0) for n in range(3)]
    action = Actor(seen[0], [0, 1, 2], np.arange(3) + 0.5, views, views, spans, seen, None).action(label, (0, 3), 0.9)
    scenes = [Scene(n + 0.5, objects=[Object(one.id, tuple(one.boxes[n])) for one in seen]) for n in range(3)]
    graph = EventGraph(
        video=Video("clip", 3.0), entities=[Entity(one.id, one.label) for one in seen], actions=[action], scenes=scenes
    )
    reconcile(graph, builtin_vocabulary())
    return graph


@pytest.mark.parametrize(
    ("label", "thing", "box", "target"),
    [
        ("holding a bottle", "bottle", IN_HAND, "bottle"),
        ("holding a bottle", "bottle", FAR, None),
        ("holding a bottle", None, None, "bottle-1"),
        ("holding clothes", "shoe", AT_FEET, "clothes-1"),
        ("watching television", "television", FAR, "television"),
        ("opening a refrigerator", None, None, None),
        ("sitting on a chair", None, None, "chair-1"),
    ],
)
def test_the_thing_of_an_action(label, thing, box, target):
    graph = stored(label, thing, box)
    assert graph.actions[0].target == target
    assert all(bool(scene.relations) == bool(target) for scene in graph.scenes)
