"""Scores a hit against a limit in time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from heapq import nsmallest

from vqa.graph.timeline import Span, merged
from vqa.language.lexicon import STATES
from vqa.language.matching import senses_of
from vqa.language.rewrite.pronouns import SAME_AGENT
from vqa.language.syntax import Clock, Event, Relative, events
from vqa.reasoning.facts import Facts
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.hits import Hit, ranked
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.temporal import ELSEWHEN, ENCLOSES, coincides, order_fit, overlap, side

_AT_ONCE = 5.0  # seconds within which something is "right after"
_DAY = 86400
_MOST_TRIED = 12
_POSTURES = {"sit", "lie", "stand up", "kneel"}
_EDGE = 1.0  # seconds that make "the start" and "the end"


def _relative(hit: Hit, limit: Relative, anchor: Span, *, lasting: bool) -> Hit:
    """`lasting` says that the question is about a state, which counts wherever any part of it lies."""
    relation = limit.relation
    if relation == "while":
        return within(hit, anchor)
    span = hit.span
    first, second = (span, anchor) if relation == "before" else (anchor, span)
    fit, pause = order_fit(span, relation, anchor, lasting=lasting), abs(second[0] - first[1])
    if lasting:
        if overlap(span, asked := side(relation, anchor)) > 0:
            pause *= overlap(span, anchor) <= 0
            hit = replace(hit, start=max(hit.start, asked[0]), end=min(hit.end, asked[1]))
    elif fit == ENCLOSES:
        pause = second[0] - first[0]
        if relation == "before" and pause <= _AT_ONCE:
            fit = 1.0  # it had just begun
    if limit.immediately and pause > _AT_ONCE:
        fit *= weights.NOT_AT_ONCE
    return replace(hit, score=hit.score * fit, aptness=hit.aptness / (1 + pause / _AT_ONCE))


def within(hit: Hit, window: Span) -> Hit:
    """The part of the hit inside `window`. A moment on the border belongs to what starts there."""
    span = hit.span
    shared = overlap(span, window)
    instant = window[0] == window[1] or hit.start == hit.end
    if not coincides(span, window):
        return replace(hit, score=hit.score * ELSEWHEN * (1 + 2 / (1 - shared)), aptness=0.0)
    just_ended = instant and hit.start < hit.end == window[0]
    union = max(hit.end, window[1]) - min(hit.start, window[0])
    aptness = 1.0 if math.isinf(union) else (shared + 1) / (union + 1)
    return replace(
        hit,
        start=max(hit.start, window[0]),
        end=min(hit.end, window[1]),
        score=hit.score * (weights.JUST_ENDED if just_ended else 1.0),
        aptness=hit.aptness * aptness,
    )


def by_clock(event: Event, hits: list[Hit], clock: Clock, facts: Facts) -> list[Hit]:
    named = [t for t in (clock.start, clock.end) if 0 < t < math.inf] if clock.scale == "seconds" else []
    if (
        named
        and facts.graph.video.recorded_at
        and all(max(weights.FIRST_CLEAR_HOUR * 60, facts.end) <= t < 24 * 60 for t in named)
    ):
        # "22:00" lies past this video's end, so it is a time of day.
        clock = Clock(
            clock.start / 60 or weights.DAY_ENDS, clock.end / 60 if clock.end < math.inf else weights.DAY_ENDS, "day"
        )
    spans = windows(clock, facts, loosely=event.verb != "be" and not event.ongoing)
    if clock.scale == "seconds" and overlap(spans[0], (facts.start, facts.end)) < 0:
        raise Unanswerable(f"that time lies outside {facts.start:g} to {facts.end:g} s")
    return [ranked(within(hit, span) for span in spans)[0] for hit in hits]


def by_anchors(event: Event, hits: list[Hit], limit: Relative, anchors: list[Hit]) -> list[Hit]:
    """Each hit, scored against whichever occurrence of the anchor suits it best."""
    named = next(iter(events(limit.anchor)), Event("do"))
    lasting = (event.ongoing and event.verb != "do") or not senses_of(event).isdisjoint(STATES)
    can_be_its_own_anchor = limit.relation == "while" and event.verb != "do"
    spans = [_onset(anchor, limit.relation) if _is_onset(named, limit.relation) else anchor.span for anchor in anchors]
    occurrences = sorted(zip(anchors, spans, strict=True), key=lambda pair: pair[1])

    def tries(hit: Hit) -> Iterator[Hit]:
        for anchor, span in _worth_trying(hit, occurrences):
            if hit.fact is not anchor.fact or can_be_its_own_anchor:
                timed = _relative(hit, limit, span, lasting=lasting)
                wrong_agent = named.agent == SAME_AGENT and hit.fact.agent != anchor.fact.agent
                score = timed.score * anchor.score * (weights.WRONG_AGENT if wrong_agent else 1)
                yield replace(timed, score=score, support=(*hit.support, anchor.fact))

    return [best for hit in hits for best in ranked(tries(hit))[:1]]


def _worth_trying(hit: Hit, occurrences: list[tuple[Hit, Span]]) -> list[tuple[Hit, Span]]:
    """In a long video, only the first, the last and the nearest occurrences can suit a hit best."""
    if len(occurrences) <= _MOST_TRIED:
        return occurrences
    nearest = nsmallest(_MOST_TRIED, occurrences, key=lambda pair: max(pair[1][0] - hit.end, hit.start - pair[1][1]))
    return [occurrences[0], *nearest, occurrences[-1]]


def _is_onset(event: Event, relation: str) -> bool:
    """Whether the anchor counts from its first moment, however long it lasts: "after sitting down"."""
    senses = senses_of(event)
    takes_posture = relation != "while" and bool(event.particle) and not senses.isdisjoint(_POSTURES)
    arrives = "appear" in senses or ("enter" in senses and not event.ongoing)
    return event.phase == "start" or takes_posture or arrives


def _onset(anchor: Hit, relation: str) -> Span:
    lead = weights.ARRIVAL_LEAD * (
        anchor.fact.kind == "presence" and relation == "after"
    )  # what one does on arriving comes after it
    return anchor.start - lead, min(anchor.end, anchor.start + weights.ONSET_SECONDS)


def windows(clock: Clock, facts: Facts, *, loosely: bool) -> list[Span]:
    """The stretches of the video that `clock` means. Taken `loosely`, "the start" is its first tenth."""
    start, end = facts.start, facts.end
    if clock.scale == "seconds":
        return [(clock.start, clock.end)]
    if clock.scale == "from start":
        return [(start, start + clock.end)]
    if clock.scale == "from end":
        return [(end - clock.end, end)]
    if clock.scale == "share":
        low, high = (start + share * (end - start) for share in (clock.start, clock.end))
        edge = max(_EDGE, (end - start) / weights.EDGE_PARTS * loosely)
        return [(min(low, end - edge), max(high, start + edge))]
    local = local_time(recording_time(facts))
    midnight = -3600 * local.hour - 60 * local.minute - local.second
    if clock.scale == "day":
        opens, length = midnight + 3600 * clock.start, 3600 * ((clock.end - clock.start) % 24)
        return [(opens + day * _DAY, opens + day * _DAY + length) for day in range(-1, int(end // _DAY) + 2)]
    ahead = (clock.start - local.weekday()) % 7
    if clock.scale == "days ago":
        ahead = (datetime.now(local.tzinfo).date() - local.date()).days - clock.start
    return [(midnight + ahead * _DAY, midnight + (ahead + 1) * _DAY)]


def recording_time(facts: Facts) -> datetime:
    if facts.graph.video.recorded_at is None:
        raise Unanswerable("the video doesn't say when it was recorded")
    if facts.graph.video.has_only_a_day:
        raise Unanswerable(f"the video says only that it was recorded on {facts.graph.video.recorded_at.date()}")
    return facts.graph.video.recorded_at


def local_time(moment: datetime) -> datetime:
    """A time in UTC says nothing of where it was filmed, so it is read in this machine's zone."""
    return moment if moment.utcoffset() else moment.astimezone()


def gaps(spans: list[Span], facts: Facts) -> list[Span]:
    """The stretches of the video that `spans` leave uncovered."""
    edges = [facts.start, *(edge for span in merged(spans) for edge in span), facts.end]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end > start]
