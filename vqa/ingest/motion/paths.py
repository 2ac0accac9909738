"""A person's box through one visit, at even steps and without the camera's own motion."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.graph import Action
from vqa.graph.timeline import Span
from vqa.graph.visitors import SAME_VISIT
from vqa.ingest.tracking.detections import PERSON
from vqa.ingest.tracking.features import VideoFeatures
from vqa.ingest.tracking.identities import Identity
from vqa.ingest.tracking.tracks import Track, steadied
from vqa.language.labels import read_label
from vqa.perception.posture import Postures
from vqa.perception.scorer import PhraseScorer

STEP = 0.2  # seconds
_SLIMMEST = 2.0  # a body is at least so many widths tall, whatever of it the picture shows


@dataclass(frozen=True, eq=False)
class Path:
    who: Identity
    tracks: list[Track]
    shot: Span
    times: NDArray[np.float64]  # (T,)
    seen: Vectors  # (T, 4): in the picture
    boxes: Vectors  # (T, 4): steadied, in picture heights along both axes
    postures: Postures  # (T,) each

    @cached_property
    def size(self) -> Vectors:
        """(T,): the unit that speeds and distances are measured in, which is about the person's height."""
        width, height = (self.boxes[:, 2:] - self.boxes[:, :2]).T
        return np.asarray(np.maximum(height, _SLIMMEST * width))

    @cached_property
    def height(self) -> float:
        return float(np.median(self.boxes[:, 3] - self.boxes[:, 1]))

    @cached_property
    def across(self) -> Vectors:
        """(T,): the box's middle from left to right."""
        return np.asarray(self.boxes[:, ::2].mean(axis=1))

    def zooming(self, rows: slice) -> float:
        """How fast the camera zooms there, as the change in the logarithm of its scale in a second."""
        scale = np.log((self.seen[rows, 3] - self.seen[rows, 1]) / (self.boxes[rows, 3] - self.boxes[rows, 1]))
        return float(np.ptp(scale)) / (STEP * len(scale))

    def row(self, t: float) -> int:
        return int(np.clip(round((t - self.times[0]) / STEP), 0, len(self.times) - 1))

    def action(self, label: str, start: float, end: float, score: float, target: str | None = None) -> Action:
        start, end = (float(np.clip(round(t, 2), *self.shot)) for t in (start, end))
        score = round(float(score) * self.who.score, 3)
        return Action(label, read_label(label).verb, start, end, self.who.id, target, score)


def paths_of(who: Identity, features: VideoFeatures, scorer: PhraseScorer) -> Iterator[Path]:
    visits: list[list[Track]] = []
    for track in who.tracks if who.label == PERSON else ():
        last = visits[-1][-1] if visits else None
        if last and last.shot == track.shot and track.path[0].t - last.seen <= SAME_VISIT:
            visits[-1].append(track)
        else:
            visits.append([track])
    for tracks in visits:
        steps = sorted((step for track in tracks for step in track.path), key=lambda step: step.t)
        when = [step.t for step in steps]
        times = np.arange(when[0], max(track.seen for track in tracks) + STEP / 2, STEP)
        views = {features.times[n]: view for track in tracks for n, view in track.actor_features.items()}
        views = dict(sorted(views.items())) or {when[0]: who.embedding}
        yield Path(
            who,
            tracks,
            (features.cuts[tracks[0].shot], features.cuts[tracks[0].shot + 1]),
            times,
            _resampled(times, when, np.array([step.box for step in steps])),
            _resampled(times, when, np.array([steadied(step) for step in steps]) * ((features.shape, 1) * 2)),
            Postures(*_resampled(times, [*views], np.stack(Postures.of(np.stack([*views.values()]), scorer), 1)).T),
        )


def _resampled(times: NDArray[np.float64], known: list[float], rows: Vectors) -> Vectors:
    return np.stack([np.interp(times, known, column) for column in rows.T], axis=1, dtype=np.float32)
