"""What couldn't be read is no evidence that nothing happened."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from vqa.graph import Gap
from vqa.graph.timeline import Span, clock
from vqa.reasoning.answer import Answer

_GLITCH = 0.5  # seconds; less hides nothing
_LITTLE = (3.0, 0.02)  # seconds, and the share of what is asked about, below which a "no" stands with a caveat
_MOST_WHEN_PARTIAL = 0.7  # the confidence of a count or a length to which the gaps could add
_MOST_NAMED = 3


def in_words(gaps: Sequence[Gap]) -> str:
    def one(gap: Gap) -> str:
        if gap.cause == "cut off":
            return f"the file is cut off after {clock(gap.start)}"
        if gap.start == gap.end:
            return f"about {gap.missing:.1f} s are lost at {clock(gap.start)}"
        return gap.cause if " track " in gap.cause else f"{clock(gap.start)}-{clock(gap.end)} is {gap.cause}"

    more = len(gaps) - _MOST_NAMED
    return ", ".join(map(one, gaps[:_MOST_NAMED])) + f", and there are {more} more gaps" * (more > 0)


def missing_in(gap: Gap, spans: Sequence[Span]) -> float:
    """In seconds. A gap without a length counts where a span reaches that."""
    if gap.start == gap.end:
        return gap.missing * any(start <= gap.start <= end for start, end in spans)
    return sum(max(0.0, min(end, gap.end) - max(start, gap.start)) for start, end in spans)


def hides_something(gaps: Sequence[Gap], spans: Sequence[Span]) -> bool:
    missing, length = sum(missing_in(gap, spans) for gap in gaps), sum(end - start for start, end in spans)
    return missing >= _GLITCH and (missing >= _LITTLE[0] or missing >= _LITTLE[1] * length)


def allowing_for(gaps: Sequence[Gap], spans: Sequence[Span], answer: Answer, *, is_forced: bool) -> Answer:
    """`spans` are what the question is about. A forced choice keeps its text."""
    met = [gap for gap in gaps if missing_in(gap, spans)]
    if sum(missing_in(gap, spans) for gap in met) < _GLITCH:
        return answer
    blind = [gap for gap in met if " track " not in gap.cause]
    is_blind = all(any(gap.start <= start and end <= gap.end for gap in blind) for start, end in spans)
    if is_blind or (answer.is_negative and hides_something(met, spans)):
        why = in_words(met) if is_blind else f"it isn't in what could be read, but {in_words(met)}"
        return replace(
            answer, answer=answer.answer if is_forced else None, confidence=0.0, reason=why, value=None, evidence=[]
        )
    if type(answer.value) is float:  # a length or a time may reach across a gap
        shown = [(item.start, item.end) for item in answer.evidence[:1]] or spans
        unseen = sum(missing_in(gap, shown) for gap in blind) / (sum(end - start for start, end in shown) or math.inf)
        answer = replace(answer, confidence=round(answer.confidence * max(0.0, 1 - unseen), 3))
    return partly_known(answer, in_words(met)) if answer.value is not True else answer


def partly_known(answer: Answer, why: str) -> Answer:
    """Where something was left out that could add to an amount."""
    is_amount = answer.value is not None and answer.value is not True
    confidence = min(answer.confidence, _MOST_WHEN_PARTIAL) if is_amount else answer.confidence
    return replace(answer, confidence=confidence, reason="; ".join(filter(None, (answer.reason, why))))
