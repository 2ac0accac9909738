"""One person or thing, for as long as it is followed without a break."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PIL import Image

from vqa.encoders.vectors import Vectors, unit
from vqa.ingest.tracking.appearance import likeness, outfit, patch
from vqa.ingest.tracking.detections import Detection
from vqa.ingest.tracking.moments import Moment
from vqa.perception.boxes import area, centre, crop, grown

# Chosen on half of the Charades videos, two fixed-camera clips and a street.
_UNCHANGED, _CHANGED, _UNRECOGNISABLE = 0.92, 0.8, 0.5  # the likeness of a box's pixels to what they were
_PORTRAIT_SIDE = 256
_PORTRAIT_MARGIN = 0.1
_FEWEST_BEST, _BEST_SHARE = 3, 0.25  # of a detector's scores, how many make up a track's strength
_SEEN_ONCE_PENALTY = 0.4
_NEW_SPEED, _NEW_OUTFIT = 0.5, 0.3  # weights in running means


class Step(NamedTuple):
    """A person at one detection."""

    t: float
    box: Vectors  # (4,)
    camera: Vectors  # (3,): the zoom and x, y offset from the shot's first picture to this one


@dataclass(eq=False)
class Track:
    is_person: bool
    shot: int
    box: Vectors  # (4,): where it is thought to be now
    votes: Vectors  # (detectors, labels): their scores, summed
    scores: tuple[list[float], list[float]] = field(default_factory=lambda: ([], []))  # by detector; 0 for a miss
    boxes: dict[int, Vectors] = field(default_factory=dict)  # by scene, in order
    seen: float = 0.0  # the time of its last detection, or at which its pixels were last as they were then
    scenes_unseen: int = 0
    pixels: Vectors | None = None  # at its last detection
    carried: dict[int, Vectors] = field(default_factory=dict)  # by scene: boxes that hold if it is found again
    portrait: Image.Image | None = None  # its clearest view, until that is encoded
    clarity: float = 0.0  # of that view
    embedding: Vectors | None = None
    # Of a person:
    path: list[Step] = field(default_factory=list)
    speed: Vectors = field(default_factory=lambda: np.zeros(2, np.float32))  # against the background, a second
    agitation: float = 0.0  # how fast their parts now move against each other, in body heights a second
    outfit: Vectors | None = None  # lately
    outfits: list[Vectors] = field(default_factory=list)  # in each scene
    actor_features: dict[int, Vectors] = field(default_factory=dict)  # the upper body by scene, encoded

    @property
    def strengths(self) -> Vectors:
        """(detectors,): each one's best scores. What is seen only once counts for less."""
        best = [sorted(own)[-max(_FEWEST_BEST, int(_BEST_SHARE * len(own))) :] for own in self.scores]
        return np.array([sum(own) / max(len(own), 1 + _SEEN_ONCE_PENALTY) for own in best], np.float32)

    def extend(self, moment: Moment, source: int, found: Detection) -> None:
        image = moment.frame.image
        if self.pixels is None or self.seen < moment.frame.t:  # two detectors draw differently, so the first decides
            self.box, self.pixels, self.seen, self.scenes_unseen = found.box, patch(image, found.box), moment.frame.t, 0
            self.boxes |= self.carried | ({} if moment.scene is None else {moment.scene: found.box})
            self.carried = {}
        # A person is clearest when they are large and whole.
        clarity = found.score * (float(area(found.box)) ** 0.25 if self.is_person else 1)
        if clarity > self.clarity:
            self.portrait, self.clarity = crop(image, grown(found.box, _PORTRAIT_MARGIN)), clarity
            self.portrait.thumbnail((_PORTRAIT_SIDE, _PORTRAIT_SIDE))
        self.scores[source].append(found.score)
        self.votes[source] += found.scores

    def walk(self, step: Step, *, is_scene: bool) -> None:
        """After `extend`, for a person."""
        assert self.pixels is not None
        now = outfit(self.pixels)
        self.outfit = now if self.outfit is None else unit(self.outfit + _NEW_OUTFIT * (now - self.outfit))
        self.outfits += [now.astype(np.float16)] * (is_scene or not self.outfits)
        for last in self.path[-1:]:
            moved = (centre(steadied(step)) - centre(steadied(last))) * step.camera[0] / (step.t - last.t)
            self.speed = self.speed + (moved - self.speed) * np.float32(_NEW_SPEED if self.path[1:] else 1)
        self.path.append(step)

    def carry(self, moment: Moment, *, may_be_hidden: bool) -> None:
        """No detector found it in this scene. It lasts for as long as its box's pixels do."""
        assert self.pixels is not None
        assert moment.scene is not None
        box = self.box.clip(0, 1)
        alike = likeness(self.pixels, patch(moment.frame.image, box)) if area(box) > area(self.box) / 2 else 0.0
        self.scenes_unseen += 1
        if alike >= _UNCHANGED:
            self.boxes |= self.carried | {moment.scene: box}
            self.carried, self.seen, self.scenes_unseen = {}, moment.frame.t, 0
        elif alike >= (_UNRECOGNISABLE if may_be_hidden else _CHANGED):
            self.carried[moment.scene] = box


def steadied(step: Step) -> Vectors:
    """(4,): its box as a camera that never moved would have seen it."""
    return np.asarray((step.box - np.tile(step.camera[1:], 2)) / step.camera[0])
