"""From cuts to shots: a new slide is a cut too, and a long take is split where what it shows changes."""

from bisect import bisect_left
from itertools import islice, pairwise

import numpy as np

from vqa.encoders.vectors import Vectors, unit, unpack
from vqa.graph import EventGraph, Scene, Shot
from vqa.graph.screens import Screen
from vqa.perception.segments import segments

# Chosen on the web, Charades and fixed-camera videos.
_NEAR = 1.1  # seconds between a jump in the picture and the change of its text
_LONG_TAKE, _SHORTEST_PART = 20.0, 4.0  # seconds
_BLOCK, _MOST_BLOCKS = 2.0, 5  # seconds that are judged together; how many of them make a part as weighty as any
_LEAST_COST = 0.32
_ACTOR, _PERSON, _TITLE = 0.7, 0.6, 0.6  # weights beside the picture's embedding
_SLOTS = 16  # for people and titles


def shots_of(graph: EventGraph, cuts: list[float], jumps: list[float], titled: list[Screen]) -> list[Shot]:
    duration, times, found = graph.video.duration, [scene.t for scene in graph.scenes], list[Shot]()
    changes = [t for screen in titled for t in (screen.start, screen.end) if _NEAR < t < duration - _NEAR]
    for t in changes:
        jump = min(jumps, key=lambda jump: abs(jump - t), default=np.inf)
        if abs(jump - t) < _NEAR and all(abs(jump - cut) > _NEAR for cut in cuts):
            cuts = [*cuts, jump]
    people = {entity.id: n for n, entity in enumerate(e for e in graph.entities if e.label == "person")}
    for take, (start, end) in enumerate(pairwise([0.0, *sorted(cuts), duration])):
        scenes = graph.scenes[bisect_left(times, start) : bisect_left(times, end)]
        edges = [start]
        for t in _changes(scenes, people, titled) if end - start > _LONG_TAKE else ():
            edges += [t] * (edges[-1] + _SHORTEST_PART <= t <= end - _SHORTEST_PART)
        found += [Shot(None, take, start=first, end=last) for first, last in pairwise([*edges, end])]
    return found


def _changes(scenes: list[Scene], people: dict[str, int], titled: list[Screen]) -> list[float]:
    if len(scenes := [scene for scene in scenes if scene.embedding]) < 2:
        return []
    step = max(1, round(_BLOCK / (scenes[1].t - scenes[0].t)))
    starts = [screen.start for screen in titled]
    features = (_features(scene, people, titled, bisect_left(starts, scene.t) - 1) for scene in scenes)
    rows = [np.mean([*islice(features, step)], axis=0) for _ in range(0, len(scenes), step)]
    firsts = segments(np.stack(rows), _LEAST_COST, fullest=_MOST_BLOCKS)[1:]
    return [round((scenes[row * step - 1].t + scenes[row * step].t) / 2, 2) for row in firsts]


def _features(scene: Scene, people: dict[str, int], titled: list[Screen], screen: int) -> Vectors:
    """The picture, what its people do, who they are, and the title that is up."""
    picture, marks = unpack([scene.embedding or b""])[0], np.zeros((2, _SLOTS), np.float32)
    actors = [item.embedding for item in scene.objects if item.embedding]
    marks[0, [people[item.entity] % _SLOTS for item in scene.objects if item.entity in people]] = 1
    marks[1, screen % _SLOTS] = screen >= 0 and scene.t <= titled[screen].end
    actor = unit(unpack(actors).mean(axis=0)) if actors else picture
    return np.concatenate([picture, _ACTOR * actor, _PERSON * unit(marks[0]), _TITLE * marks[1]])
