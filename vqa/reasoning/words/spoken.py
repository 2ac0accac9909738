"""What is said: about something, at some time, first or last."""

import re

from vqa.language.about_words import Reference, fits, has
from vqa.perception.passages import Passage
from vqa.reasoning.answer import Answer
from vqa.reasoning.words import confidence
from vqa.reasoning.words.finding import find, missing
from vqa.reasoning.words.gist import central
from vqa.reasoning.words.inquiry import Inquiry, evidence, told, unknown

_MOST_SENTENCES = 3
_LONGEST_WHOLE = 400  # characters that are quoted whole; of more, the central sentences are
_GOES_ON = re.compile(r"(It|They|That|This|These|Those|He|She|So|Because|But|Otherwise)\b")
_NEXT_BREATH = 2.0  # seconds


def said(inquiry: Inquiry) -> Answer | None:
    text = inquiry.text
    asked, edge = fits("what_is_said", text), fits("first_words", text)
    if asked and has("carrier", asked["who"]):
        return None
    if fits("who_says", text):
        return inquiry.unread("speech") or unknown("I can't tell voices apart")
    if not (asked or edge or fits("transcript", text) or fits("subject_matter", text)):
        return None
    if asked and (topic := asked["topic"]) and not fits("video", topic):
        return _about(
            inquiry, Reference(None if fits("video", asked["who"].strip()) else "speech", topic, is_loose=True)
        )
    if not (sentences := inquiry.passages("speech")):
        return _nothing(inquiry)
    pick = edge["pick"] if edge else next(iter(re.findall(r"\b(?:first|last)\b", text)), "")
    if pick or inquiry.side:
        return _quotation([sentences[0 if pick in ("first", "opening") or (not pick and inquiry.side > 0) else -1]])
    if sum(len(sentence.text) for sentence in sentences) <= _LONGEST_WHOLE and not fits("subject_matter", text):
        return _quotation(sentences)
    chosen = central(inquiry.index, inquiry.rows("speech"), _MOST_SENTENCES)
    note = "these are the central sentences; `vqa transcript` has them all"
    return _quotation(chosen, reason=note if len(chosen) < len(sentences) else None)


def _nothing(inquiry: Inquiry) -> Answer:
    if inquiry.graph.speech:
        return unknown("I heard no speech at that time")
    return missing(inquiry, Reference("speech", ""))


def _about(inquiry: Inquiry, wanted: Reference) -> Answer:
    if not (found := find(inquiry, wanted)):
        return missing(inquiry, wanted)
    index, rows = inquiry.index, {passage: row for row, passage in enumerate(inquiry.index.passages)}
    alike = index.similarities(inquiry.unquoted(wanted.topic))
    best = sorted((rows[match.passage] for match in found), key=lambda row: -alike[row])[:_MOST_SENTENCES]
    for row in list(best):
        for this, following in zip(index.passages[row : row + 1], index.passages[row + 1 : row + 2], strict=False):
            goes_on = following.source == "speech" and following.start - this.end < _NEXT_BREATH
            is_needed = _GOES_ON.match(following.text) or len(this.terms.split()) <= len(wanted.topic.split()) + 1
            best += [row + 1] * bool(goes_on and is_needed and len(best) < _MOST_SENTENCES)
    return _quotation([index.passages[row] for row in sorted(set(best))], min(match.strength for match in found))


def _quotation(sentences: list[Passage], strength: float = confidence.PLAIN, reason: str | None = None) -> Answer:
    sure = strength * min(1.0, 0.1 + sum(sentence.score for sentence in sentences) / len(sentences))
    return told(" ".join(sentence.text for sentence in sentences), sure, evidence(sentences), reason=reason)
