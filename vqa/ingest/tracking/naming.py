"""Names each track by the detectors' and the image-text model's opinions, with the chance that the name is right."""

from collections.abc import Sequence

import numpy as np

from vqa.ingest.tracking.detections import OPEN, PERSON, QUICK
from vqa.ingest.tracking.tracks import Track
from vqa.perception.boxes import inside
from vqa.perception.scorer import Cue, PhraseScorer, likelihood

HAND = "hand"

# Chosen on the portraits of half of the Charades and web videos, and of two fixed-camera clips.
_PERSON_STRENGTH, _PERSON_LOOK = Cue(0.39, 22.0), Cue(1.2, 0.8, most=0.8)
_HAND_STRENGTH = Cue(0.29, 25.0)
_THING_STRENGTH, _THING_LOOK = Cue(0.3, 14.0, most=2.8), Cue(2.2, 1.0, most=1.8)
_AGREEMENT = 7.0  # the weight of the weaker detector's score
_QUICK_DOUBT = 0.06  # taken from the quick detector's score for a thing, as it gets small pictures
_GLIMPSED = 1.0  # log odds taken from what was detected no more than twice
_ONLY_A_HAND = 0.2  # standard scores; a portrait that suits "hand" this nearly as well as "person" is one
_NEARLY_ALL = 0.7
_FAR_SURER, _IN_COMPANY = 0.1, 1.2  # a faint person beside a clear one is often a reflection or a picture
_WITHIN, _MOSTLY, _AN_ECHO = 0.75, 0.7, 3.0  # a box that keeps within or around a surer person's is theirs too


def name_track(track: Track, others: list[Track], labels: Sequence[str], scorer: PhraseScorer) -> tuple[str, float]:
    """`others` are the people in view with it."""
    assert track.embedding is not None
    looks, strengths = scorer.things(track.embedding[None], labels)[0], track.strengths
    person = labels.index(PERSON)
    if track.is_person and _is_only_a_hand(track, scorer):
        label, odds = HAND, _HAND_STRENGTH(strengths[QUICK])
    elif track.is_person:
        label, odds = PERSON, _PERSON_STRENGTH(strengths[QUICK]) + _PERSON_LOOK(looks[person])
    else:
        detected = track.votes / np.maximum(track.votes.max(axis=1, keepdims=True), 1e-6) * strengths[:, None]
        best = np.maximum(detected[QUICK] - _QUICK_DOUBT, detected[OPEN])
        each = _THING_STRENGTH(best) + _THING_LOOK(looks) + _AGREEMENT * detected.min(axis=0)
        each[person] = -np.inf
        label, odds = labels[each.argmax()], each.max()
        odds -= _GLIMPSED * (not strengths[OPEN] and np.count_nonzero(track.scores[QUICK]) <= 2)
    odds -= _IN_COMPANY * (label == PERSON and any(_is_outshone(track, other) for other in others))
    odds -= _AN_ECHO * (track.is_person and any(_echoes(track, other) for other in others))
    return label, round(likelihood(odds), 3)


def _is_only_a_hand(track: Track, scorer: PhraseScorer) -> bool:
    """In nearly all its views, and not merely in one where a hand fills the picture."""
    assert track.embedding is not None
    person, hand = scorer.things(np.stack([track.embedding, *track.actor_features.values()]), (PERSON, HAND)).T
    return bool(np.quantile(person - hand, _NEARLY_ALL) < _ONLY_A_HAND)


def _is_outshone(track: Track, other: Track) -> bool:
    """Whether a far surer person is mostly there too."""
    is_there = len(track.boxes.keys() & other.boxes.keys()) >= _MOSTLY * len(track.boxes)
    return is_there and other.strengths[QUICK] > track.strengths[QUICK] + _FAR_SURER


def _echoes(track: Track, other: Track) -> bool:
    shared = sorted(track.boxes.keys() & other.boxes.keys())
    if len(shared) < _MOSTLY * len(track.boxes) or other.strengths[QUICK] <= track.strengths[QUICK]:
        return False
    own, theirs = (np.stack([one.boxes[scene] for scene in shared]) for one in (track, other))
    return bool((np.maximum(inside(own, theirs), inside(theirs, own)) > _WITHIN).mean() >= _MOSTLY)
