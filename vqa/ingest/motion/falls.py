"""A fall: the head drops far and fast, and the body ends up low and stays there."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d

from vqa.graph import Action
from vqa.ingest.motion.paths import STEP, Path
from vqa.perception.scorer import Cue, likelihood

LABEL = "falling"

# Chosen on the motion and Charades videos. Lengths are in the person's greatest height just before the fall.
_LONGEST, _FASTEST_OVER, _AFTERWARDS, _BEFORE = (round(seconds / STEP) for seconds in (2.0, 0.6, 2.0, 2.5))
_LEAST_DROP = 0.3
_UNDER_WAY = 0.1  # of the drop
_DROP = Cue(0.5, 8.0, most=1.5)
_SPEED = Cue(0.35, 8.0, most=1.0)  # a second
_WIDE = Cue(1.0, 2.0, most=1.5)  # the box's width over its height, or over `_LOW_BOX` if the picture cuts it lower
_LOW_BOX = 0.5
_LOW, _IN_VIEW = Cue(0.55, -8.0, most=0.0), Cue(0.28, 20.0, most=0.0)  # its height; the latter where it is cut
_LYING = Cue(0.42, 10.0, most=1.5)
# Whoever sinks out of the picture, and isn't seen at rest for so many seconds, has more likely passed under the camera.
# But the detectors often lose someone who lands in the middle of it.
_SEEN_DOWN, _EDGE, _GONE = 0.5, 0.03, -4.0
_STAYS_DOWN = Cue(0.7, 6.0, most=0.0)  # of the drop


def falls(path: Path) -> Iterator[Action]:
    top, height = path.boxes[:, 1], path.boxes[:, 3] - path.boxes[:, 1]
    tallest = maximum_filter1d(height, 2 * _BEFORE + 1, origin=_BEFORE)
    ends = (np.arange(len(top)) + _LONGEST).clip(max=len(top) - 1)
    # Whoever walks towards a high camera sinks in the picture too, but doesn't shrink; who walks away, doesn't sink.
    drops = np.minimum(top[ends] - top, height - height[ends] + height * _UNDER_WAY) / tallest
    while drops[first := int(drops.argmax())] >= _LEAST_DROP:
        last, drop = int(ends[first]), float(drops[first])
        fallen = (top[first : last + 1] - top[first]) / (top[last] - top[first])
        start = first + int(np.flatnonzero(fallen <= _UNDER_WAY)[-1])
        end = first + int(np.flatnonzero(fallen >= 1 - _UNDER_WAY)[0])
        rows, after = np.arange(first, last), slice(end, end + _AFTERWARDS + 1)
        speed = (top[(rows + _FASTEST_OVER).clip(max=last)] - top[rows]).max() / (_FASTEST_OVER * STEP) / tallest[first]
        score = likelihood(
            _DROP(drop),
            _SPEED(speed),
            _landing(path, after, float(tallest[first])),
            _STAYS_DOWN((top[after].min() - top[first]) / (top[last] - top[first])),
        )
        yield path.action(LABEL, path.times[min(start, end)] - STEP, path.times[end] + STEP, score)
        drops[max(0, first - _LONGEST) : last + 1] = 0


def _landing(path: Path, rows: slice, tallest: float) -> float:
    """The log odds of a fall, from how the body lies afterwards."""
    width, height = np.median(path.boxes[rows, 2:] - path.boxes[rows, :2], axis=0) / tallest
    if path.times[-1] - path.times[rows.start] < _SEEN_DOWN:
        if path.seen[-1, 3] > 1 - _EDGE:
            return _GONE
        if path.shot[1] - path.times[-1] > _SEEN_DOWN and _EDGE < path.seen[-1].min() < path.seen[-1].max() < 1 - _EDGE:
            return 0.0
    is_cut = np.median(path.seen[rows, 3]) > 1 - _EDGE
    shape = _WIDE(width / max(height, _LOW_BOX * is_cut)) + _LOW(height) + _IN_VIEW(height) * is_cut
    return float(shape + _LYING(path.postures.lying[rows].mean()))
