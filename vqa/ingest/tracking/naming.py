"""Names each track by the detectors' and the image-text model's opinions, with the chance that the name is right."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.ingest.tracking.detections import OPEN, PERSON, QUICK
from vqa.ingest.tracking.tracks import Track
from vqa.language.lexicon import NOUNS, kinds
from vqa.perception.boxes import inside
from vqa.perception.scorer import Cue, PhraseScorer, likelihood, log_odds

HAND = "hand"

_CREATURES = sorted({name for name in NOUNS.values() if "animal" in kinds(name)} - {"animal", "pet"} | {"teddy bear"})

# Chosen on the portraits of half of the Charades and web videos, and of two fixed-camera clips.
_PERSON_STRENGTH, _PERSON_LOOK = Cue(0.39, 22.0), Cue(1.2, 0.8, most=0.8)
_HAND_STRENGTH = Cue(0.29, 25.0)
_THING_STRENGTH, _THING_LOOK = Cue(0.3, 14.0, most=2.8), Cue(2.2, 1.0, most=1.8)
_AGREEMENT = 7.0  # the weight of the weaker detector's score
_QUICK_DOUBT = 0.06  # taken from the quick detector's score for a thing, as it gets small pictures
_GLIMPSED = 1.0  # log odds taken from what was detected no more than twice
# Those overrate a thing, so a second estimate caps them: from their log odds, and those of its name against all others.
_DETECTED, _UNRIVALLED = Cue(0.0, 0.25), Cue(-4.0, 0.5)
_UNNOTICED, _ONE_DETECTOR = 0.1, 1.2  # a score of the open detector, and the log odds taken for less
_CLEAR_SPECIES = 0.7
_ONLY_A_HAND = 0.2  # standard scores; a portrait that suits "hand" this nearly as well as "person" is one
_NEARLY_ALL = 0.7
_FAR_SURER, _IN_COMPANY = 0.1, 1.2  # a faint person beside a clear one is often a reflection or a picture
_WITHIN, _MOSTLY, _AN_ECHO = 0.75, 0.7, 3.0  # a box that keeps within or around a surer person's is theirs too


def name_track(track: Track, others: list[Track], labels: Sequence[str], scorer: PhraseScorer) -> tuple[str, float]:
    """`others` are the people in view with it."""
    assert track.embedding is not None
    strength = track.strengths[QUICK]
    if not track.is_person:
        label, odds = _name_thing(track, labels, scorer)
    elif _is_only_a_hand(track, scorer):
        label, odds = HAND, _HAND_STRENGTH(strength)
    else:
        look = scorer.things(track.embedding[None], [PERSON])[0, 0]
        label, odds = PERSON, _PERSON_STRENGTH(strength) + _PERSON_LOOK(look)
    odds -= _IN_COMPANY * (label == PERSON and any(_is_outshone(track, other) for other in others))
    odds -= _AN_ECHO * (track.is_person and any(_echoes(track, other) for other in others))
    return label, round(likelihood(odds), 3)


def _name_thing(track: Track, labels: Sequence[str], scorer: PhraseScorer) -> tuple[str, float]:
    """With its log odds."""
    assert track.embedding is not None
    strengths, portrait = track.strengths, track.embedding[None]
    detected = track.votes / np.maximum(track.votes.max(axis=1, keepdims=True), 1e-6) * strengths[:, None]
    best = np.maximum(detected[QUICK] - _QUICK_DOUBT, detected[OPEN])
    each = _THING_STRENGTH(best) + _THING_LOOK(scorer.things(portrait, labels)[0]) + _AGREEMENT * detected.min(axis=0)
    each[labels.index(PERSON)] = -np.inf
    label, is_lone = labels[each.argmax()], detected[OPEN, each.argmax()] < _UNNOTICED
    odds = each.max() - _GLIMPSED * (not strengths[OPEN] and np.count_nonzero(track.scores[QUICK]) <= 2)
    if label in _CREATURES:
        label = _species(label, portrait, scorer)
    rivals = [*dict.fromkeys(name for name in (label, *labels) if name not in (PERSON, HAND))]
    shares = zip(rivals, scorer.shares(portrait, rivals)[0], strict=True)
    share = sum(share for name, share in shares if label in kinds(name) or name in kinds(label) or name == label)
    return label, min(odds, _DETECTED(odds) + _UNRIVALLED(log_odds(share)) - _ONE_DETECTOR * is_lone)


def _species(label: str, portrait: Vectors, scorer: PhraseScorer) -> str:
    """The detectors know few animals, and take a panda for a teddy bear."""
    totals = defaultdict[str, float](float)
    for name, share in zip(_CREATURES, scorer.shares(portrait, _CREATURES)[0], strict=True):
        for kind in kinds(name).intersection(_CREATURES):
            totals[kind] += share
    best = max(totals, key=lambda name: totals[name])
    return best if totals[label] < _CLEAR_SPECIES <= totals[best] else label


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
