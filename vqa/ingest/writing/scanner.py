"""Reads the text in sampled frames, and skips what can't have changed."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from vqa.encoders.ocr import Ocr, Pixels
from vqa.encoders.vectors import Vectors
from vqa.graph.wording import plain
from vqa.perception.frames import Frame

# Chosen on the web and speech videos.
_IDLE_SIDE, _SIDE, _FULL_SIDE = 480, 640, 960  # pixels: while there is no text; usually; for small print
_SMALL_PRINT, _SMALL_LINES = 13, 4  # pixels high at the usual size; so many such lines
_CELL, _CHANGE = 4, 14  # a square of so many pixels has changed when its mean differs by so many grey levels
_LEAST_SCORE, _SURE = 0.7, 0.95
_ALERT = 6.0  # seconds after some text in which more is likely
_NARROWEST = 1.1  # width over height; what is narrower is one character, or a pattern taken for one
# In seconds of two cores: what may be spent on each second of video, and ahead of that; and what work costs.
_ALLOWANCE, _ADVANCE = 0.1, 3.0
_PER_PIXEL, _PER_LINE, _PER_SQUARE = 2e-7, 0.003, 0.0015


class Reading(NamedTuple):
    text: str
    score: float
    box: Vectors


Sample = tuple[float, list[Reading]]


class Scanner:
    def __init__(self, ocr: Ocr) -> None:
        self._ocr, self.samples = ocr, list[Sample]()
        self._known: list[Reading] = []
        self._grey: Pixels | None = None  # of the last frame that was read
        self._held: Frame | None = None
        self._spent_until, self._last_text = 0.0, -np.inf

    def see(self, frame: Frame) -> None:
        """While the known lines stay as they are, every other frame is held, and read only if the next has news."""
        grey = np.asarray(frame.image.convert("L"))
        changed = self._changed(grey)
        if not changed.any() and not self._held:
            self.samples.append((frame.t, self._known))
        elif self._spent_until > frame.t + _ADVANCE / _ALLOWANCE:
            return  # a scrolling page is read less often
        elif not self._held and self._grey is not None and self._expects_nothing(frame, changed):
            self._held = frame
        else:
            before, found = self._known, self._read(frame, changed)
            if held := self._held:
                is_news = {r.text for r in found} != {r.text for r in before}
                between = self._read(held, self._changed(np.asarray(held.image.convert("L")))) if is_news else before
                self.samples.append((held.t, between))
            self.samples.append((frame.t, found))
            self._known, self._grey, self._held = found, grey, None
            self._last_text = frame.t if any(reading.score > _SURE for reading in found) else self._last_text

    def _expects_nothing(self, frame: Frame, changed: np.typing.NDArray[np.bool_]) -> bool:
        if self._known:
            return not any(_touches(changed, reading.box) for reading in self._known)
        return frame.t > self._last_text + _ALERT

    def finish(self) -> list[Sample]:
        if held := self._held:
            self.samples.append((held.t, self._read(held, self._changed(np.asarray(held.image.convert("L"))))))
        return self.samples

    def _changed(self, grey: Pixels) -> np.typing.NDArray[np.bool_]:
        """(H / cell, W / cell): where it differs from the last frame that was read."""
        if self._grey is None or self._grey.shape != grey.shape:
            return np.ones((1, 1), bool)
        size = [max(1, side // _CELL) for side in grey.shape[::-1]]
        return np.asarray(cv2.resize(cv2.absdiff(grey, self._grey), size, interpolation=cv2.INTER_AREA) > _CHANGE)

    def _read(self, frame: Frame, changed: np.typing.NDArray[np.bool_]) -> list[Reading]:
        if np.ptp(np.asarray(frame.image)) < _CHANGE:
            return []
        lines = self._find(frame, _SIDE if self._known else _IDLE_SIDE)
        height = frame.image.height * min(1, _SIDE / max(frame.image.size))
        if sum((box[3] - box[1]) * height < _SMALL_PRINT for box, _ in lines) >= _SMALL_LINES:
            lines = self._find(frame, _FULL_SIDE)
        elif lines and not self._known and max(frame.image.size) > _IDLE_SIDE:
            lines = self._find(frame, _SIDE)
        found = []
        for box, pixels in lines:
            same = (known for known in self._known if np.abs(known.box - box).max() < (box[3] - box[1]) / 3)
            if not _touches(changed, box) and (known := next(same, None)):
                found.append(known)
                continue
            self._spend(frame, _PER_LINE + _PER_SQUARE * pixels.shape[1] / pixels.shape[0])
            text, score = self._ocr.read(pixels)
            if score >= _LEAST_SCORE and _is_writing(text := plain(text)):
                found.append(Reading(text, score, box))
        return found

    def _find(self, frame: Frame, side: int) -> list[tuple[Vectors, Pixels]]:
        (width, height), scale = frame.image.size, min(1, side / max(frame.image.size))
        self._spend(frame, _PER_PIXEL * width * height * scale**2)
        return [(box, px) for box, px in self._ocr.find(frame.image, side) if px.shape[1] >= _NARROWEST * px.shape[0]]

    def _spend(self, frame: Frame, seconds: float) -> None:
        self._spent_until = max(self._spent_until, frame.t) + seconds / _ALLOWANCE


def _touches(changed: np.typing.NDArray[np.bool_], box: Vectors) -> bool:
    x1, y1, x2, y2 = (box * np.tile(changed.shape[::-1], 2)).astype(int)
    return bool(changed[min(y1, changed.shape[0] - 1) : y2 + 1, min(x1, changed.shape[1] - 1) : x2 + 1].any())


def _is_writing(text: str) -> bool:
    """A row of window panes is read as one character, repeated."""
    marks = re.findall(r"\w", text)
    return len(set(marks)) > 1 or (len(marks) > 1 and marks[0].isdigit())
