"""Scores a hit against a limit in time. A is before B exactly when B is after A: it starts earlier."""

import math
from dataclasses import replace
from datetime import datetime

from vqa.graph.timeline import Span
from vqa.reasoning.program.facts import Facts, merged
from vqa.reasoning.program.hits import Hit, overlap
from vqa.reasoning.program.nodes import Clock

ELSEWHEN = 0.1  # keeps a hit at the wrong time able to break a tie between choices
_AT_ONCE = 5.0  # seconds within which something is "right after"
_EDGE = 1.0  # seconds that make "the start" and "the end"


def precedes(first: Span, second: Span) -> float:
    if first[0] < second[0]:
        return 1.0 if first[1] <= second[0] else 0.9 if first[1] <= second[1] else 0.6
    return 0.4 if first[0] == second[0] and first[1] < second[1] else 0.2 if overlap(first, second) > 0 else ELSEWHEN


def relative(hit: Hit, relation: str, anchor: Span, *, lasting: bool, immediately: bool) -> Hit:
    """`lasting` says that the question is about a state, which counts wherever any part of it lies."""
    if relation == "while":
        return within(hit, anchor)
    span = (hit.start, hit.end)
    first, second = (span, anchor) if relation == "before" else (anchor, span)
    fit, pause = precedes(first, second), abs(second[0] - first[1])
    if lasting:
        side = (-math.inf, anchor[0]) if relation == "before" else (anchor[1], math.inf)
        if overlap(span, side) > 0:
            if overlap(span, anchor) > 0:
                fit, pause = max(fit, 0.8), 0.0
            hit = replace(hit, start=max(hit.start, side[0]), end=min(hit.end, side[1]))
    elif fit == 0.6:  # one lies inside the other
        pause = second[0] - first[0]
        if relation == "before" and pause <= _AT_ONCE:
            fit = 1.0  # it had just begun
    if immediately and pause > _AT_ONCE:
        fit *= 0.55
    return replace(hit, score=hit.score * fit, aptness=hit.aptness / (1 + pause / _AT_ONCE))


def within(hit: Hit, window: Span) -> Hit:
    """The part of the hit inside `window`. A moment on the border belongs to what starts there."""
    span = (hit.start, hit.end)
    shared = overlap(span, window)
    instant = window[0] == window[1] or hit.start == hit.end
    if shared < 0 or (shared == 0 and not instant):
        return replace(hit, score=hit.score * ELSEWHEN * (1 + 2 / (1 - shared)), aptness=0.0)
    just_ended = instant and hit.start < hit.end == window[0]
    union = max(hit.end, window[1]) - min(hit.start, window[0])
    aptness = 1.0 if math.isinf(union) else (shared + 1) / (union + 1)
    return replace(
        hit,
        start=max(hit.start, window[0]),
        end=min(hit.end, window[1]),
        score=hit.score * (0.55 if just_ended else 1.0),
        aptness=hit.aptness * aptness,
    )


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
        edge = max(_EDGE, (end - start) / 10 * loosely)
        return [(min(low, end - edge), max(high, start + edge))]
    recorded_at = facts.graph.video.recorded_at
    assert recorded_at is not None
    local = local_time(recorded_at)
    opens = 3600 * (clock.start - local.hour) - 60 * local.minute - local.second
    length = 3600 * ((clock.end - clock.start) % 24)
    return [(opens + day * 86400, opens + day * 86400 + length) for day in range(-1, int(end // 86400) + 2)]


def local_time(moment: datetime) -> datetime:
    """A time in UTC says nothing of where it was filmed, so it is read in this machine's zone."""
    return moment if moment.utcoffset() else moment.astimezone()


def gaps(spans: list[Span], facts: Facts) -> list[Span]:
    """The stretches of the video that `spans` leave uncovered."""
    edges = [facts.start, *(edge for span in merged(spans) for edge in span), facts.end]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end > start]
