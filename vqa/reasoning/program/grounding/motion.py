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

_TO_A_PERSON = {"kick", "punch", "push", "hug", "kiss", "fight", "shake"}
_POSTURES = {"sit", "lie", "stand"}
_GESTURES = {"point", "wave", "dance"}  # what a still of a blow or a handshake also looks like
_BOTH_ENDS = {"take", "put"}  # one stretch of holding has both


def is_told_by_motion(event: Event, facts: Facts) -> bool:
    """Whether the tracks know better than a few frames: a fall, or a change of posture, of someone followed."""
    senses = senses_of(event)
    is_move = bool(senses & {"fall", "stand up"}) or (event.particle == "down" and bool(senses & {"sit", "lie"}))
    is_person = all("person" in kinds(name) for name in names_of(event.agent))
    return facts.follows_motion and bool(facts.visitors) and is_move and is_person and not event.obliques


def unless_borne_out(hit: Hit, event: Event, facts: Facts) -> Hit:
    """Where the graph has the motion itself, that fact speaks for it."""
    if not facts.follows_motion or not hit.fact.agent:
        return hit
    if is_told_by_motion(event, facts):
        return replace(hit, score=hit.score * weights.STILLS_OF_A_MOVE)
    senses = senses_of(event)
    stored = [fact for fact in facts.done_by({hit.fact.agent.entity}, hit.span) if fact.kind == "action"]
    if senses & _POSTURES:
        mostly = (f for f in stored if 2 * overlap(hit.span, (f.start, f.end)) > hit.end - hit.start)
        held = {sense for fact in mostly for sense in fact.senses & _POSTURES}
        is_so = any(fact.senses & senses for fact in stored) or (senses == {"stand"} and not held)
    elif senses & _GESTURES:
        is_so = not any(fact.senses & _TO_A_PERSON for fact in stored)
    else:
        is_so = not senses & _TO_A_PERSON or any(
            kinds(n).isdisjoint({"person", "hand"}) for n in names_of(event.target)
        )
    return hit if is_so else replace(hit, score=hit.score * weights.NOT_BORNE_OUT)


def directed(hit: Hit, event: Event, phrase: str, view: View, scores: Vectors, facts: Facts) -> Hit:
    """Of two opposites at one moment, only the likelier counts as true. `scores` (T,) are the phrase's."""
    times = facts.times[view.scenes]
    rows = np.flatnonzero((times >= hit.start) & (times <= hit.end))
    if not (state := state_after(phrase)) or not len(rows):
        return hit
    curve = view.sentences([state])[:, 0]
    moments = rows if senses_of(event) & _BOTH_ENDS else rows[scores[rows].argmax()][None]
    own = max(direction(phrase, curve, int(row)) for row in moments)
    if own > 0.5:
        return replace(hit, score=min(hit.score, max(own, weights.MOST_FOR_A_CHANGE * (own >= CLEAR))))
    return replace(hit, score=min(hit.score, own, NOT_QUITE), direction=own)
