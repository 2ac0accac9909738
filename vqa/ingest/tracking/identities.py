"""Joins the tracks of one person or thing into an entity."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from vqa.encoders.vectors import Vectors, pack
from vqa.graph import Entity
from vqa.ingest.tracking.detections import PERSON
from vqa.ingest.tracking.doubles import with_one_name
from vqa.ingest.tracking.looks import Look, same_person
from vqa.ingest.tracking.naming import HAND, name_track
from vqa.ingest.tracking.tracks import Track
from vqa.language.lexicon import kinds
from vqa.perception.attributes import colour_of, kinds_of_person
from vqa.perception.boxes import grown, inside, iou
from vqa.perception.scorer import PhraseScorer

# Chosen on half of the Charades and web videos, and two fixed-camera clips.
_LEAST_SCORE = 0.5
_FAINTEST_SEQUEL = 0.1  # a doubtful track can still continue an entity
_CLEAR = 0.55
_CHILD_DISCOUNT = 0.8
_SAME_BOX_IOU, _PART = 0.4, 0.7
_BRIEF_ABSENCE = 3.0  # seconds; whoever turns up again so soon in the same spot was only lost
_SAME_SPOT = 2.5  # the log odds that this adds
_FACELESS = 2.7  # and this, for a close-up without a head, which is rarely of someone new
_HIDDEN = 0.3  # of a box
_SKIN = 0.08  # a margin around a person
_NEAR = 0.3  # a margin around that spot
_SAME_PASSER = 0.8  # the cosine similarity of two portraits of one vehicle or animal
_STANDING = {"furniture", "appliance", "fixture"}
_REMEMBERED, _COMPARED = 100, 8  # the latest entities of a label, and the latest tracks of each
_BRIDGED = 2  # scenes


@dataclass(eq=False)
class Identity:
    """The tracks of one thing, in time order."""

    id: str
    label: str
    score: float
    embedding: Vectors  # of its surest track
    wearer: Identity | None
    tracks: list[Track] = field(default_factory=list)
    boxes: dict[int, Vectors] = field(default_factory=dict)
    actor_features: dict[int, Vectors] = field(default_factory=dict)

    def add(self, track: Track, score: float) -> None:
        assert track.embedding is not None
        last, first = max(self.boxes, default=0), min(track.boxes)
        if self.label == PERSON and self.tracks and first - last <= 1 + _BRIDGED and _is_sequel(self.tracks[-1], track):
            for scene in range(last + 1, first):
                share = np.float32((scene - last) / (first - last))
                self.boxes[scene] = self.boxes[last] + share * (track.boxes[first] - self.boxes[last])
        self.tracks.append(track)
        self.boxes |= {scene: box for scene, box in track.boxes.items() if scene not in self.boxes}
        self.actor_features |= track.actor_features if self.label == PERSON else {}
        if score > self.score:
            self.score, self.embedding = score, track.embedding


def identify(tracks: list[Track], labels: Sequence[str], scorer: PhraseScorer) -> list[Identity]:
    """In order of first appearance, which their ids count."""
    looks = {track: Look.of(track, scorer) for track in tracks if track.is_person}
    in_view, entities = defaultdict[int, list[Track]](list), defaultdict[str, list[Identity]](list)
    for track in looks:
        for scene in track.boxes:
            in_view[scene].append(track)
    names = {t: name_track(t, [*{other for n in t.boxes for other in in_view[n]}], labels, scorer) for t in tracks}
    names |= with_one_name({track: name for track, name in names.items() if not track.is_person})
    people = defaultdict[int, dict[Identity, Vectors]](dict)  # by scene, with their boxes
    for track in _in_turn(tracks, entities[PERSON], looks):
        label, score = names[track]
        wearer = _wearer(track, people) if "clothes" in kinds(label) else None
        same = _match(track, wearer, entities[label], looks)
        if same and (score >= _LEAST_SCORE or (score >= _FAINTEST_SEQUEL and _is_sequel(same.tracks[-1], track))):
            entities[label].remove(same)
        elif score >= _LEAST_SCORE and track.embedding is not None:
            name = f"{label.replace(' ', '-')}-{len(entities[label]) + 1}"
            same = Identity(name, label, score, track.embedding, wearer)
        else:
            continue
        same.add(track, score)
        entities[label].append(same)
        for scene, box in track.boxes.items() if label == PERSON else ():
            people[scene][same] = box
    found = [entity for own in entities.values() for entity in own]
    for entity in (entity for entity in found if kinds(entity.label) & _STANDING):
        _keep_while_hidden(entity, people)
    return sorted(found, key=lambda one: (min(one.boxes), one.label, int(one.id.rpartition("-")[2])))


def _in_turn(tracks: list[Track], known: list[Identity], looks: dict[Track, Look]) -> Iterator[Track]:
    """People in time order, then things. Of those who appear together, the best match for one `known` goes first."""

    def start(track: Track) -> tuple[int, float]:
        return min(track.boxes), track.path[0].t if track.path else 0.0

    def likeness(track: Track) -> float:
        return max((_person_odds(entity, track, looks) for entity in known[-_REMEMBERED:]), default=0.0)

    for _, together in groupby(sorted(looks, key=start), start):
        yield from sorted(together, key=likeness, reverse=True)
    yield from sorted((track for track in tracks if not track.is_person), key=start)


def _wearer(track: Track, people: dict[int, dict[Identity, Vectors]]) -> Identity | None:
    """Whoever it is mostly on. Shoes stick out of a person's box."""
    pairs = ((one, box, own) for scene, box in track.boxes.items() for one, own in people[scene].items())
    on = Counter(one for one, box, own in pairs if inside(box, grown(own, _SKIN)) > _PART)
    return next((one for one, scenes in on.most_common(1) if 2 * scenes >= len(track.boxes)), None)


