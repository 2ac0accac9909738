"""Whether, when, how often and in which order something is said or written."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from vqa.graph.timeline import merged
from vqa.language.about_words import Reference, fits, has, reference, without, without_opening
from vqa.language.keywords import keywords, tokens
from vqa.reasoning.answer import Answer, Evidence
from vqa.reasoning.words import confidence
from vqa.reasoning.words.claims import judged
from vqa.reasoning.words.finding import applies, find, in_another_language, missing
from vqa.reasoning.words.index import Match
from vqa.reasoning.words.inquiry import Inquiry, evidence, timed, told, truth, unknown

_WHEN = re.compile(
    r"(?:when|(?:at |around )?(?:what|which) (?:time|point|moment|second|timestamp)|where in the \w+) (.+)"
)
_BY_THE_CLOCK = re.compile(r"what time (?:is|are|will) (?!.*\b(?:shown|up|visible)\b)")
_HOW_OFTEN = re.compile(r"(?:how many times|how often) (.+)")
_HOW_LONG = re.compile(r"(?:for )?how (?:long|many seconds) (.+)")
_FIRST = re.compile(
    r"(?:what|which)(?: \w+)? (?P<verb>.+?) (?P<pick>first|last|earlier|later) [,:-]? ?(?P<a>.+) or (?P<b>.+)"
)
_SAME_TOPIC = 12.0  # seconds between two sentences about one thing


def mentioned(inquiry: Inquiry) -> Answer | None:
    text = inquiry.text
    if first := _FIRST.fullmatch(text):
        return _earlier_of_two(inquiry, first)
    asks = next(filter(None, (pattern.fullmatch(text) for pattern in (_WHEN, _HOW_OFTEN, _HOW_LONG))), None)
    if not asks and inquiry.form.kind != "yes or no":
        return None
    wanted = reference(without_opening("auxiliary", asks[1] if asks else text))
    if not wanted or not applies(inquiry, wanted):
        return None
    if not asks:
        return _whether(inquiry, wanted)
    is_passed_on = fits("spoken_active", without_opening("auxiliary", asks[1])) and _is_a_clause(wanted.topic)
    if (
        is_passed_on and not wanted.is_literal and not re.match(r"(wh\w+|how|that) ", wanted.topic)
    ):  # "how long does she say it takes"
        return None
    found = find(inquiry, wanted)
    shown = evidence(match.passage for match in found)
    if not found:
        no = _whether(inquiry, wanted)
        is_none = asks.re is _HOW_OFTEN and no.answer
        return told("0", no.confidence, [], value=0) if is_none else missing(inquiry, wanted)
    strength = min(match.strength for match in found)
    if asks.re is _HOW_OFTEN:
        count = sum(_occurrences(inquiry, wanted, match) for match in found)
        return told(str(count), 0.9 * strength, shown, value=count)
    spans = merged([match.span for match in found], _SAME_TOPIC if wanted.is_loose and not wanted.is_slide else 0.0)
    if asks.re is _HOW_LONG:
        length = round(sum(end - start for start, end in spans), 1)
        return told(f"{length:g} seconds", strength * (1 if wanted.source == "text" else 0.6), shown, value=length)
    if re.search(r"\b(last|stop|finish)\b(?! slide)", text) and not wanted.pick:
        spans, shown = spans[::-1], evidence(match.passage for match in reversed(found))
    return timed(spans[0], strength, shown)


def _is_a_clause(topic: str) -> bool:
    return bool(re.search(r"\b(is|are|was|were|will|should|to|takes?|took|you|we|she|he|they|it|has|have)\b", topic))


def _occurrences(inquiry: Inquiry, wanted: Reference, match: Match) -> int:
    topic, passage = inquiry.unquoted(wanted.topic), match.passage
    if passage.source != "speech" or wanted.is_loose:
        return 1
    terms = keywords(topic)
    needle, hay = (
        (terms, keywords(passage.text)) if terms and not wanted.is_literal else (tokens(topic), tokens(passage.text))
    )
    return max(1, sum(hay[n : n + len(needle)] == needle for n in range(len(hay))))


def _whether(inquiry: Inquiry, wanted: Reference) -> Answer:
    topic = inquiry.unquoted(wanted.topic)
    if _is_a_clause(topic) and not wanted.is_literal and (claim := judged(inquiry, topic, wanted.source)):
        return claim
    found = find(inquiry, wanted)
    if found and _is_a_clause(topic) and found[0].strength < confidence.PLAIN and not wanted.is_loose:
        return unknown("it isn't said in so many words, and this comes nearest", evidence(m.passage for m in found))
    if found:
        return truth(True, max(match.strength for match in found), evidence(match.passage for match in found))
    if refusal := inquiry.unread(wanted.source) or in_another_language(inquiry, wanted):
        return refusal
    if not (rows := inquiry.rows(wanted.source)):
        is_unclear = wanted.source != "text" and any(sound.voice > 0.9 for sound in inquiry.graph.sounds)
        if is_unclear and not inquiry.graph.speech:
            return unknown("there may be a voice, but I couldn't make out its words")
        return truth(False, confidence.STATED, [], missing(inquiry, wanted).reason)
    alike = inquiry.index.similarities(topic or "slide")[rows]
    if wanted.is_literal or alike.max() < confidence.NEAR_MEANING:
        return truth(False, confidence.ABSENT, [])
    nearest = evidence([inquiry.index.passages[rows[int(np.argmax(alike))]]])
    return truth(False, confidence.NEARLY_THERE, nearest, "this comes nearest")


def _earlier_of_two(inquiry: Inquiry, asked: re.Match[str]) -> Answer | None:
    """ "What does she mention first, the honey or the boots?" """
    verb, options = without_opening("auxiliary", asked["verb"]), (asked["a"], asked["b"])
    clauses = ("{0}", f"{verb} {{0}}", f"{{0}} {verb}", *(["the {0} slide"] if has("slide", asked[0]) else []))
    wanted = [next(filter(None, (reference(clause.format(option)) for clause in clauses)), None) for option in options]
    if not (wanted[0] and wanted[1] and all(applies(inquiry, one) for one in wanted if one)):
        return None
    found = [find(inquiry, one) for one in (wanted[0], wanted[1])]
    if not all(found):
        return missing(inquiry, wanted[1] if found[0] else wanted[0])
    winner = (found[0][0].moment > found[1][0].moment) != (asked["pick"] in ("last", "later"))
    strength = min(own[0].strength for own in found)
    return told(inquiry.unquoted(options[winner]), strength, evidence(own[0].passage for own in found))


def order(inquiry: Inquiry, anchor: list[Match]) -> Answer | None:
    """ "Does she talk about X before or after Y?", where `anchor` is Y and the inquiry's text is the rest."""
    wanted = reference(without_opening("auxiliary", re.sub(r" (comes?|came)$", "", inquiry.text)))
    if not wanted or not applies(inquiry, wanted):
        return None
    if not (found := find(replace(inquiry, span=None), wanted)):
        return missing(inquiry, wanted)
    return _ordered(found[0], anchor[0])


