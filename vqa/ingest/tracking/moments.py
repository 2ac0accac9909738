"""Decides which frames each detector gets: many where the picture moves, and none where it doesn't."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from vqa.ingest.tracking.detections import OPEN, QUICK, Detection, Finder
from vqa.ingest.tracking.flow import Flow, FlowMeter
from vqa.perception.frames import Frame

# Chosen on half of the Charades and motion videos.
_STILL = 0.03  # while no pixel of a thumbnail has changed by more, a detector would find the same
_STIR = 0.06  # of the picture: how far something may move before the quick detector looks between two scenes
_MOST_WAITING = 128  # frames in memory


@dataclass(eq=False)
class Moment:
    frame: Frame
    scene: int | None  # its number, if it is one
    flow: Flow  # from the moment before
    found: dict[int, list[Detection]] = field(default_factory=dict)  # by each detector that has a say here


class Moments:
    """Takes frames, and gives them back with their detections once there is a batch."""

    def __init__(self, quick: Finder, open_: Finder, detect_every: int) -> None:
        self._finders, self._detect_every = {QUICK: quick, OPEN: open_}, detect_every
        self._flow, self._scenes, self._stir, self._since_open = FlowMeter(), 0, np.inf, detect_every
        self._waiting: list[tuple[Moment, dict[int, bool]]] = []  # with each detector due, and whether it has to run
        self._thumbnails = dict.fromkeys(self._finders, np.full(1, np.inf, np.float32))
        self._latest: dict[int, list[Detection]] = {}

    def add(self, frame: Frame) -> Iterator[Moment]:
        moment = Moment(frame, self._scenes if frame.is_sample else None, self._flow(frame))
        self._scenes += frame.is_sample
        self._stir += np.inf if moment.flow.is_cut else moment.flow.stir
        self._since_open = self._detect_every if moment.flow.is_cut else self._since_open + frame.is_sample
        due = {}
        if frame.is_sample or self._stir > _STIR:
            due[QUICK], self._stir = self._has_changed(QUICK, frame), 0.0
        if frame.is_sample and self._since_open >= self._detect_every:
            due[OPEN], self._since_open = self._has_changed(OPEN, frame), 0
        self._waiting.append((moment, due))
        runs = sum(due.get(QUICK, False) for _, due in self._waiting)
        if runs >= self._finders[QUICK].batch or len(self._waiting) >= _MOST_WAITING:
            yield from self.flush()

    def flush(self) -> Iterator[Moment]:
        waiting, self._waiting = self._waiting, []
        for source, finder in self._finders.items():
            shown = [moment for moment, due in waiting if due.get(source) and not moment.frame.is_blank]
            found = dict(zip(shown, finder([moment.frame.image for moment in shown]), strict=True))
            for moment, due in waiting:
                if source in due:
                    self._latest[source] = found.get(moment, []) if due[source] else self._latest[source]
                    moment.found[source] = self._latest[source]
        yield from (moment for moment, _ in waiting)

    def _has_changed(self, source: int, frame: Frame) -> bool:
        if has_changed := bool(np.abs(frame.thumbnail - self._thumbnails[source]).max() > _STILL):
            self._thumbnails[source] = frame.thumbnail
        return has_changed
