"""Takes the questions that a video's words answer, and passes the rest on to the reasoner for its pictures."""

import dataclasses
import math
import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from msgspec.structs import replace

from vqa.graph.timeline import Span
from vqa.language.about_words import Anchor, anchors, fits, has, set_quotes_aside
from vqa.language.form import Form, as_question, form_of
from vqa.language.keywords import implied, keywords
from vqa.language.words import levels, read_words
from vqa.reasoning.answer import Answer, Explanation, Question, Step
from vqa.reasoning.base import Context, Costly, Reasoner, Resources
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.reasoner import ProgramReasoner
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.vlm.scope import scope_of
from vqa.reasoning.words import confidence, mentions, overview, written
from vqa.reasoning.words.choices import among
from vqa.reasoning.words.claims import judged
from vqa.reasoning.words.index import Match, WordIndex
from vqa.reasoning.words.inquiry import MODEL, MOST_EVIDENCE, Inquiry, evidence, timed, unknown
from vqa.reasoning.words.reading import read
from vqa.reasoning.words.sound import heard
from vqa.reasoning.words.spoken import said

Pictures = Callable[[str | None], Answer]  # asks the other reasoner, in these words or the question's own

_EXPLICIT = (overview.shots, heard, written.on_slides, written.has_text, mentions.mentioned, said)
_IN_THE_VIDEO = ("seconds", "share", "from start", "from end")
_INSTANT, _WITHIN_EARSHOT = 0.01, 2.0  # seconds
_DATED = {*keywords("date month day year time")}
_A_TIME = re.compile(
    r"\d|\b(after|before|once|until|when|every|next|last|spring|summer|autumn|fall|winter|morning|evening|night|tomorrow|today|week\w*)\b",
    re.IGNORECASE,
)


class _NoPictures:
    name = MODEL

    def answer(self, question: Question, context: Context, *, explain: bool, among_many: bool) -> Answer:
        return unknown("its words don't say")


