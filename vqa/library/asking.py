"""Pulls a video's subgraph and puts questions to it, remembering what stays the same between them."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial

from msgspec.structs import replace

from vqa.errors import InputError, UsageError
from vqa.graph import Source, Video
from vqa.graph.timeline import Span
from vqa.graphstore import GraphStore
from vqa.language.parse import NOT_UNDERSTOOD, parse
from vqa.language.words import levels
from vqa.library.catalog import file_of, one_per_name
from vqa.perception.encoders import TextEncoders
from vqa.perception.frames import Frame
from vqa.reasoning.aggregate import combine, needed_labels, ranks_videos
from vqa.reasoning.answer import Answer, Explanation, Question, Step
from vqa.reasoning.base import Context, NoFrames, Options, Reasoner, Resources
from vqa.reasoning.period import Period
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.reasoning.registry import REASONERS, checked
from vqa.settings import Settings

_VIDEOS_PER_HOLD = 50
_WHOLE = (0.0, math.inf)


class Asker:
    def __init__(self, store: GraphStore, encoders: TextEncoders, settings: Settings) -> None:
        self._store, self._matcher = store, encoders.matcher
        # Each is keyed by a checksum, so a change by another process is seen at once.
        self._graph = lru_cache(maxsize=1024)(lambda video_id, _, vectors: store.graph(video_id, vectors=vectors))
        self._context = lru_cache(maxsize=64)(self._prepare)
        transitions = lru_cache(maxsize=2)(lambda source, _: Transitions(store.all_actions(source)))
        resources = Resources(settings, encoders, lambda source: transitions(source, store.stamp()))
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
        answer, facts = reasoner.answer(question, context, explain=explain, among_many=among_many), context.facts
        is_brief = context.video.source == "pixels" or facts.end - facts.start < 1
        if facts.is_excerpt and is_brief and not facts.graph.scenes and answer.is_negative:
            text, why = answer.answer if question.choices else None, "no sampled frame lies in that window"
            return replace(answer, answer=text, confidence=0.0, reason=why, value=None)
        return answer

    def _prepare(self, video_id: str, revision: int | None, window: Span) -> Context:
        pull = partial(self._graph, video_id, revision)
        return Context(pull, partial(_decode, pull(False).video), window)

    def ask_all(
        self, text: str, source: Source | None, period: Period | None, reasoner: Reasoner, explain: bool
    ) -> Answer:
        words, queries = parse(text)
        videos = one_per_name(self._store.videos(), source)
        windows = {video.id: window for video in videos if (window := period.window(video) if period else _WHOLE)}
        if not queries or ranks_videos(queries[0]):
            why = "videos can't be ranked against each other" if queries else NOT_UNDERSTOOD
            return Answer(None, 0.0, reasoner.name, [], why)
        if not any(video.recorded_at or not period for video in videos):
            why = "no video says when it was recorded" if videos else "the library is empty"
            return Answer(None, 0.0, reasoner.name, [], why)
        videos, steps = [video for video in videos if video.id in windows], []
        for labels in needed_labels(queries[0], self._store.all_labels(), self._matcher):
            ids = self._store.ids_with_labels(labels)
            # What no label names may still be found by its embeddings.
            videos = [video for video in videos if video.id in ids or (not labels and video.encoder)]
            steps.append(Step(f"videos with one of the labels {labels}", [video.name for video in videos[:8]]))
        answer = combine(queries[0], self._ask_each(text, videos, windows, reasoner), len(windows), reasoner.name)
        return replace(answer, explanation=Explanation(levels(words), str(queries[0]), steps)) if explain else answer

    def _ask_each(
        self, text: str, videos: list[Video], windows: dict[str, Span], reasoner: Reasoner
    ) -> Iterator[tuple[Video, Answer]]:
        for first in range(0, len(videos), _VIDEOS_PER_HOLD):
            with self._store.held():
                pulled = [(v, self.pull(v, *windows[v.id])) for v in videos[first : first + _VIDEOS_PER_HOLD]]
            for video, context in pulled:
                question = Question(video=video.id, question=text)
                yield video, self.ask(context, question, reasoner, explain=False, among_many=True)


def _decode(video: Video, times: list[float]) -> list[Frame]:
    from vqa.ingest.decode import VideoFile  # most questions need no decoder

    if video.source != "pixels":
        raise NoFrames("an imported graph has no pictures")
    try:
        if file := file_of(video):
            return list(VideoFile(file).at(times))
    except InputError as cause:
        raise NoFrames(str(cause)) from cause
    raise NoFrames("the video's file has moved, changed or gone offline")
