"""Limits a question to a time: one that words mark, or a clock time or an event for a question about words."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from vqa.graph.timeline import Span
from vqa.language.about_words import Anchor, fits, has
from vqa.language.form import as_question, form_of
from vqa.reasoning.answer import Answer
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.vlm.scope import scope_of
from vqa.reasoning.words.finding import find, missing
from vqa.reasoning.words.index import Match
from vqa.reasoning.words.inquiry import MOST_EVIDENCE, Inquiry, evidence, unknown
from vqa.reasoning.words.mentions import order
from vqa.reasoning.words.routing import routed

_INSTANT, _WITHIN_EARSHOT = 0.01, 2.0  # seconds
_MOST_TRIES = 3  # of the times that the words come up
_EVENT = re.compile(r" (?:right |just )?(after|before|while|when|as) (?=he |she |they |the |\w+ing )")
_ASKS_FOR_WORDS = ("what_is_said", "has_speech", "what_is_written", "which_slide")


def limited(inquiry: Inquiry, executor: Callable[[], Executor]) -> Inquiry | Answer:
    """To "at 0:05" or "after she sits down". An answer is a refusal."""
    rest = inquiry.text[: event.start()] if (event := _EVENT.search(inquiry.text)) else ""
    by_event = bool(inquiry.index.passages) and any(fits(name, rest) for name in _ASKS_FOR_WORDS)
    form = inquiry.form if by_event else replace(inquiry.form, relatives=(), things=())
    if not (form.clocks or by_event) or not inquiry.graph.signals:
        return inquiry
    try:
        start, end = scope_of(form, run := executor()).spans[0]
    except Unanswerable:
        return inquiry
    if by_event and (start, end) == (run.facts.start, run.facts.end):
        return unknown("I didn't see when that happens") if form.relatives else inquiry
    span = (start - _INSTANT * (start == end), end + _INSTANT * (start == end))
    if _is_about_speech(inquiry) and start == end and not inquiry.index.of("speech", span):
        span = (start - _WITHIN_EARSHOT, end + _WITHIN_EARSHOT)
    return replace(inquiry, text=rest if by_event else inquiry.text, span=span)


def anchored(inquiry: Inquiry, anchor: Anchor, pictures: Callable[[str], Answer]) -> Answer:
    """ "What is he holding when he says stop?" is asked of the moment at which he says it."""
    if not (found := find(inquiry, anchor.reference)):
        return missing(inquiry, anchor.reference)
    is_next_slide = anchor.reference.is_slide and anchor.relation != "while" and fits("comes", anchor.rest)
    asked = "which slide" if is_next_slide else anchor.rest
    rest = replace(inquiry, text=asked, form=form_of(as_question(asked.split())))
    if anchor.relation == "before or after" and (ordered := order(rest, found)):
        return ordered
    answers = []
    for match in found[: _MOST_TRIES if anchor.relation == "while" else 1]:
        answers.append(answer := _at(rest, anchor, match, lambda time: pictures(f"{rest.unquoted(rest.text)} {time}?")))
        if answer.answer is not None and not answer.is_negative:
            return answer
    return answers[0]


def _at(inquiry: Inquiry, anchor: Anchor, match: Match, pictures: Callable[[str], Answer]) -> Answer:
    if anchor.relation == "before or after":
        sides = {side: pictures(f"{side} {match.moment:.2f} seconds") for side in ("before", "after")}
        side, best = max(sides.items(), key=lambda pair: pair[1].confidence * (pair[1].value is True))
        answer = structs.replace(best, answer=side, value=None) if best.value is True else unknown("I didn't see that")
    else:
        span, direction, time = _limits(inquiry, anchor, match)
        answer = routed(replace(inquiry, span=span, side=direction), lambda: pictures(time))
    shown = answer.evidence[: MOST_EVIDENCE - 1]
    shown += [item for item in evidence([match.passage]) if item not in shown]
    return structs.replace(answer, confidence=round(min(answer.confidence, match.strength), 3), evidence=shown)


def _limits(inquiry: Inquiry, anchor: Anchor, match: Match) -> tuple[Span, int, str]:
    """The span that the anchor leaves for words; the side that is asked about; and the same as a clock time."""
    (start, end), is_spoken = match.span, match.passage.source == "speech"
    if anchor.relation == "after":
        return (end, math.inf), 1, f"after {match.moment if is_spoken else end:.2f} seconds"
    if anchor.relation == "before":
        return (-math.inf, start), -1, f"before {match.moment if is_spoken else start:.2f} seconds"
    if not is_spoken:
        return match.span, 0, f"between {start:.2f} and {end:.2f} seconds"
    span = match.span if _is_about_speech(inquiry) else (match.moment, match.moment + _INSTANT)
    return span, 0, f"at {match.moment:.2f} seconds"


def _is_about_speech(inquiry: Inquiry) -> bool:
    return has("says", inquiry.text) and not has("carrier", inquiry.text)
