"""One question put to the whole library: the graphs screen every video, and the likeliest few are looked at."""

import math
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from vqa.graph import Source, Video
from vqa.graph.timeline import Span
from vqa.graphstore import GraphStore
from vqa.language.form import form_of
from vqa.language.parse import NOT_UNDERSTOOD, parse
from vqa.language.syntax import Ask, Query
from vqa.language.words import levels, read_words
from vqa.library.asking import Asker
from vqa.library.lookup import titled
from vqa.library.searching import Searcher
from vqa.library.word_survey import by_words
from vqa.reasoning import aggregate
from vqa.reasoning.answer import Answer, Explanation, Question, Step
from vqa.reasoning.base import Costly, Reasoner
from vqa.reasoning.gaps import hides_something
from vqa.reasoning.limits import beyond_pictures
from vqa.reasoning.period import Period
from vqa.reasoning.words.reasoner import WordsReasoner

MOST_LOOKS = 8  # videos

_VIDEOS_PER_HOLD = 50
_WHOLE = (0.0, math.inf)
_NAMES_EXPLAINED = 8
_ABOUT_ALL = r"(all|every|each)( of)?( the| my)? (video|clip|recording)s?"
_WITHIN_A_VIDEO = ("seconds", "from start", "from end", "share")  # the scales of clocks that need no date


