"""Cuts, by PySceneDetect's adaptive detector on the few frames a second that ingest decodes."""

from collections import deque

import cv2
import numpy as np
from PIL import Image

from vqa.encoders.ocr import Pixels
from vqa.perception.frames import Frame

# Chosen on the web and Charades videos.
_SIZE = (128, 72)
_RATIO, _LEAST_CHANGE = 2.2, 20.0  # of a frame's change to its neighbours'; of the change itself, in 0..255
_WINDOW = 2  # frames on either side
_REPEATS = 2  # a video with few frames a second shows each several times
_SAME_VIEW = 0.9  # the correlation from which only the light has changed
# Two frames with no more in common than this are cut apart, however busy their neighbours are.
_STARK_CHANGE, _STARK_COLOURS, _STARK_VIEW = 40.0, 0.62, 0.2  # in 0..255; a share of the histogram; a correlation
_BINS = 6  # for each channel
_STILL, _STILL_FOR = 6, 3  # grey levels by which no pixel changes; so many frames
_SHORTEST = 0.3  # seconds


class CutFinder:
    def __init__(self) -> None:
        from scenedetect import AdaptiveDetector

        self._detector = AdaptiveDetector(_RATIO, 2, _WINDOW, _LEAST_CHANGE)
        self._recent = deque[tuple[float, Pixels]](maxlen=_WINDOW + 2)  # each with its first time
        self._given, self._repeats, self._quiet, self._last = 0, 0, 0, 0.0
        self.cuts: list[float] = []
        self.jumps: list[float] = []  # where a picture that stood still changes, as a slide does

    def see(self, frame: Frame) -> None:
        pixels = np.ascontiguousarray(np.asarray(frame.image.resize(_SIZE, Image.Resampling.BOX))[..., ::-1])
        since, self._last = round((self._last + frame.t) / 2, 2), frame.t
        change = np.abs(pixels.astype(np.int16) - self._recent[-1][1]).max() if self._recent else 255
        self.jumps += [since] * bool(change > 4 * _STILL and self._quiet >= _STILL_FOR)
        self._quiet = self._quiet + 1 if change <= _STILL else 0
        self.cuts += [since] * bool(self._recent and _is_stark(self._recent[-1][1], pixels))
        self._repeats = self._repeats + 1 if change == 0 else 0
        if not 0 < self._repeats <= _REPEATS:
            # The detector needs neighbours on both sides, so the first frame stands in for those before it.
            for _ in range(1 if self._recent else _WINDOW + 1):
                self._give(since, pixels)

    def finish(self, duration: float) -> list[float]:
        for _ in range(_WINDOW):
            self._give(*self._recent[-1])
        return [t for t in sorted(set(self.cuts)) if _SHORTEST < t < duration - _SHORTEST]

    def _give(self, since: float, pixels: Pixels) -> None:
        from scenedetect import FrameTimecode

        self._recent.append((since, pixels))
        self._given += 1
        if self._detector.process_frame(FrameTimecode(self._given, 1.0), pixels):
            (_, before), (t, after) = self._recent[0], self._recent[1]
            if _correlation(before, after) <= _SAME_VIEW:
                self.cuts.append(t)


def _is_stark(before: Pixels, after: Pixels) -> bool:
    if cv2.absdiff(before, after).mean() < _STARK_CHANGE or _correlation(before, after) > _STARK_VIEW:
        return False
    counts = [cv2.calcHist([pixels], [0, 1, 2], None, [_BINS] * 3, [0, 256] * 3) for pixels in (before, after)]
    return bool(np.minimum(*counts).sum() <= _STARK_COLOURS * counts[0].sum())


def _correlation(before: Pixels, after: Pixels) -> float:
    """0 where one is blank."""
    a, b = (grey - grey.mean() for grey in (before.mean(axis=2), after.mean(axis=2)))
    return float((a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) + 1))
