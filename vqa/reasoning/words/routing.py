"""Decides whether a video's words or its pictures answer a question."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from vqa.language.about_words import fits, has
from vqa.language.keywords import implied, keywords
from vqa.reasoning.answer import Answer
from vqa.reasoning.words import confidence, mentions, overview, written
from vqa.reasoning.words.choices import among
from vqa.reasoning.words.claims import judged
from vqa.reasoning.words.inquiry import Inquiry, unknown
from vqa.reasoning.words.prices import extreme_price
from vqa.reasoning.words.reading import read
from vqa.reasoning.words.sound import heard
from vqa.reasoning.words.spoken import said

Pictures = Callable[[], Answer]  # asks the reasoner for the pictures

_EXPLICIT = (overview.shots, heard, written.on_slides, written.has_text, mentions.mentioned, said, extreme_price)
_DATED = {*keywords("date month day year time")}
_A_TIME = re.compile(
    r"\d|\b(after|before|once|until|when|every|next|last|spring|summer|autumn|fall|winter|morning|evening|night"
    r"|tomorrow|today|week\w*)\b",
    re.IGNORECASE,
)


def routed(inquiry: Inquiry, pictures: Pictures) -> Answer:
    text = inquiry.text
    is_written = has("carrier", text) if fits("first_words", text) else bool(fits("what_is_written", text))
    if is_written and not re.search(r"\b(say|says|written) about\b", text):
        return written.on_slides(inquiry) or written.wording(inquiry) or _read_by_the_vlm(inquiry, pictures())
    return next(filter(None, (answer(inquiry) for answer in _EXPLICIT)), None) or _implicit(inquiry, pictures)


def _read_by_the_vlm(inquiry: Inquiry, seen: Answer) -> Answer:
    if seen.answer is None or inquiry.unread("text"):
        return seen
    note = "I made out no such text, so this is the VLM's own reading"
    return replace(seen, confidence=min(seen.confidence, confidence.UNREAD), reason=seen.reason or note)


def _implicit(inquiry: Inquiry, pictures: Pictures) -> Answer:
    """The question doesn't say where its answer lies, so the surer of words and pictures gives it."""
    text, is_told, is_slide_show = inquiry.text, has("told", inquiry.text), inquiry.index.is_slide_show
    if has("says", text) and not has("carrier", text) and (refusal := inquiry.unread("speech")):
        return refusal
    if not inquiry.index.passages:
        return pictures()
    if is_slide_show and not has("looks", text):  # on slides, "where are they going" isn't for the pictures
        is_told |= bool(inquiry.form.verbs) and not fits("bare_sight", text)
    if has("pictorial", text) and not is_told:
        seen = None if is_slide_show else pictures()
        found = _from_passages(inquiry) if not seen or seen.answer is None else None
        return found if found and found.confidence >= confidence.SURE else seen or pictures()
    found = _from_passages(inquiry)
    found = found if found and found.confidence >= confidence.LEAST else written.brand(inquiry)
    if found and (found.confidence >= confidence.SURE or is_told or is_slide_show):
        return found
    found = found or mentions.order_of_topics(inquiry) or mentions.when_spoken_of(inquiry)
    if (is_slide_show or (is_told and inquiry.graph.speech)) and not fits("own_name", text):
        return found or unknown("nothing that is said or written answers that")
    seen = pictures()
    return found if found and (seen.answer is None or found.confidence > seen.confidence) else seen


def _from_passages(inquiry: Inquiry) -> Answer | None:
    form, text = inquiry.form, inquiry.text
    if form.has("before or after|after or before"):
        return None
    if form.kind == "yes or no":
        return judged(inquiry, inquiry.unquoted(text), None)
    is_written = (has("slide", text) and inquiry.index.slides) or has("named_on", text)
    found = read(inquiry, "text" if is_written else None)
    if found and form.kind == "when" and not _is_the_date(inquiry, found):
        return None
    return found and among(found, form.options) if form.options else found


def _is_the_date(inquiry: Inquiry, found: Answer) -> bool:
    """ "When is the next class?" wants a date, and "when does he thank Marcus?" a moment of the video."""
    if not _A_TIME.search(found.answer or "") and _DATED.isdisjoint(implied(f"in {found.answer}")):
        return False
    moment = mentions.when_spoken_of(inquiry) if inquiry.form.has("(does|do|did) (he|she|they)") else None
    return not moment or moment.confidence < confidence.NEARLY_THERE or found.evidence[0] in moment.evidence