class Survey:
    def __init__(self, store: GraphStore, asker: Asker, searcher: Callable[[], Searcher], reasoner: Reasoner) -> None:
        self._store, self._asker, self._searcher, self._reasoner = store, asker, searcher, reasoner
        self._windows: dict[str, Span] = {}
        self._steps: list[Step] = []

    def ask(self, text: str, source: Source | None, period: Period | None, explain: bool) -> Answer:
        if not (videos := titled(self._store.videos(), source)):
            return self._refusal("the library is empty")
        form = form_of(text)
        needs_time = any(clock.scale not in _WITHIN_A_VIDEO for clock in form.clocks)
        undated = sum(_is_undated(video, period, needs_time=needs_time) for video in videos)
        verb = "was" if undated == 1 else "were"
        left_out = f"{undated} of {len(videos)} videos {verb} left out for lack of a recording time"
        if undated == len(videos):
            return self._refusal(f"no video says when it was recorded, so {left_out}; `vqa set` gives one")
        self._windows = {video.id: span for video in videos if (span := period.window(video) if period else _WHOLE)}
        videos, gaps = [video for video in videos if video.id in self._windows], self._store.gaps()
        partial = [v.name for v in videos if v.id in gaps and hides_something(gaps[v.id], [self._within(v)])]
        doubts = [left_out] * bool(undated)
        doubts += [f"parts of {aggregate.listed(partial)} couldn't be read"] * bool(partial)
        answer = self._answer(text, source, videos, explain)
        if doubts:
            answer = aggregate.despite("; ".join(doubts), answer, is_about_all=form.has(_ABOUT_ALL))
        return aggregate.with_ids(answer, videos)

    def _within(self, video: Video) -> Span:
        return self._windows[video.id][0], min(self._windows[video.id][1], video.duration)

    def _answer(self, text: str, source: Source | None, videos: list[Video], explain: bool) -> Answer:
        if heard := self._by_words(text, source, videos):
            return (
                replace(heard, explanation=Explanation(levels(read_words(text)), "", self._steps)) if explain else heard
            )
        if any(video.source == "pixels" for video in videos) and (why := beyond_pictures(form_of(text))):
            return self._refusal(why)
        ranking = aggregate.ranking_of(text)
        if ranking and not ranking.question:
            return aggregate.by_length(ranking, videos, self._reasoner.name)
        words, queries = parse(text := ranking.question if ranking else text)
        if not queries or aggregate.ranks_videos(queries[0]):
            return self._refusal("videos can only be ranked by a count or a length" if queries else NOT_UNDERSTOOD)
        screen = self._reasoner.screen if isinstance(self._reasoner, Costly) else self._reasoner
        answers = {v.id: (v, a) for v, a in self._ask_each(text, self._narrowed(videos, queries[0]), screen)}
        filmed = [video for video in videos if video.source == "pixels"]
        if filmed and screen is not self._reasoner:
            answers |= {
                v.id: (v, a)
                for v, a in self._ask_each(text, self._likeliest(text, source, filmed, answers), self._reasoner)
            }
        looked = [video.name for video, answer in answers.values() if answer.model != screen.name]
        self._steps += [Step("videos looked at", looked)] * bool(looked)
        name = next((answer.model for _, answer in answers.values() if answer.model != screen.name), screen.name)
        if ranking:
            answer = aggregate.ranked(ranking, [*answers.values()], videos, name)
        else:
            answer = aggregate.combine(
                queries[0].what if isinstance(queries[0], Ask) else "", answers.values(), len(videos), name
            )
        answer = aggregate.with_doubt(answer, len(filmed) - len(looked), len(filmed))
        return (
            replace(answer, explanation=Explanation(levels(words), str(queries[0]), self._steps)) if explain else answer
        )

    def _by_words(self, text: str, source: Source | None, videos: list[Video]) -> Answer | None:
        if not isinstance(reasoner := self._reasoner, WordsReasoner):
            return None
        if not self._store.has_words() and all(video.source == "labels" for video in videos):
            return None

        def ask_each(question: str, chosen: list[Video], may_look: bool) -> Iterator[tuple[Video, Answer]]:
            self._steps.append(Step("videos whose words were asked", [v.name for v in chosen[:_NAMES_EXPLAINED]]))
            return self._ask_each(question, chosen, reasoner if may_look else reasoner.words_alone)

        def near(topic: str) -> list[str]:
            return self._searcher().with_words_near(topic, source) if self._store.has_words() else []

        return by_words(text, videos, near, ask_each)

    def _refusal(self, why: str) -> Answer:
        return Answer(None, 0.0, self._reasoner.name, [], why)

    def _narrowed(self, videos: list[Video], query: Query) -> list[Video]:
        for labels in aggregate.needed_labels(query, self._store.all_labels(), self._asker.matcher):
            ids = self._store.ids_with_labels(labels)
            # What no label names may still be found by its embeddings.
            videos = [video for video in videos if video.id in ids or (not labels and video.encoder)]
            self._steps.append(
                Step(f"videos with one of the labels {labels}", [v.name for v in videos[:_NAMES_EXPLAINED]])
            )
        return videos

    def _likeliest(
        self, text: str, source: Source | None, videos: list[Video], answers: dict[str, tuple[Video, Answer]]
    ) -> list[Video]:
        """By the graph's answer and by the pictures, so that what the detector missed gets its turn."""
        pictured = self._searcher().best_scores(form_of(text).gist, source) if len(videos) > MOST_LOOKS else {}
        found = {key: answer for key, (_, answer) in answers.items() if answer.answer and not answer.is_negative}

        def promise(video: Video) -> float:
            answer = found.get(video.id)
            count = answer.value if answer and type(answer.value) is int else 1
            return pictured.get(video.id, 0.0) + (answer.confidence * count if answer else 0.0)

        return sorted(videos, key=promise, reverse=True)[:MOST_LOOKS]

    def _ask_each(self, text: str, videos: list[Video], reasoner: Reasoner) -> Iterator[tuple[Video, Answer]]:
        for first in range(0, len(videos), _VIDEOS_PER_HOLD):
            with self._store.held():
                pulled = [
                    (v, self._asker.pull(v, *self._windows[v.id])) for v in videos[first : first + _VIDEOS_PER_HOLD]
                ]
            for video, context in pulled:
                question = Question(video=video.id, question=text)
                yield video, self._asker.ask(context, question, reasoner, explain=False, among_many=True)


def _is_undated(video: Video, period: Period | None, *, needs_time: bool) -> bool:
    """Whether the period or the question needs a recording time that it lacks."""
    return bool(period and period.cannot_place(video)) or (
        needs_time and (not video.recorded_at or video.has_only_a_day)
    )