def _match(track: Track, wearer: Identity | None, known: list[Identity], looks: dict[Track, Look]) -> Identity | None:
    """The likeliest of those `known` by its label, which are in order of their last being seen."""
    free = [e for e in known[-_REMEMBERED:] if e.wearer is wearer or None in (e.wearer, wearer)]
    free = [e for e in free if not _are_seen_apart(e, track)]
    odds = [_person_odds(e, track, looks) if e.label == PERSON else _thing_odds(e, track) for e in free]
    return free[int(np.argmax(odds))] if odds and max(odds) >= 0 else None


def _keep_while_hidden(entity: Identity, people: dict[int, dict[Identity, Vectors]]) -> None:
    """Furniture that is in the same place before and after someone stood in front of it was there all along."""
    for last, first in pairwise(sorted(entity.boxes)):
        box = entity.boxes[last]
        if first > last + 1 and iou(box, entity.boxes[first]) > _SAME_BOX_IOU:
            for scene in range(last + 1, first):
                if any(inside(box, own) > _HIDDEN for own in people[scene].values()):
                    entity.boxes[scene] = box


def described(found: Identity, scorer: PhraseScorer) -> Entity:
    """A kind and a colour are stated only when they are clear."""
    entity = Entity(found.id, found.label, score=found.score, embedding=pack(found.embedding))
    if found.label == PERSON:
        shares = kinds_of_person(scorer, np.stack([found.embedding, *found.actor_features.values()]))
        shares["child"] = _CHILD_DISCOUNT * (shares["boy"] + shares["girl"] + shares["baby"])
        kind = max(shares, key=lambda name: shares[name])
        entity.kind = kind if shares[kind] >= _CLEAR else None
    colour, share = colour_of(scorer, found.embedding, found.label)
    entity.colour = colour if share >= _CLEAR and found.label != HAND else None
    return entity


def _are_seen_apart(entity: Identity, track: Track) -> bool:
    """A second box on a thing is the same thing, but two people can overlap."""
    if not (shared := [scene for scene in track.boxes if scene in entity.boxes]):
        return False
    own, other = (np.stack([boxes[scene] for scene in shared]) for boxes in (entity.boxes, track.boxes))
    is_part = np.maximum(inside(own, other), inside(other, own)) > _PART
    if entity.label == PERSON:
        return len(shared) > _BRIDGED or not is_part.all() or track.path[0].t < entity.tracks[-1].path[-1].t
    return bool((is_part | (iou(own, other) > _SAME_BOX_IOU)).mean() < 0.5)


def _is_sequel(earlier: Track, later: Track) -> bool:
    """Whether it begins just where and when the other was lost."""
    if earlier.path and later.path:
        gap, last, first = later.path[0].t - earlier.path[-1].t, earlier.path[-1].box, later.path[0].box
    else:
        gap, last, first = 0.0, earlier.boxes[max(earlier.boxes)], later.boxes[min(later.boxes)]
    overlap = float(iou(grown(last, _NEAR), grown(first, _NEAR)) if later.is_person else iou(last, first) - _NEAR)
    return earlier.shot == later.shot and gap <= _BRIEF_ABSENCE and overlap > 0.1


def _person_odds(entity: Identity, track: Track, looks: dict[Track, Look]) -> float:
    alike = max(
        same_person(looks[earlier], looks[track], across_a_cut=earlier.shot != track.shot)
        for earlier in entity.tracks[-_COMPARED:]
    )
    last = entity.tracks[-1]
    is_faceless = last.shot != track.shot and (looks[last].is_faceless or looks[track].is_faceless)
    return alike + _SAME_SPOT * _is_sequel(last, track) + _FACELESS * is_faceless


def _thing_odds(entity: Identity, track: Track) -> float:
    """Two things never seen together are taken for one, unless they come and go by themselves and look different."""
    assert track.embedding is not None
    alike = float(entity.embedding @ track.embedding) + _is_sequel(entity.tracks[-1], track)
    return alike - _SAME_PASSER * (
        entity.tracks[-1].shot == track.shot and bool(kinds(entity.label) & {"vehicle", "animal"})
    )
