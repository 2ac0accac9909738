"""The stretches in which one of the vocabulary's phrases stands out for a person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.graph import Action
from vqa.ingest.actions.actor import Actor, objects_of
from vqa.ingest.consistency import is_conspicuous
from vqa.ingest.witness import Query
from vqa.language.labels import read_label
from vqa.language.lexicon import OPPOSITES, gerund
from vqa.perception.activity import is_change, posture
from vqa.perception.direction import CLEAR, direction, state_after
from vqa.perception.episodes import episodes
from vqa.perception.scorer import Cue, likelihood
from vqa.perception.vlm import prompts

# Chosen on half of the Charades videos. All but the cues are standard scores.
_PEAK, _MEAN, _LEAD = Cue(3.55, 1.6, most=2.0), Cue(2.8, 0.6, most=0.6), Cue(-0.2, 1.5, most=0.3)
_CONFIRMED, _CONFIRMED_BRIEFLY = Cue(1.0, 0.6, most=1.3), Cue(0.0, 0.6, most=1.0)
_BRIEF = {"drink", "eat", "sneeze"}  # the VLM is slow to agree to these
_LEAST = 2.9
_ENOUGH = 2.2  # for an action to go on
_CHANGE_DOUBT = 0.4  # a still can't show a change, so stating one takes this much more
_TARGET_UNSEEN = 0.6  # taken from a phrase whose large object is nowhere in view
_TARGET_AT_HAND = 0.35
_BARE = 0.3  # taken from a phrase without a thing, which suits more pictures
_ON_A_WALK, _NOT_ON_A_WALK = 0.75, -1.5  # for phrases such as "walking through a doorway"
_SAME_FRAME = 0.35  # how far under its peak a phrase may be in a frame that is looked at anyway
_A_CHANGE = 2.5  # seconds either side of its peak
_WORTH_A_LOOK = 0.25


@dataclass(frozen=True)
class Candidate:
    action: Action
    query: Query  # to which the answer should be yes
    cue: Cue


def phrases(actor: Actor, labels: Sequence[str], walks: list[Action]) -> Iterator[Candidate]:
    """Likeliest first. Where they can, several share the frame that the VLM is asked about."""
    seen, is_far = _scores(actor, labels, walks)
    found, best = [], seen.max(axis=1)
    for column in np.flatnonzero(seen.max(axis=0) >= _LEAST).tolist():
        curve = seen[:, column]
        for episode in takewhile(lambda e: e.peak >= _LEAST, episodes(curve, actor.scenes, actor.spans, _ENOUGH)):
            row = episode.rows.start + int(curve[episode.rows].argmax())
            cues = _PEAK(episode.peak), _MEAN(curve[episode.rows].mean()), _LEAD(curve[row] - best[row])
            found.append((likelihood(*cues), column, row, episode))
    looked_at: list[int] = []
    for score, column, peak, episode in sorted(found, key=lambda item: -item[0]):
        phrase, t, (start, end) = labels[column], actor.times[peak], episode.span
        if score < _WORTH_A_LOOK or not (label := _directed(actor, phrase, peak)):
            continue
        within = (row for row in looked_at if episode.rows.start <= row < episode.rows.stop)
        row = next((row for row in within if seen[row, column] > episode.peak - _SAME_FRAME), peak)
        looked_at.append(row)
        span = (max(start, t - _A_CHANGE), min(end, t + _A_CHANGE)) if is_change(phrase) else (start, end)
        yield Candidate(
            actor.action(label, span, score),
            actor.query(prompts.yes_or_no(f"Is the person {phrase}?"), row, from_afar=is_far[row, column]),
            _CONFIRMED_BRIEFLY if read_label(label).senses & _BRIEF else _CONFIRMED,
        )


def _scores(actor: Actor, labels: Sequence[str], walks: list[Action]) -> tuple[Vectors, NDArray[np.bool_]]:
    """(T, labels) twice: the standard scores, and where they come from the whole picture, as what is watched may."""
    seen = actor.activity(labels) + posture(actor.boxes, labels, actor.who.label)
    gazes = [column for column, label in enumerate(labels) if "watch" in read_label(label).senses]
    from_afar = actor.scorer.sentences(actor.pictures, [f"a person {labels[column]}" for column in gazes])
    is_far = np.zeros(seen.shape, bool)
    is_far[:, gazes], seen[:, gazes] = from_afar > seen[:, gazes], np.maximum(seen[:, gazes], from_afar)
    on_a_walk = np.full(len(seen), _NOT_ON_A_WALK)
    for walk in walks:
        on_a_walk[slice(*np.searchsorted(actor.times, (walk.start - 0.5, walk.end + 0.5)))] = _ON_A_WALK
    for column in np.flatnonzero(seen.max(axis=0) >= _LEAST - _TARGET_AT_HAND - _ON_A_WALK).tolist():
        label, things = labels[column], actor.candidates(labels[column])
        is_unseen = not things and any(map(is_conspicuous, objects_of(label)))
        doubt = _CHANGE_DOUBT * is_change(label) + _BARE * (not objects_of(label)) + _TARGET_UNSEEN * is_unseen
        seen[:, column] += _TARGET_AT_HAND * actor.at_hand(things) - doubt
        seen[:, column] += on_a_walk * ("walk" in read_label(label).senses)
    return seen, is_far


def _directed(actor: Actor, label: str, row: int) -> str | None:
    """The label; or with its opposite, where it can't be told which it is; or none, where it is the opposite."""
    if not (state := state_after(label)):
        return label
    own = direction(label, actor.scorer.sentences(actor.views, [state])[:, 0], row)
    if max(own, 1 - own) >= CLEAR:
        return label if own >= CLEAR else None
    verbs = sorted((sense := min(read_label(label).senses), OPPOSITES[sense]), key=[*OPPOSITES].index)
    said = [" ".join((gerund(verb.split()[0]), *verb.split()[1:])) for verb in verbs]
    return f"{said[0]} or {said[1]} {label.removeprefix(said[verbs.index(sense)]).strip()}"
