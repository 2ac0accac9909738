"""Optical flow between neighbouring frames: how the camera moved, and how what is in a box did."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.perception.boxes import grown
from vqa.perception.frames import Frame

_SIDE = 192  # both of the grey picture that flow is computed on, whatever the frame's shape
_FIELD = 64  # cells a side
_GRID = 4  # cells between the points that the camera's motion is fitted to
_FEWEST_POINTS = 12
_TOLERANCE = 0.004  # of the picture, for a point to move with the camera
_CORE = -0.2  # a box's margin, which is mostly background
_BRISKEST = 0.995  # the quantile of the field that stands for its fastest part
_LIVELIEST = 0.9  # the same within a box
# A cut changes the thumbnail's mean pixel, in 0..1, and far more than the step before did.
_CUT_CHANGE, _ABRUPT = 0.05, 1.6
_CUT_MATCH = (0.05, 0.2), (0.5, 0.87)  # by that change: the correlation that the frames keep under once flow is undone


@dataclass(frozen=True)
class Flow:
    field: Vectors  # (H, W, 2): where each cell of the earlier frame went, in shares of the picture
    is_cut: bool = False

    @cached_property
    def stir(self) -> float:
        """How far the fastest thing moved against the rest."""
        return float(np.quantile(np.linalg.norm(self.field - np.median(self.field, axis=(0, 1)), axis=2), _BRISKEST))

    def shift(self, box: Vectors) -> Vectors:
        """(4,) to add to a box of the earlier frame."""
        return np.tile(np.median(self.field[_cells(grown(box, _CORE))], axis=(0, 1)), 2)

    def agitation(self, box: Vectors, shape: float) -> float:
        """How far a body's parts moved against each other, in picture heights. `shape` is width over height."""
        apart = (self.field[_cells(box)] - self.shift(box)[:2]) * (shape, 1)
        return float(np.quantile(np.linalg.norm(apart, axis=2), _LIVELIEST))

    def camera(self, movers: list[Vectors]) -> Vectors:
        """(3,): the zoom and the x, y offset that take a point of the background to its place in the later frame."""
        is_background = np.ones((_FIELD, _FIELD), bool)
        for box in movers:
            is_background[_cells(box)] = False
        rows, columns = np.nonzero(is_background[::_GRID, ::_GRID])
        before = ((np.stack([columns, rows], axis=1) * _GRID + 0.5) / _FIELD).astype(np.float32)
        if len(before) >= _FEWEST_POINTS and self.field.any():
            after = before + self.field[rows * _GRID, columns * _GRID]
            fitted, _ = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=_TOLERANCE)
            if fitted is not None:
                zoom = fitted[0, 0]  # any turn is dropped, around the picture's middle
                return np.array([zoom, *(fitted @ (0.5, 0.5, 1) - zoom / 2)], np.float32)
        return np.array([1, 0, 0], np.float32)


class FlowMeter:
    """Dense inverse search (Kroeger et al., 2016) from each frame to the next."""

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._search.setFinestScale(1)
        self._last: tuple[Frame, cv2.typing.MatLike] | None = None
        self._change = 0.0

    def __call__(self, frame: Frame) -> Flow:
        grey = cv2.resize(np.asarray(frame.image.convert("L")), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        (previous, before), self._last = self._last or (frame, grey), (frame, grey)
        usual, self._change = self._change, float(np.abs(frame.thumbnail - previous.thumbnail).mean())
        none = np.zeros((_FIELD, _FIELD, 2), np.float32)
        if np.array_equal(before, grey):
            return Flow(none)
        field = self._search.calc(before, grey, None)  # type: ignore[call-overload]
        if self._change > max(_CUT_CHANGE, _ABRUPT * usual):
            places = (np.stack(np.meshgrid(*[np.arange(_SIDE)] * 2), axis=2) + field).astype(np.float32)
            undone = cv2.remap(grey, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            if cv2.matchTemplate(undone, before, cv2.TM_CCOEFF_NORMED)[0, 0] < np.interp(self._change, *_CUT_MATCH):
                return Flow(none, is_cut=True)
        return Flow(np.asarray(cv2.resize(field, (_FIELD, _FIELD), interpolation=cv2.INTER_AREA) / _SIDE, np.float32))


def _cells(box: Vectors) -> tuple[slice, slice]:
    x1, y1, x2, y2 = (box * _FIELD).clip(0, _FIELD - 1).astype(int)
    return slice(y1, max(y1, y2) + 1), slice(x1, max(x1, x2) + 1)
