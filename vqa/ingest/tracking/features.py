"""Runs the detector, the tracker and the encoder on a video's frames. Only boxes and vectors are kept."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PIL import Image

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.vectors import Vectors
from vqa.ingest.tracking.detections import Detection, Finder
from vqa.ingest.tracking.tracks import Track, Tracker
from vqa.perception.boxes import area, upper_body
from vqa.perception.frames import Frame

# Chosen on the Charades videos.
_PEOPLE_WATCHED = 2  # per scene, the most prominent ones
_WEAKEST_TRACK = 0.25
_WEAKEST_PERSON = 0.12
# How far a thumbnail's mean pixel, in 0..1, may drift before the whole picture is encoded again.
# A person has an embedding of their own, so their moving about needn't renew the scene's.
_DRIFT = 0.004
_DRIFT_WITH_PEOPLE = 0.08
_CUT = 0.15  # the same measure, between neighbouring frames
_STILL = 0.03  # while no pixel of a thumbnail has changed by more, the detector would find the same
_MOST_WAITING = 128  # frames in memory


@dataclass
class VideoFeatures:
    times: list[float] = field(default_factory=list)
    embeddings: dict[int, Vectors] = field(default_factory=dict)  # of the whole picture, where it has changed
    blank: list[bool] = field(default_factory=list)  # per scene: one flat colour
    tracks: list[Track] = field(default_factory=list)


class FeatureExtractor:
    def __init__(self, finder: Finder, encoder: ImageTextEncoder, detect_every: int) -> None:
        self._finder, self._encoder, self._detect_every = finder, encoder, detect_every
        self._features = VideoFeatures()
        self._tracker = Tracker()
        self._stretch: list[Frame] = []
        self._waiting: list[list[Frame]] = []
        self._previous: Frame | None = None
        self._count = 0
        self._detections: list[Detection] = []
        self._detected_thumbnail = self._encoded_thumbnail = np.full(1, np.inf, np.float32)
        self._unencoded: list[tuple[Image.Image, Callable[[Vectors], object]]] = []  # each with where its vector goes

    def see(self, frame: Frame) -> None:
        """Gathers runs of frames that end in one for the detector, which gives the boxes in between.

        It also gets the last frame, and any that looks nothing like the one before.
        """
        self._stretch.append(frame)
        is_cut = self._previous is not None and np.abs(frame.thumbnail - self._previous.thumbnail).mean() > _CUT
        if is_cut or self._count % self._detect_every == 0:
            self._waiting.append(self._stretch)
            self._stretch = []
        self._previous, self._count = frame, self._count + 1
        if len(self._waiting) >= min(self._finder.batch, _MOST_WAITING // self._detect_every):
            self._process(self._waiting)
            self._waiting = []

    def finish(self) -> VideoFeatures:
        self._process([*self._waiting, self._stretch] if self._stretch else self._waiting)
        self._close(self._tracker.active)
        self._encode()
        return self._features

    def _process(self, stretches: list[list[Frame]]) -> None:
        changed = {}
        for index, (*_, frame) in enumerate(stretches):
            if np.abs(frame.thumbnail - self._detected_thumbnail).max() > _STILL:
                self._detected_thumbnail = frame.thumbnail
                changed[index] = frame
        shown = {index: frame.image for index, frame in changed.items() if not frame.is_blank}
        found = dict(zip(shown, self._finder(list(shown.values())), strict=True))
        for index, stretch in enumerate(stretches):
            self._detections = found.get(index, []) if index in changed else self._detections
            self._follow(stretch)
        self._encode()

    def _follow(self, frames: list[Frame]) -> None:
        features, first = self._features, len(self._features.times)
        features.times += [frame.t for frame in frames]
        features.blank += [frame.is_blank for frame in frames]
        self._close(self._tracker.update({n: f.image for n, f in enumerate(frames, first)}, self._detections))
        for scene, frame in enumerate(frames, first):
            people = [track for track in self._tracker.active if track.is_person and scene in track.boxes]
            people.sort(key=lambda track: -track.strength * float(area(track.boxes[scene])) ** 0.5)
            for track in people[:_PEOPLE_WATCHED]:
                self._unencoded.append(
                    (upper_body(frame.image, track.boxes[scene]), partial(track.actor_features.__setitem__, scene))
                )
            if np.abs(frame.thumbnail - self._encoded_thumbnail).mean() > (_DRIFT_WITH_PEOPLE if people else _DRIFT):
                self._unencoded.append((frame.image, partial(features.embeddings.__setitem__, scene)))
                self._encoded_thumbnail = frame.thumbnail

    def _close(self, tracks: list[Track]) -> None:
        for track in tracks:
            if track.portrait and track.strength >= (_WEAKEST_PERSON if track.is_person else _WEAKEST_TRACK):
                self._unencoded.append((track.portrait, partial(setattr, track, "embedding")))
                self._features.tracks.append(track)
            track.portrait = None

    def _encode(self) -> None:
        if self._unencoded:
            pictures, keepers = zip(*self._unencoded, strict=True)
            for keep, vector in zip(keepers, self._encoder.images(pictures), strict=True):
                keep(vector)
            self._unencoded = []