def order_of_topics(inquiry: Inquiry) -> Answer | None:
    """ "Is the part about X before or after Y?", by where each is first spoken of."""
    sides = re.split(" (?:before or after|after or before) ", without_opening("auxiliary", inquiry.text))
    topics = [without("part", re.sub(r"^(he|she|they|you|we|i) ", "", side)) for side in sides]
    found = [find(inquiry, Reference(None, topic, is_loose=True)) for topic in topics] if len(topics) == 2 else []
    return _ordered(found[0][0], found[1][0], confidence.IN_OTHER_WORDS) if found and all(found) else None


def when_spoken_of(inquiry: Inquiry) -> Answer | None:
    """When something is done may be told by when it is spoken of."""
    if not (asks := _WHEN.fullmatch(inquiry.text)) or _BY_THE_CLOCK.match(inquiry.text):
        return None
    topic = re.sub(
        r"^(he|she|they|you|we|i|the (man|woman|person|speaker)) ", "", without_opening("auxiliary", asks[1])
    )
    source: Literal["text"] | None = "text" if re.search(r"\bshow", topic) else None
    if not (found := find(inquiry, Reference(source, without("part", topic), is_loose=True))):
        return None
    sure = confidence.NEARLY_THERE * found[0].strength / confidence.PLAIN
    return timed(found[0].span, sure, evidence(match.passage for match in found))


def _ordered(first: Match, other: Match, most: float = 1.0) -> Answer:
    is_during = first.passage.source != other.passage.source and other.span[0] <= first.moment <= other.span[1]
    shown: list[Evidence] = evidence([first.passage, other.passage])
    text = "during" if is_during else "before" if first.moment < other.moment else "after"
    return told(text, min(first.strength, other.strength, most), shown)