class WordsReasoner:
    def __init__(self, resources: Resources, pictures: Reasoner) -> None:
        self.name, self._pictures, self._encoders = pictures.name, pictures, resources.encoders
        self.screen: Reasoner = pictures.screen if isinstance(pictures, Costly) else self
        self._resources, self._program = resources, ProgramReasoner(resources)
        self._index = lru_cache(maxsize=64)(
            lambda context: WordIndex(context.facts.graph, self._encoders.sentences, context.media)
        )

    def answer(self, question: Question, context: Context, *, explain: bool, among_many: bool) -> Answer:
        def pictures(text: str | None) -> Answer:
            asked = replace(question, question=text) if text else question
            return self._pictures.answer(asked, context, explain=explain, among_many=among_many)

        if context.video.source == "labels" and not context.facts.graph.signals:
            return pictures(None)
        inquiry = self._inquiry(question.question, context)
        found = self._answered(inquiry, context, pictures)
        if question.choices and found.answer not in question.choices:
            found = among(found, question.choices) or pictures(None)
        if not explain:
            return found
        own = found.explanation or Explanation(levels(read_words(question.question)), "", [])
        return replace(found, explanation=replace(own, steps=[*inquiry.steps, *own.steps]))

    @cached_property
    def words_alone(self) -> Reasoner:
        return WordsReasoner(self._resources, _NoPictures())

    def _inquiry(self, question: str, context: Context) -> Inquiry:
        """A time that isn't one of the video's, as in "the meeting on Monday", is left among the words."""
        text, quotes = set_quotes_aside(question)
        form, end = form_of(text), context.facts.end
        if not all(clock.scale in _IN_THE_VIDEO and clock.start <= end for clock in form.clocks):
            form = dataclasses.replace(form, words=form.timed_words, clocks=())
        text = " ".join(form.words).removesuffix(" shown" * (form.timed_words[-1:] != ("shown",)))
        return Inquiry(text, form, quotes, self._index(context), self._encoders.reader)

    def _answered(self, inquiry: Inquiry, context: Context, pictures: Pictures) -> Answer:
        if not inquiry.form.clocks and (whole := overview.account(inquiry, lambda: context.with_vectors)):
            return whole
        for anchor in anchors(inquiry.text):
            if mentions.applies(inquiry, anchor.reference):
                return self._anchored(inquiry, anchor, pictures)
        return _unanchored(self._timed(inquiry, context), pictures)

    def _timed(self, inquiry: Inquiry, context: Context) -> Inquiry:
        """Limited to "at 0:05" or "after she sits down", where it is a question about words."""
        form = inquiry.form
        limit = re.search(
            r" (?:right |just )?(after|before|while|when|as) (?=he |she |they |the |\w+ing )", inquiry.text
        )
        rest = inquiry.text[: limit.start()] if limit else ""
        is_for_words = any(
            fits(name, rest) for name in ("what_is_said", "has_speech", "what_is_written", "which_slide")
        )
        form = form if is_for_words else dataclasses.replace(form, relatives=(), things=())
        if not (form.clocks or is_for_words) or not (inquiry.index.passages or inquiry.graph.signals):
            return inquiry
        try:
            scope = scope_of(form, Executor(context.facts, self._encoders.matcher, self._program.grounder(context)))
        except Unanswerable:
            return inquiry
        start, end = scope.spans[0]
        if is_for_words and (start, end) == (context.facts.start, context.facts.end):
            return inquiry
        span = (start - _INSTANT * (start == end), end + _INSTANT * (start == end))
        if has("says", inquiry.text) and not has("carrier", inquiry.text) and not inquiry.index.of("speech", span):
            span = (start - _WITHIN_EARSHOT, end + _WITHIN_EARSHOT)
        return dataclasses.replace(inquiry, text=rest if is_for_words else inquiry.text, span=span)

    def _anchored(self, inquiry: Inquiry, anchor: Anchor, pictures: Pictures) -> Answer:
        """ "What is he holding when he says stop?" is asked of the moment at which he says it."""
        if not (found := mentions.find(inquiry, anchor.reference)):
            return mentions.missing(inquiry, anchor.reference)
        rest = dataclasses.replace(inquiry, text=anchor.rest, form=form_of(as_question(anchor.rest.split())))
        match = found[0]
        if anchor.relation == "before or after" and (ordered := mentions.order(rest, found)):
            return ordered
        span, side, words = _limits(match, anchor, rest.form)
        if anchor.relation == "before or after":
            sides = [
                pictures(f"{inquiry.unquoted(anchor.rest)} {side} {match.moment:.2f} seconds?")
                for side in ("before", "after")
            ]
            best = max(sides, key=lambda answer: answer.confidence * (answer.value is True))
            answer = (
                replace(best, answer="before" if best is sides[0] else "after", value=None)
                if best.value is True
                else unknown("I didn't see that happen")
            )
        else:
            limited = dataclasses.replace(rest, span=span, side=side)
            answer = _unanchored(limited, lambda _: pictures(f"{inquiry.unquoted(anchor.rest)} {words}?"))
        quoted = [item for item in evidence([match.passage]) if item not in answer.evidence]
        shown = answer.evidence[: MOST_EVIDENCE - 1] + quoted
        return replace(answer, confidence=round(min(answer.confidence, match.strength), 3), evidence=shown)


def _limits(match: Match, anchor: Anchor, form: Form) -> tuple[Span, int, str]:
    """The span that an anchor leaves for words; the side that is asked about; and the same as a clock time."""
    (start, end), is_spoken = match.span, match.passage.source == "speech"
    if anchor.relation == "after":
        return (end, math.inf), 1, f"after {match.moment if is_spoken else end:.2f} seconds"
    if anchor.relation == "before":
        return (-math.inf, start), -1, f"before {match.moment if is_spoken else start:.2f} seconds"
    if not is_spoken:
        return match.span, 0, f"between {start:.2f} and {end:.2f} seconds"
    span = (
        match.span
        if has("says", " ".join(form.words)) and not has("carrier", " ".join(form.words))
        else (match.moment, match.moment + _INSTANT)
    )
    return span, 0, f"at {match.moment:.2f} seconds"


