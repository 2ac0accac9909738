"""Walking and running, and coming into the picture and going out of it."""

from collections.abc import Iterator

import numpy as np

from vqa.graph import Action
from vqa.graph.timeline import runs
from vqa.ingest.motion.paths import STEP, Path
from vqa.ingest.tracking.detections import QUICK
from vqa.perception.scorer import Cue, likelihood

_SIDES = "left", "right", "bottom"
_COMING, _GOING = ({side: f"{verb} the {side}" for side in _SIDES} for verb in ("entering from", "leaving to"))
LABELS = ("walking", "running", *_COMING.values(), *_GOING.values())

# Chosen on Charades and web videos, a fixed-camera clip and a street. Lengths are in the person's height.
_AROUND, _PAUSE, _AT_THE_EDGE = (round(seconds / STEP) for seconds in (0.6, 1.0, 1.4))
_ON_THE_MOVE = 0.15  # a second
_DEPTH = 1.5  # how far someone has come, for each unit by which the logarithm of their height has grown
_DISTANCE = Cue(0.45, 6.0, most=2.5)
_ON_FOOT = Cue(0.4, 8.0, most=0.5)  # the share of upright postures
_SLIM = Cue(1.4, 4.0, most=0.0)  # the box's height over its width; a close-up's box wanders by itself
_STEADY = Cue(0.13, -20.0, most=0.0)  # in a quick zoom, everyone seems to move
_RUNNING_SPEED, _RUNNING_LOOK = Cue(1.3, 3.0, most=2.0), Cue(0.3, 8.0, most=2.5)
_EDGE = 0.06  # of the picture's width
_SUNK = 0.25  # of the picture's height: how far the head moves in passing under the camera
_CROSSED = Cue(0.05, 30.0, most=2.5)  # towards or from the edge
_WITHIN_THE_SHOT = 0.5  # seconds


def travels(path: Path, falls: list[Action]) -> Iterator[Action]:
    yield from _walks(path, falls)
    if path.times[0] - path.shot[0] > _WITHIN_THE_SHOT:
        side, score = _by_the_edge(path, 0, min(_AT_THE_EDGE, len(path.times) - 1))
        yield path.action(_COMING[side], path.times[0] - STEP, path.times[0] + _AT_THE_EDGE * STEP, score)
    if path.shot[1] - path.times[-1] > _WITHIN_THE_SHOT and not path.tracks[-1].scores[QUICK][-1]:
        side, score = _by_the_edge(path, -1, -min(_AT_THE_EDGE + 1, len(path.times)))
        yield path.action(_GOING[side], path.times[-1] - _AT_THE_EDGE * STEP, path.times[-1] + STEP, score)


def _by_the_edge(path: Path, outer: int, inner: int) -> tuple[str, float]:
    """The side, and the chance that they crossed it themselves, rather than the camera's turning."""
    (left, top, right, bottom), within = path.seen[outer], path.seen[inner]
    steady = _STEADY(path.zooming(slice(inner, None) if outer else slice(inner + 1)))
    if bottom > 1 - _EDGE and top - within[1] > _SUNK:
        sunk = (path.boxes[outer, 1] - path.boxes[inner, 1]) / path.size[inner]
        return "bottom", likelihood(_CROSSED(sunk - _SUNK), steady)
    sign = 1 if 1 - right < left else -1
    crossed = sign * (path.across[outer] - path.across[inner]) / path.size[inner]
    unseen = abs(left + right - within[::2].sum()) / 4  # they may have gone on half as far again
    return _SIDES[sign > 0], likelihood(_CROSSED(crossed), steady) * (min(left, 1 - right) < _EDGE + unseen)


def _walks(path: Path, falls: list[Action]) -> Iterator[Action]:
    rows, height = np.arange(len(path.times)), path.boxes[:, 3] - path.boxes[:, 1]
    place = np.stack([np.cumsum(np.diff(path.across, prepend=path.across[0]) / path.size), _DEPTH * np.log(height)], 1)
    place[:, 1] = np.cumsum(np.diff(place[:, 1], prepend=place[0, 1]) * _grows_whole(path))
    early, late = (rows - _AROUND).clip(0), (rows + _AROUND).clip(max=rows[-1])
    speeds = np.linalg.norm(place[late] - place[early], axis=1) / (STEP * np.maximum(late - early, 1))
    for fall in falls:
        speeds[path.row(fall.start) : path.row(fall.end) + _PAUSE] = 0
    moving = {row + ahead for row in np.flatnonzero(speeds > _ON_THE_MOVE).tolist() for ahead in range(_PAUSE)}
    for first, past in runs(sorted(moving)):
        part = slice(first, (last := past - _PAUSE + 1) + 1)
        distance = np.linalg.norm(np.ptp(place[part], axis=0))
        slim = _SLIM(np.median(height[part] / (path.boxes[part, 2] - path.boxes[part, 0])))
        on_foot = _ON_FOOT(path.postures.upright[part].mean())
        goes = likelihood(_DISTANCE(distance), on_foot, slim, _STEADY(path.zooming(part)))
        fast = likelihood(_RUNNING_SPEED(np.median(speeds[part])), _RUNNING_LOOK(path.postures.running[part].mean()))
        label = "running" if fast > 0.5 else "walking"
        yield path.action(label, path.times[first], path.times[last] + STEP, goes * max(fast, 1 - fast))


def _grows_whole(path: Path) -> np.ndarray:
    """(T,): whether the box's height and width change together, as they don't when someone bends or is hidden."""
    rows, sides = np.arange(len(path.times)), np.log(path.boxes[:, 2:] - path.boxes[:, :2] + 1e-6)
    change = sides[(rows + _AROUND).clip(max=rows[-1])] - sides[(rows - _AROUND).clip(0)]
    return np.asarray(change.prod(axis=1) > 0)
