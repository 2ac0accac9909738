"""Pulls a video's subgraph and puts questions to it, remembering what stays the same between them."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from msgspec.structs import replace

from vqa.errors import UsageError
from vqa.graph import Video
from vqa.graph.timeline import Span, seconds
from vqa.language.follow_ups import standalone
from vqa.language.form import form_of
from vqa.library.catalog import Catalog
from vqa.library.frames import frames_at
from vqa.perception.encoders import TextEncoders
from vqa.perception.vlm.base import Vlm
from vqa.reasoning.answer import Answer, Question, Step
from vqa.reasoning.base import Context, Options, Reasoner, Resources
from vqa.reasoning.facts import Facts
from vqa.reasoning.gaps import allowing_for
from vqa.reasoning.program.execute.timing import windows
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.registry import REASONERS, checked
from vqa.settings import Settings


class Asker:
    def __init__(self, catalog: Catalog, encoders: TextEncoders, settings: Settings, vlm: Callable[[], Vlm]) -> None:
        self._store = store = catalog.store
        self.matcher, self._catalog = encoders.matcher, catalog
        # Each is keyed by a checksum, so a change by another process is seen at once.
        self._graph = lru_cache(maxsize=1024)(lambda video_id, _, vectors: store.graph(video_id, vectors=vectors))
        self._context = lru_cache(maxsize=64)(self._prepare)
        transitions = lru_cache(maxsize=2)(lambda source, _: Transitions(store.all_actions(source)))
        resources = Resources(settings, encoders, lambda source: transitions(source, store.stamp()), vlm)
        self._reasoner = lru_cache(maxsize=8)(lambda options: REASONERS[options.model](resources, options))

    def reasoner(self, options: Options) -> Reasoner:
        return self._reasoner(checked(options))

    def pull(self, video: Video, start: float, end: float) -> Context:
        """The video, cut to the window before any reasoner sees it."""
        if start > video.duration:
            raise UsageError(f"the window starts at {start:g} s, after the video's end at {video.duration:g} s")
        return self._context(video.id, self._store.revision(video.id), (start, end))

    def ask(
        self, context: Context, question: Question, reasoner: Reasoner, *, explain: bool, among_many: bool = False
    ) -> Answer:
        asked, facts = question.question, context.facts
        if question.history or question.now is not None:
            now = None if question.now is None else seconds(question.now)
            question = replace(question, question=standalone(asked, question.turns(), now), history=None)
        answer = reasoner.answer(question, context, explain=explain, among_many=among_many)
        if (told := answer.explanation) and question.question != asked:
            steps = [Step("the question, standing alone", [question.question]), *told.steps]
            answer = replace(answer, explanation=replace(told, steps=steps))
        if facts.graph.gaps:
            spans = _asked_about(question.question, facts)
            answer = allowing_for(facts.graph.gaps, spans, answer, is_forced=bool(question.choices))
        is_brief = context.video.source == "pixels" or facts.end - facts.start < 1
        if facts.is_excerpt and is_brief and not facts.graph.scenes and answer.is_negative and not answer.evidence:
            text, why = answer.answer if question.choices else None, "no sampled frame lies in that window"
            return replace(answer, answer=text, confidence=0.0, reason=why, value=None)
        return answer

    def _prepare(self, video_id: str, revision: int | None, window: Span) -> Context:
        pull = partial(self._graph, video_id, revision)
        return Context(pull, partial(frames_at, self._catalog, pull(False).video), window, media=self._catalog.media)


def _asked_about(question: str, facts: Facts) -> list[Span]:
    """The times that the question names, a moment being a second long; or else its whole window."""
    with suppress(Unanswerable):
        if spans := [span for clock in form_of(question).clocks for span in windows(clock, facts, loosely=True)]:
            inside = [(max(a - (a == b) / 2, facts.start), min(b + (a == b) / 2, facts.end)) for a, b in spans]
            return [(start, end) for start, end in inside if start < end] or [(facts.end, facts.end)]
    return [(facts.start, facts.end)]
