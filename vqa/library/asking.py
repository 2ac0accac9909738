"""Pulls a video's subgraph and puts questions to it, remembering what stays the same between them."""

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from vqa.errors import UsageError
from vqa.graph import EventGraph, Source, Video
from vqa.graph.timeline import Span, cut
from vqa.graphstore import GraphStore
from vqa.language.matching import Matcher
from vqa.language.parse import parse
from vqa.language.words import levels
from vqa.library.catalog import one_per_name
from vqa.library.reasoners import Reasoner
from vqa.perception.encoders import TextEncoders
from vqa.reasoning.aggregate import combine, needed_labels, ranks_videos
from vqa.reasoning.answer import Answer, Explanation, Question, Step
from vqa.reasoning.facts import Facts
from vqa.reasoning.period import Period
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.reasoning.program.grounding.grounder import Grounder
from vqa.reasoning.program.reasoner import MODEL, NOT_UNDERSTOOD, reason

if TYPE_CHECKING:
    from vqa.library.trained import TrainedModels

Subject = tuple[Facts, Grounder | None]

_VIDEOS_PER_HOLD = 50
_WHOLE = (0.0, math.inf)


class Asker:
    def __init__(self, store: GraphStore, encoders: TextEncoders, device: str) -> None:
        self._store, self._device = store, device
        self._matcher = Matcher(encoders.sentences)
        self._scorer = encoders.scorer
        # Each is keyed by a checksum, so a change by another process is seen at once.
        self._graph = lru_cache(maxsize=1024)(lambda video_id, _, vectors: store.graph(video_id, vectors=vectors))
        self._facts = lru_cache(maxsize=64)(self._prepare)
        self._transitions = lru_cache(maxsize=2)(lambda source, _: Transitions(store.all_actions(source)))

    def pull(self, video: Video, start: float, end: float) -> Subject:
        """The video's facts, cut to the window before any reasoner sees them."""
        if start > video.duration:
            raise UsageError(f"the window starts at {start:g} s, after the video's end at {video.duration:g} s")
        return self._facts(video.id, self._store.revision(video.id), start, min(end, video.duration), end < math.inf)

    def check(self, reasoner: Reasoner) -> None:
        """Fail now, rather than at every question of a batch."""
        if reasoner.is_neural:
            self._trained.model(reasoner)

    def ask(self, subject: Subject, question: Question, reasoner: Reasoner, *, explain: bool = False) -> Answer:
        facts, grounder = subject
        answer = self._answer(facts, grounder, question, reasoner, explain)
        is_brief = facts.graph.video.source == "pixels" or facts.end - facts.start < 1
        if facts.is_excerpt and is_brief and not facts.graph.scenes and answer.answer in ("no", "0"):
            why = "no sampled frame lies in that window"
            return replace(answer, answer=answer.answer if question.choices else None, confidence=0.0, reason=why)
        return answer

    def _answer(
        self, facts: Facts, grounder: Grounder | None, question: Question, reasoner: Reasoner, explain: bool
    ) -> Answer:
        if reasoner.is_neural:
            return self._trained.ask(reasoner, facts, grounder.pull if grounder else None, question, explain)

        def transitions() -> Transitions:
            return self._transitions(facts.graph.video.source, self._store.stamp())

        return reason(question.question, question.choices, facts, self._matcher, grounder, transitions, explain=explain)

    @cached_property
    def _trained(self) -> "TrainedModels":
        from vqa.library.trained import TrainedModels

        return TrainedModels(self._device)

    def _prepare(self, video_id: str, revision: int | None, start: float, end: float, closed: bool) -> Subject:
        def pulled(vectors: bool) -> EventGraph:
            graph = self._graph(video_id, revision, vectors)
            return cut(graph, start, end) if start > 0 or end < graph.video.duration else graph

        facts = Facts(pulled(False), start, is_excerpt=closed or start > 0)
        encoder = facts.graph.video.encoder
        sees = encoder and facts.graph.scenes
        return facts, Grounder(facts, lambda: pulled(True), self._scorer(encoder)) if sees else None

    def ask_all(
        self, text: str, source: Source | None, period: Period | None, reasoner: Reasoner, explain: bool
    ) -> Answer:
        words, queries = parse(text)
        videos = one_per_name(self._store.videos(), source)
        windows = {video.id: window for video in videos if (window := period.window(video) if period else _WHOLE)}
        if not queries or ranks_videos(queries[0]):
            return Answer(
                None, 0.0, MODEL, [], "videos can't be ranked against each other" if queries else NOT_UNDERSTOOD
            )
        if not any(video.recorded_at or not period for video in videos):
            return Answer(
                None, 0.0, MODEL, [], "no video says when it was recorded" if videos else "the library is empty"
            )
        videos, steps = [video for video in videos if video.id in windows], []
        for labels in needed_labels(queries[0], self._store.all_labels(), self._matcher):
            ids = self._store.ids_with_labels(labels)
            # What no label names may still be found by its embeddings.
            videos = [video for video in videos if video.id in ids or (not labels and video.encoder)]
            steps.append(Step(f"videos with one of the labels {labels}", [video.name for video in videos[:8]]))
        answer = combine(queries[0], self._ask_each(text, videos, windows, reasoner), len(windows))
        return replace(answer, explanation=Explanation(levels(words), str(queries[0]), steps)) if explain else answer

    def _ask_each(
        self, text: str, videos: list[Video], windows: dict[str, Span], reasoner: Reasoner
    ) -> Iterator[tuple[Video, Answer]]:
        for first in range(0, len(videos), _VIDEOS_PER_HOLD):
            with self._store.held():
                pulled = [(v, self.pull(v, *windows[v.id])) for v in videos[first : first + _VIDEOS_PER_HOLD]]
            for video, (facts, grounder) in pulled:
                yield (
                    video,
                    self.ask((facts, grounder and grounder.wary()), Question(video=video.id, question=text), reasoner),
                )