def _unanchored(inquiry: Inquiry, pictures: Pictures) -> Answer:
    text = inquiry.text
    is_written = (fits("what_is_written", text) and not fits("first_words", text)) or (
        fits("first_words", text) and has("carrier", text)
    )
    is_about = re.search(r"\b(say|says|written) about\b", text)
    if is_written and not is_about and (found := written.on_slides(inquiry) or written.wording(inquiry)):
        return found
    found = next(filter(None, (answer(inquiry) for answer in _EXPLICIT)), None)
    if found and (found.answer or not is_written):
        return found
    if is_written and not is_about:
        seen = pictures(None)
        if seen.answer is None or inquiry.unread("text"):
            return seen
        note = "I made out no such text, so this is the VLM's own reading"
        return replace(seen, confidence=min(seen.confidence, confidence.UNREAD), reason=seen.reason or note)
    return _implicit(inquiry, pictures)


def _implicit(inquiry: Inquiry, pictures: Pictures) -> Answer:
    """The question doesn't say where its answer lies, so the surer of words and pictures gives it."""
    text, is_told = inquiry.text, has("told", inquiry.text)
    if not inquiry.index.passages:
        is_unheard = has("says", text) and not has("carrier", text) and (refusal := inquiry.unread("speech"))
        return refusal if is_unheard and refusal else pictures(None)
    if has("pictorial", text) and not is_told:
        seen = pictures(None)
        is_blind = seen.answer is None or not inquiry.graph.entities
        found = _from_passages(inquiry) if is_blind else None
        return found if found and found.confidence >= confidence.SURE else seen
    found = _from_passages(inquiry)
    found = found if found and found.confidence >= confidence.LEAST else written.brand(inquiry)
    if found and (found.confidence >= confidence.SURE or is_told):
        return found
    is_slide_show = inquiry.index.slides and not inquiry.graph.entities
    is_a_talk = inquiry.graph.speech and (is_told or is_slide_show)
    if not found and is_a_talk and not fits("own_name", text):
        return _passage_in_time(inquiry) or unknown("nothing that is said or written answers that")
    seen = pictures(None)
    found = found or _passage_in_time(inquiry)
    return found if found and (seen.answer is None or found.confidence > seen.confidence) else seen


def _from_passages(inquiry: Inquiry) -> Answer | None:
    form, text = inquiry.form, inquiry.text
    if form.kind == "yes or no":
        return judged(inquiry, inquiry.unquoted(text), None)
    found = read(inquiry, "text" if has("slide", text) and inquiry.index.slides else None)
    if found and form.kind == "when":  # "when is the next class?" wants a date, and "when does he stir?" a moment
        is_dated = _A_TIME.search(found.answer or "") or not _DATED.isdisjoint(implied(f"in {found.answer}"))
        return found if is_dated else None
    return found and among(found, form.options) if form.options else found


def _passage_in_time(inquiry: Inquiry) -> Answer | None:
    """When something is done may be told by when it is spoken of."""
    terms = [
        term
        for term in keywords(inquiry.unquoted(inquiry.text))
        if term not in keywords("man woman person speaker time point")
    ]
    if inquiry.form.kind != "when" or not terms:
        return None
    held = inquiry.index.holding(terms).min(axis=1)
    if not (found := [inquiry.index.passages[row] for row in inquiry.rows(None) if held[row]]):
        return None
    inquiry.steps.append(Step("find the words", [passage.quoted for passage in found[:MOST_EVIDENCE]]))
    return timed((found[0].start, found[0].end), confidence.NEARLY_THERE, evidence(found))
