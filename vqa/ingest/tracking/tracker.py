"""Joins detections into tracks by place, after the camera's motion, and by look, as in BoT-SORT (Aharon, 2022)."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from vqa.encoders.vectors import Vectors
from vqa.ingest.tracking.appearance import outfit, patch, same_outfit
from vqa.ingest.tracking.detections import OPEN, PERSON, QUICK, Detection
from vqa.ingest.tracking.moments import Moment
from vqa.ingest.tracking.tracks import Step, Track
from vqa.perception.boxes import centre, grown, inside, iou

# Chosen on half of the Charades videos, two fixed-camera clips and a street.
_STARTS_A_PERSON = {QUICK: 0.27, OPEN: np.inf}  # a fainter detection can only continue a track
_STARTS_A_THING = {QUICK: 0.22, OPEN: 0.0}
_PERSON_LOST = 2.1  # seconds
_OPEN_RUNS_MISSED = 2
_HIDDEN = 0.3  # of a box
_LEAST_AFFINITY = 0.25
_BUFFER = 0.3  # around both boxes, so that a quick mover still overlaps its track
_USUAL_OUTFIT, _OUTFIT_WEIGHT = 0.88, 2.5
_WHATEVER_ITS_LABEL = 0.6  # the overlap from which two detectors mean one thing
_OVERLAP_WEIGHT, _DISTANCE_WEIGHT, _FARTHEST_MOVE = 1.2, 0.4, 0.2


class Tracker:
    def __init__(self, detect_every: int) -> None:
        self.active: list[Track] = []
        self.shot = 0
        self._camera = np.array([1, 0, 0], np.float32)
        self._t, self._most_unseen = 0.0, _OPEN_RUNS_MISSED * detect_every

    def update(self, moment: Moment) -> list[Track]:
        """Returns the tracks that have ended."""
        ended, t = [], moment.frame.t
        if moment.flow.is_cut:
            ended, self.active, self.shot, self._camera = self.active, [], self.shot + 1, np.array([1, 0, 0], "f")
        self._predict(moment, t - self._t)
        for source, detections in moment.found.items():
            # The open detector only keeps hold of those whom the quick one has lost, as when they lie down.
            tracks = [track for track in self.active if track.is_person and track.seen < t]
            for track in self._match(moment, source, tracks, self._newly_seen(detections, t), people=True):
                track.walk(Step(t, track.box, self._camera), is_scene=moment.scene is not None)
            tracks = [track for track in self.active if not track.is_person]
            self._match(moment, source, tracks, [item for item in detections if item.label != PERSON], people=False)
        self._t = t
        if moment.scene is None:
            return ended
        people = np.array([track.box for track in self.active if track.is_person]).reshape(-1, 4)
        for track in self.active:
            if track.seen < t:
                track.carry(moment, may_be_hidden=bool((inside(track.box, people) > _HIDDEN).any()))
        lost = [
            track
            for track in self.active
            if (t - track.seen > _PERSON_LOST if track.is_person else track.scenes_unseen > self._most_unseen)
        ]
        self.active = [track for track in self.active if track not in lost]
        return ended + lost

    def _predict(self, moment: Moment, seconds: float) -> None:
        """Moves each box on, and measures each person's agitation. Whoever is hidden keeps their speed."""
        flow, image = moment.flow, moment.frame.image
        people = [track for track in self.active if track.is_person]
        camera = flow.camera([track.box for track in people])
        self._camera = self._camera * camera[0] + camera * np.array([0, 1, 1], np.float32)
        boxes = np.array([track.box for track in people]).reshape(-1, 4)
        for track in self.active:
            covers = (inside(track.box, boxes) > _HIDDEN).sum() - track.is_person
            if track.is_person:
                height = max(float(track.box[3] - track.box[1]), 1e-3)
                track.agitation = flow.agitation(track.box, image.width / image.height) / height / seconds
            if (
                track.is_person and ((covers and track.path[1:]) or track.scores[QUICK][-1] == 0)
            ) or track.scenes_unseen:
                track.box = track.box * camera[0] + np.tile(camera[1:] + track.speed * np.float32(seconds), 2)
            else:
                track.box = track.box + flow.shift(track.box)

    def _newly_seen(self, detections: list[Detection], t: float) -> list[Detection]:
        """The people among them, without those whom the other detector has just found."""
        known = np.array([track.box for track in self.active if track.is_person and track.seen == t]).reshape(-1, 4)
        return [item for item in detections if item.label == PERSON and not (inside(item.box, known) > _HIDDEN).any()]

    def _match(
        self, moment: Moment, source: int, tracks: list[Track], detections: list[Detection], *, people: bool
    ) -> list[Track]:
        """Extends and starts tracks, and returns them."""
        matched = {}
        if tracks and detections:
            affinity = _of_people(tracks, detections, moment) if people else _of_things(tracks, detections)
            pairs = zip(*linear_sum_assignment((affinity - _LEAST_AFFINITY).clip(0), maximize=True), strict=True)
            matched = {column: tracks[row] for row, column in pairs if affinity[row, column] > _LEAST_AFFINITY}
        for track in set(tracks) - set(matched.values()):
            track.scores[source].append(0.0)
        for column, found in enumerate(detections):
            if column not in matched and found.score >= (_STARTS_A_PERSON if people else _STARTS_A_THING)[source]:
                matched[column] = Track(people, self.shot, found.box, np.zeros((2, len(found.scores)), np.float32))
                self.active.append(matched[column])
            if column in matched:
                matched[column].extend(moment, source, found)
        return list(matched.values())


def _boxes(tracks: list[Track], detections: list[Detection]) -> tuple[Vectors, Vectors]:
    """(tracks, 1, 4) and (1, detections, 4)."""
    return np.array([track.box for track in tracks]).clip(0, 1)[:, None], np.array([d.box for d in detections])[None]


def _of_people(tracks: list[Track], detections: list[Detection], moment: Moment) -> Vectors:
    """(tracks, detections)"""
    own, found = _boxes(tracks, detections)
    place = (iou(own, found) + iou(grown(own, _BUFFER), grown(found, _BUFFER))) / 2
    outfits = np.array([outfit(patch(moment.frame.image, item.box)) for item in detections])
    look = same_outfit(np.array([track.outfit for track in tracks])[:, None], outfits[None])
    scores = np.array([item.score for item in detections])
    sureness = scores / scores.max()
    return np.asarray(
        (place + _OUTFIT_WEIGHT * (look - _USUAL_OUTFIT) * np.minimum(1, 4 * place)) * np.minimum(2 * sureness, 1)
    )


def _of_things(tracks: list[Track], detections: list[Detection]) -> Vectors:
    own, found = _boxes(tracks, detections)
    overlap, distance = iou(own, found), np.linalg.norm(centre(own) - centre(found), axis=-1)
    shares = np.array([item.scores / item.score for item in detections])  # (detections, labels)
    alike = np.array([shares[:, track.votes.argmax(axis=1)[track.votes.any(axis=1)]].max(axis=1) for track in tracks])
    near = _OVERLAP_WEIGHT * overlap + _DISTANCE_WEIGHT * (1 - distance / _FARTHEST_MOVE).clip(0)
    return np.asarray(np.maximum(alike.clip(max=1) ** 2 * near, (overlap > _WHATEVER_ITS_LABEL) * overlap / 2))
