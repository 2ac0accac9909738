"""Takes the questions that a video's words answer, and passes the rest on to the reasoner for its pictures."""

import dataclasses
from collections.abc import Callable
from functools import cached_property, lru_cache

from msgspec.structs import replace

from vqa.language.about_words import anchors, set_quotes_aside
from vqa.language.form import form_of
from vqa.language.words import levels, read_words
from vqa.reasoning.answer import Answer, Explanation, Question
from vqa.reasoning.base import Context, Costly, Reasoner, Resources
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.reasoner import ProgramReasoner
from vqa.reasoning.words.choices import among
from vqa.reasoning.words.finding import applies
from vqa.reasoning.words.index import WordIndex
from vqa.reasoning.words.inquiry import MODEL, Inquiry, unknown
from vqa.reasoning.words.overview import account
from vqa.reasoning.words.routing import routed
from vqa.reasoning.words.timing import anchored, limited

_IN_THE_VIDEO = ("seconds", "share", "from start", "from end")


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
        def pictures(text: str | None = None) -> Answer:
            asked = replace(question, question=text) if text else question
            return self._pictures.answer(asked, context, explain=explain, among_many=among_many)

        if context.video.source == "labels" and not context.facts.graph.signals:
            return pictures()
        inquiry = self._inquiry(question.question, context)
        found = self._answered(inquiry, context, pictures)
        if question.choices and found.answer not in question.choices:
            found = among(found, question.choices) or pictures()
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

    def _answered(self, inquiry: Inquiry, context: Context, pictures: Callable[..., Answer]) -> Answer:
        if not inquiry.form.clocks and (whole := account(inquiry, lambda: context.with_vectors)):
            return whole
        for anchor in anchors(inquiry.text):
            if applies(inquiry, anchor.reference):
                return anchored(inquiry, anchor, pictures)
        timed = limited(
            inquiry, lambda: Executor(context.facts, self._encoders.matcher, self._program.grounder(context))
        )
        return timed if isinstance(timed, Answer) else routed(timed, pictures)
