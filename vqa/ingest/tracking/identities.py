"""Names each track by two models' opinions, and joins the tracks of one thing into an entity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vqa.encoders.vectors import Vectors, pack, unit
from vqa.graph import Entity
from vqa.ingest.tracking.detections import PERSON
from vqa.ingest.tracking.tracks import SAME_CLOTHES, Track
from vqa.perception.attributes import colour_of, kinds_of_person
from vqa.perception.boxes import iou
from vqa.perception.scorer import PhraseScorer, chance

# Chosen on the Charades videos and two fixed-camera clips.
_LEAST_SCORE = 0.4
_CLEAR = 0.55
_BRIEF_ABSENCE = 4.0  # seconds
_ONLY_A_HAND = 0.2  # standard scores; a portrait that suits "hand" this nearly as well as "person" is one
_SAME_LOOK = 0.85  # cosine similarity of two portraits
_CHILD_DISCOUNT = 0.8
_EVEN_HAND_STRENGTH = 0.13
_STRENGTH_UNIT = 0.04
_EVEN_PERSON_STRENGTH = 0.17
_PERSON_LOOK_WEIGHT = 0.8
_EVEN_PERSON_LOOK = 1.2
_TOP_DETECTION = 0.45
_EVEN_DETECTION = 0.28
_DETECTION_UNIT = 0.06
_LOOK_WEIGHT = 1.2
_TOP_LOOK = 4.0
_EVEN_LOOK = 2.2
_SAME_BOX_IOU = 0.4


@dataclass(eq=False)
class Identity:
    """The tracks of one thing."""

    label: str
    score: float
    embedding: Vectors
    boxes: dict[int, Vectors]
    actor_features: dict[int, Vectors]
    outfits: list[Vectors]
    id: str = ""


def identify(tracks: list[Track], times: list[float], labels: Sequence[str], scorer: PhraseScorer) -> list[Identity]:
    named = (_named(track, labels, scorer) for track in sorted(tracks, key=lambda track: min(track.boxes)))
    entities: list[Identity] = []
    for found in (item for item in named if item.score >= _LEAST_SCORE):
        earlier = [e for e in entities if e.label == found.label and _may_be_same(e, found, times)]
        if not earlier:
            found.id = f"{found.label.replace(' ', '-')}-{1 + sum(e.label == found.label for e in entities)}"
            entities.append(found)
            continue
        same = max(
            earlier, key=lambda entity: _place_overlap(entity, found) + float(entity.embedding @ found.embedding)
        )
        if same.label == PERSON and (last := max(same.boxes)) + 2 == min(found.boxes):
            same.boxes[last + 1] = (same.boxes[last] + found.boxes[last + 2]) / 2
        same.boxes |= found.boxes
        same.actor_features |= found.actor_features
        same.outfits += found.outfits
        if found.score > same.score:
            same.score, same.embedding = found.score, found.embedding
    return entities


def described(found: Identity, scorer: PhraseScorer) -> Entity:
    """A kind and a colour are stated only when they are clear."""
    entity = Entity(found.id, found.label, score=found.score, embedding=pack(found.embedding))
    if found.label == PERSON:
        shares = kinds_of_person(scorer, np.stack([found.embedding, *found.actor_features.values()]))
        shares["child"] = _CHILD_DISCOUNT * (shares["boy"] + shares["girl"] + shares["baby"])
        kind = max(shares, key=lambda name: shares[name])
        entity.kind = kind if shares[kind] >= _CLEAR else None
    colour, share = colour_of(scorer, found.embedding, found.label)
    entity.colour = colour if share >= _CLEAR and found.label != "hand" else None
    return entity


def _named(track: Track, labels: Sequence[str], scorer: PhraseScorer) -> Identity:
    """The detector proposes a few labels, and the image-text model weighs them on the portrait."""
    assert track.embedding is not None
    looks = scorer.things(track.embedding[None], labels)[0]
    person = labels.index(PERSON)
    detected = track.votes / track.votes.max() * track.strength
    is_hand = track.is_person and looks[labels.index("hand")] > looks[person] - _ONLY_A_HAND
    if is_hand:
        column, evidence = labels.index("hand"), (track.strength - _EVEN_HAND_STRENGTH) / _STRENGTH_UNIT
    elif track.is_person:
        column, evidence = (
            person,
            (track.strength - _EVEN_PERSON_STRENGTH) / _STRENGTH_UNIT
            + _PERSON_LOOK_WEIGHT * min(looks[person] - _EVEN_PERSON_LOOK, 1.0),
        )
    else:
        both = (np.minimum(detected, _TOP_DETECTION) - _EVEN_DETECTION) / _DETECTION_UNIT + _LOOK_WEIGHT * (
            np.minimum(looks, _TOP_LOOK) - _EVEN_LOOK
        )
        both[person] = -np.inf
        column = int(both.argmax())
        evidence = both[column]
    score = float(chance(np.asarray(evidence), even=0.0, steepness=1.0))
    return Identity(
        labels[column],
        round(score, 3),
        track.embedding,
        dict(track.boxes),
        {} if is_hand else dict(track.actor_features),
        [*track.outfits],
    )


def _may_be_same(entity: Identity, found: Identity, times: list[float]) -> bool:
    """Two things never seen together are taken for one, unless they are people who look different."""
    if shared := entity.boxes.keys() & found.boxes.keys():
        return all(iou(entity.boxes[scene], found.boxes[scene]) > _SAME_BOX_IOU for scene in shared)
    absence = times[min(found.boxes)] - times[max(entity.boxes)]
    if found.label != PERSON or absence <= _BRIEF_ABSENCE:
        return True
    return _clothes_likeness(entity, found) >= SAME_CLOTHES and float(entity.embedding @ found.embedding) >= _SAME_LOOK


def _clothes_likeness(entity: Identity, found: Identity) -> float:
    return float(unit(np.mean(entity.outfits, axis=0)) @ unit(np.mean(found.outfits, axis=0)))


def _place_overlap(entity: Identity, found: Identity) -> float:
    return float(iou(entity.boxes[max(entity.boxes)], found.boxes[min(found.boxes)]))
