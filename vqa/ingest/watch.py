"""The one pass over a video's frames that runs the models. Only boxes and vectors are kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from vqa.encoders.detector import Detector
from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.vectors import Vectors
from vqa.ingest.boxes import area, upper_body
from vqa.ingest.decode import Frame
from vqa.ingest.objects import select
from vqa.ingest.tracks import Track, Tracker

_PEOPLE_WATCHED = 2  # per scene, the most prominent ones
_WEAKEST_TRACK = 0.25
_WEAKEST_PERSON = 0.12
# How far a thumbnail's mean pixel, in 0..1, may drift before the whole picture is encoded again.
# A person has an embedding of their own, so their moving about needn't renew the scene's.
_DRIFT = 0.004
_DRIFT_WITH_PEOPLE = 0.08
_CUT = 0.15  # the same measure, between neighbouring frames


@dataclass
class Footage:
    times: list[float] = field(default_factory=list)
    embeddings: list[Vectors] = field(default_factory=list)  # per scene, of the whole picture
    blank: list[bool] = field(default_factory=list)  # per scene: one flat colour
    tracks: list[Track] = field(default_factory=list)


class Watcher:
    def __init__(self, detector: Detector, encoder: ImageTextEncoder, labels: Sequence[str], detect_every: int) -> None:
        self._detector, self._encoder, self._labels, self._detect_every = (detector, encoder, labels, detect_every)
        self._footage = Footage()
        self._tracker = Tracker()
        self._encoded_thumbnail: Vectors = np.full(1, np.inf, np.float32)

    def watch(self, frames: Iterable[Frame]) -> Footage:
        """Frames wait for the next detector run, which gives the boxes in between.

        The detector also runs on the last frame, and on any that looks nothing like the one before.
        """
        waiting: list[Frame] = []
        previous = None
        for index, frame in enumerate(frames):
            waiting.append(frame)
            is_cut = previous is not None and np.abs(frame.thumbnail - previous.thumbnail).mean() > _CUT
            previous = frame
            if is_cut or index % self._detect_every == 0:
                self._process(waiting)
                waiting = []
        if waiting:
            self._process(waiting)
        self._close(self._tracker.active)
        return self._footage

    def _process(self, frames: list[Frame]) -> None:
        footage, image = self._footage, frames[-1].image
        first = len(footage.times)
        footage.times += [frame.t for frame in frames]
        footage.blank += [bool(frame.thumbnail.std(axis=(0, 1)).max() < 0.005) for frame in frames]
        detections = [] if footage.blank[-1] else select(self._detector(image), self._labels)
        self._close(self._tracker.update(len(footage.times) - 1, detections, image))
        for scene, frame in enumerate(frames, first):
            people = [track for track in self._tracker.active if track.is_person and scene in track.boxes]
            people.sort(key=lambda track: -track.strength * float(area(track.boxes[scene])) ** 0.5)
            people = people[:_PEOPLE_WATCHED]
            pictures = [upper_body(frame.image, track.boxes[scene]) for track in people]
            renew = np.abs(frame.thumbnail - self._encoded_thumbnail).mean() > (
                _DRIFT_WITH_PEOPLE if people else _DRIFT
            )
            if renew:
                pictures.append(frame.image)
                self._encoded_thumbnail = frame.thumbnail
            vectors = list(self._encoder.images(pictures)) if pictures else []
            footage.embeddings.append(vectors.pop() if renew else footage.embeddings[-1])
            for track, vector in zip(people, vectors, strict=True):
                track.doings[scene] = vector

    def _close(self, tracks: list[Track]) -> None:
        kept = [track for track in tracks if track.strength >= (_WEAKEST_PERSON if track.is_person else _WEAKEST_TRACK)]
        if kept:
            vectors = self._encoder.images([track.portrait for track in kept if track.portrait])
            for track, vector in zip(kept, vectors, strict=True):
                track.embedding, track.portrait = vector, None
        self._footage.tracks += kept
