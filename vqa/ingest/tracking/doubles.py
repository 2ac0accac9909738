"""Gives one name to the tracks of a thing that the detectors have taken for several."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from vqa.ingest.tracking.tracks import Track
from vqa.language.lexicon import kinds
from vqa.language.matching import LIKELY
from vqa.perception.boxes import iou

# Chosen on half of the Charades and web videos, and two fixed-camera clips.
_SAME_SPOT, _SAME_SPOT_IF_AKIN = 0.6, 0.4  # overlaps
_AKIN = {"animal", "vehicle", "seat", "table", "gadget", "container"}
_BETWEEN, _HIDDEN_FOR = 2, 30  # scenes by which two tracks may miss each other; the same for furniture

Name = tuple[str, float]  # a label, and its chance


def with_one_name(names: dict[Track, Name]) -> dict[Track, Name]:
    """A track takes the name of a surer one on the same spot. A faint one where furniture stands is part of it."""
    settled, in_view = dict[Track, Name](), defaultdict[int, list[Track]](list)

    def surer(track: Track, label: str, margin: int) -> Iterator[Name]:
        around = range(min(track.boxes) - margin, max(track.boxes) + margin + 1)
        near = dict.fromkeys(other for scene in around for other in in_view[scene] if other.shot == track.shot)
        return (settled[other] for other in near if _coincide(track, other, label, settled[other][0]))

    for track, (label, score) in sorted(names.items(), key=lambda item: -item[1][1]):
        if score >= LIKELY:
            settled[track] = next(surer(track, label, _BETWEEN), (label, score))[0], score
        else:
            standing = ((name, LIKELY) for name, _ in surer(track, label, _HIDDEN_FOR) if "furniture" in kinds(name))
            settled[track] = next(standing, (label, score))
        for scene in track.boxes if score >= LIKELY else ():
            in_view[scene].append(track)
    return settled


def _coincide(track: Track, other: Track, label: str, rival: str) -> bool:
    pairs = [(box, other.boxes[scene]) for scene, box in track.boxes.items() if scene in other.boxes]
    if not pairs:
        own, theirs = (min, max) if min(track.boxes) > max(other.boxes) else (max, min)
        pairs = [(track.boxes[own(track.boxes)], other.boxes[theirs(other.boxes)])]
    least = _SAME_SPOT_IF_AKIN if kinds(label) & kinds(rival) & _AKIN else _SAME_SPOT
    return bool(np.median(iou(*np.stack(pairs, axis=1))) > least)
