"""What stills can't show: a phrase's fit counts for less where the tracks don't bear it out, or its opposite fits."""

from dataclasses import replace

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.language.lexicon import kinds
from vqa.language.matching import NOT_QUITE, senses_of
from vqa.language.syntax import Event, names_of
from vqa.perception.direction import CLEAR, direction, state_after
from vqa.reasoning.facts import Facts
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.hits import Hit
from vqa.reasoning.program.grounding.views import View
from vqa.reasoning.temporal import overlap

_TO_A_PERSON = {"kick", "punch", "push", "hug", "kiss", "fight", "hit"}
_BOTH_ENDS = {"take", "put"}  # one stretch of holding has both


def trust_in_stills(event: Event, facts: Facts) -> float:
    """1 for an event that ingest doesn't read from motion."""
    senses = senses_of(event)
    is_to_a_thing = any("person" not in kinds(name) for name in names_of(event.target))
    if not facts.follows_motion or (is_to_a_thing and senses & _TO_A_PERSON):
        return 1.0
    return min(weights.TRUST_IN_STILLS.get(sense, 1.0) for sense in senses)


def is_told_by_motion(event: Event, facts: Facts) -> bool:
    """Whether the tracks know better than any few frames: a fall, or a change of posture, of someone who was followed."""
    senses = senses_of(event)
    is_move = bool(senses & {"fall", "stand up"}) or (event.particle == "down" and bool(senses & {"sit", "lie"}))
    is_person = all("person" in kinds(name) for name in names_of(event.agent))
    return facts.follows_motion and bool(facts.visitors) and is_move and is_person and not event.obliques


def unless_borne_out(hit: Hit, event: Event, facts: Facts) -> Hit:
    trust = trust_in_stills(event, facts)
    own = facts.done_by({hit.fact.agent.entity}, hit.span) if hit.fact.agent and trust < 1 else []
    is_stored = any(
        f.kind == "action" and f.senses & senses_of(event) and overlap(hit.span, (f.start, f.end)) > 0 for f in own
    )
    if is_told_by_motion(event, facts):
        return replace(hit, score=hit.score * min(trust, weights.STILLS_OF_A_MOVE))
    return hit if is_stored else replace(hit, score=hit.score * trust)


def directed(hit: Hit, event: Event, phrase: str, view: View, scores: Vectors, facts: Facts) -> Hit:
    """Of two opposites at one moment, only the likelier counts as true. `scores` (T,) are the phrase's."""
    times = facts.times[view.scenes]
    rows = np.flatnonzero((times >= hit.start) & (times <= hit.end))
    if not (state := state_after(phrase)) or not len(rows):
        return hit
    curve = view.sentences([state])[:, 0]
    moments = rows if senses_of(event) & _BOTH_ENDS else rows[scores[rows].argmax()][None]
    own = max(direction(phrase, curve, row) for row in moments)
    if own > 0.5:
        return replace(hit, score=min(hit.score, max(own, weights.MOST_FOR_A_CHANGE * (own >= CLEAR))))
    return replace(hit, score=min(hit.score, own, NOT_QUITE), direction=own)
