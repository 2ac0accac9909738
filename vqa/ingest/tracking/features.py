"""Runs the detectors, the tracker and the encoder on a video's frames. Only boxes and vectors are kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PIL import Image

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.vectors import Vectors
from vqa.ingest.tracking.detections import QUICK
from vqa.ingest.tracking.moments import Moment, Moments
from vqa.ingest.tracking.pairs import Encounter, encounter
from vqa.ingest.tracking.tracker import Tracker
from vqa.ingest.tracking.tracks import Track
from vqa.perception.boxes import area, square_around, upper_body
from vqa.perception.frames import Frame

# Chosen on the Charades videos.
_PEOPLE_WATCHED = 2  # per scene, the most prominent ones
_WEAKEST_TRACK = (0.31, 0.25)  # by detector
# How far a thumbnail's mean pixel, in 0..1, may drift before the whole picture is encoded again.
# A person has an embedding of their own, so their moving about needn't renew the scene's.
_DRIFT = 0.004
_DRIFT_WITH_PEOPLE = 0.08


@dataclass
class VideoFeatures:
    times: list[float] = field(default_factory=list)
    embeddings: dict[int, Vectors] = field(default_factory=dict)  # of the whole picture, where it has changed
    blank: list[bool] = field(default_factory=list)  # per scene: one flat colour
    greyscale: list[int] = field(default_factory=list)  # the scenes that aren't blank and have no colour
    tracks: list[Track] = field(default_factory=list)
    encounters: list[Encounter] = field(default_factory=list)
    cuts: list[float] = field(default_factory=lambda: [0.0])  # when each shot begins, and the last one ends
    shape: float = 1.0  # the picture's width over its height


class FeatureExtractor:
    def __init__(self, moments: Moments, tracker: Tracker, encoder: ImageTextEncoder) -> None:
        self._moments, self._tracker, self._encoder = moments, tracker, encoder
        self._features = VideoFeatures()
        self._encoded_thumbnail = np.full(1, np.inf, np.float32)
        self._unencoded: list[tuple[Image.Image, Callable[[Vectors], object]]] = []  # each with where its vector goes

    def see(self, frame: Frame) -> None:
        self._follow(self._moments.add(frame))

    def finish(self, duration: float) -> VideoFeatures:
        self._follow(self._moments.flush())
        self._close(self._tracker.active)
        self._encode()
        self._features.cuts.append(duration)
        return self._features

    def _follow(self, moments: Iterable[Moment]) -> None:
        for moment in moments:
            self._close(self._tracker.update(moment))
            self._features.cuts += [moment.frame.t] * moment.flow.is_cut
            last = next(reversed(self._features.encounters), None)
            if pair := encounter(self._tracker.active, moment, last):
                self._features.encounters.append(pair)
                self._unencoded.append(
                    (square_around(moment.frame.image, pair.boxes), partial(setattr, pair, "embedding"))
                )
            if moment.scene is not None:
                self._add_scene(moment.scene, moment.frame)
        self._encode()

    def _add_scene(self, scene: int, frame: Frame) -> None:
        features = self._features
        features.times.append(frame.t)
        features.blank.append(frame.is_blank)
        features.greyscale += [scene] * (frame.is_greyscale and not frame.is_blank)
        features.shape = frame.image.width / frame.image.height
        people = [track for track in self._tracker.active if track.is_person and scene in track.boxes]
        people.sort(key=lambda track: -max(track.scores[QUICK][-3:]) * float(area(track.boxes[scene])) ** 0.5)
        for track in people[:_PEOPLE_WATCHED]:
            keep = partial(track.actor_features.__setitem__, scene)
            self._unencoded.append((upper_body(frame.image, track.boxes[scene]), keep))
        if np.abs(frame.thumbnail - self._encoded_thumbnail).mean() > (_DRIFT_WITH_PEOPLE if people else _DRIFT):
            self._unencoded.append((frame.image, partial(features.embeddings.__setitem__, scene)))
            self._encoded_thumbnail = frame.thumbnail

    def _close(self, tracks: list[Track]) -> None:
        for track in tracks:
            if track.portrait and track.boxes and (track.strengths >= _WEAKEST_TRACK).any():
                self._unencoded.append((track.portrait, partial(setattr, track, "embedding")))
                self._features.tracks.append(track)
            track.portrait = None

    def _encode(self) -> None:
        if self._unencoded:
            pictures, keepers = zip(*self._unencoded, strict=True)
            for keep, vector in zip(keepers, self._encoder.images(pictures), strict=True):
                keep(vector)
            self._unencoded = []
