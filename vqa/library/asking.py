"""Pulls a video's subgraph and puts questions to it, remembering what stays the same between them."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, lru_cache

from msgspec.structs import replace

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.scorer import PhraseScorer
from vqa.encoders.sentences import SentenceEncoder
from vqa.errors import UsageError
from vqa.graph import EventGraph, Source, Video
from vqa.graph.timeline import cut
from vqa.graphstore import GraphStore
from vqa.reasoning.answer import Answer, Explanation, Question, Step
from vqa.reasoning.program.across import combine, needed_labels
from vqa.reasoning.program.facts import Facts
from vqa.reasoning.program.habits import Habits
from vqa.reasoning.program.matching import Matcher
from vqa.reasoning.program.parse import parse
from vqa.reasoning.program.reasoner import MODEL, NOT_UNDERSTOOD, reason
from vqa.reasoning.program.sight import Sight
from vqa.reasoning.words import levels
from vqa.settings import Settings

Subject = tuple[Facts, Sight | None]

_VIDEOS_PER_HOLD = 50


class Asker:
    def __init__(self, store: GraphStore, settings: Settings) -> None:
        self._store = store
        self._matcher = Matcher(SentenceEncoder(settings.text_encoder))
        self._scorer = cache(lambda name: PhraseScorer(ImageTextEncoder(name, settings.device)))
        # Each is keyed by a checksum, so a change by another process is seen at once.
        self._graph = lru_cache(maxsize=1024)(lambda video_id, _, vectors: store.graph(video_id, vectors=vectors))
        self._facts = lru_cache(maxsize=64)(self._prepare)
        self._habits = lru_cache(maxsize=2)(lambda source, _: Habits(store.all_actions(source)))

    def pull(self, video: Video, start: float, end: float) -> Subject:
        """The video's facts, cut to the window before any reasoner sees them."""
        if start > video.duration:
            raise UsageError(f"the window starts at {start:g} s, after the video's end at {video.duration:g} s")
        return self._facts(video.id, self._store.revision(video.id), start, min(end, video.duration), end < math.inf)

    def ask(self, subject: Subject, question: Question, *, explain: bool = False) -> Answer:
        facts, sight = subject

        def habits() -> Habits:
            return self._habits(facts.graph.video.source, self._store.stamp())

        return reason(question.question, question.choices, facts, self._matcher, sight, habits, explain=explain)

    def _prepare(self, video_id: str, revision: int | None, start: float, end: float, closed: bool) -> Subject:
        def pulled(vectors: bool) -> EventGraph:
            graph = self._graph(video_id, revision, vectors)
            return cut(graph, start, end) if start > 0 or end < graph.video.duration else graph

        facts = Facts(pulled(False), start, is_excerpt=closed or start > 0)
        encoder = facts.graph.video.encoder
        sees = encoder and facts.graph.scenes
        return facts, Sight(facts, lambda: pulled(True), self._scorer(encoder)) if sees else None

    def ask_all(
        self, text: str, source: Source | None, since: datetime | None, until: datetime | None, explain: bool
    ) -> Answer:
        words, queries = parse(text)
        if not queries:
            return Answer(None, 0.0, MODEL, [], NOT_UNDERSTOOD)
        query = queries[0]
        videos = _one_per_name(self._store.videos(), source)
        if not videos:
            return Answer(None, 0.0, MODEL, [], "the library has no videos to ask about")
        if (since or until) and not any(video.recorded_at for video in videos):
            return Answer(None, 0.0, MODEL, [], "no video says when it was recorded")
        steps = []
        for labels in needed_labels(query, self._store.all_labels(), self._matcher):
            ids = self._store.ids_with_labels(labels)
            # What no label names may still be found by its embeddings.
            videos = [video for video in videos if video.id in ids or (not labels and video.encoder)]
            steps.append(Step(f"videos with one of the labels {labels}", [video.name for video in videos[:8]]))

        def answers() -> Iterator[tuple[Video, Answer]]:
            windows = [(video, window) for video in videos if (window := _recorded_between(video, since, until))]
            for first in range(0, len(windows), _VIDEOS_PER_HOLD):
                with self._store.held():
                    pulled = [
                        (video, self.pull(video, *window))
                        for video, window in windows[first : first + _VIDEOS_PER_HOLD]
                    ]
                yield from (
                    (video, self.ask(subject, Question(video=video.id, question=text))) for video, subject in pulled
                )

        answer = combine(query, answers())
        return replace(answer, explanation=Explanation(levels(words), str(query), steps)) if explain else answer


def _one_per_name(videos: list[Video], source: Source | None) -> list[Video]:
    """Without a source, labels stand only for names that have no pixels."""
    filmed = {video.name for video in videos if video.source == "pixels"}
    return [v for v in videos if v.source == source or (not source and (v.source == "pixels" or v.name not in filmed))]


def _recorded_between(video: Video, since: datetime | None, until: datetime | None) -> tuple[float, float] | None:
    """The window of the video that was recorded between the two moments."""
    if not since and not until:
        return 0.0, math.inf
    if video.recorded_at is None:
        return None
    began = video.recorded_at.astimezone()
    start = max(0.0, (since.astimezone() - began) / timedelta(seconds=1)) if since else 0.0
    end = min(video.duration, (until.astimezone() - began) / timedelta(seconds=1)) if until else video.duration
    return (round(start, 3), round(end, 3)) if end - start > 0.001 else None
