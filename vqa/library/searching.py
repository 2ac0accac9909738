"""Ranks moments across the library by their labels, pictures and words, and has the VLM look at the best."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.graph import ScreenText, Source, Video
from vqa.language.matching import LIKELY
from vqa.language.mentions import LabelIndex, mentions
from vqa.library.catalog import Catalog
from vqa.library.frames import frames_at
from vqa.library.lookup import titled
from vqa.library.search_index import Entry, entries
from vqa.library.word_search import WordHit, WordSearch, is_quoted
from vqa.perception.encoders import TextEncoders
from vqa.perception.frames import NoFrames
from vqa.perception.scorer import chance, log_odds
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import Pictures, View, Vlm
from vqa.perception.vlm.hiding import boxes_at
from vqa.perception.vlm.views import load
from vqa.reasoning.answer import Found
from vqa.reasoning.vlm import confidence

# Chosen on half of the searches in benchmarks/, for the default encoder.
_PLAIN_WEIGHT, _STANDARD_WEIGHT, _EVEN = 65.0, 0.8, 9.8
_LEAST_SCORE = 0.02
_SHORTLIST = 20  # rows for each result that is wanted
_UNRELATED_SIMILARITY = 0.4
_SIMILARITY_RANGE = 0.5
_WORD_WEIGHT = 0.6
_SIMILARITY_WEIGHT = 0.4

MOST_LOOKS = 8  # moments in one search
_TOUCHING = 2.0  # seconds
_HOPELESS = -1.5  # log odds that no look could make up for
_LEAST_LABEL_SCORE = 0.25
_LEAST_WORDS, _FAINTEST_WORDS = 0.25, 0.05  # the score from which a passage is listed, and its video is asked


@dataclass
class _Moment:
    video: Video
    start: float
    end: float
    middle: float  # of the stretch whose pictures fit best
    label: str | None = None
    said: float = 0.0  # how well the label fits
    seen: float = 0.0  # how well the pictures do
    caption: WordHit | None = None  # where that is its label

    @property
    def score(self) -> float:
        said = self.said ** (1 if self.video.source == "labels" else 2)  # a label from pixels is itself in doubt
        return said + self.seen - said * self.seen


@dataclass(frozen=True)
class _Rows:
    videos: NDArray[np.int64]  # (N,)
    spans: NDArray[np.float64]  # (N, 2)


class _Labels:
    def __init__(self, found: list[Entry], encoders: TextEncoders) -> None:
        numbers: dict[str, int] = {}
        rows = [
            (n, numbers.setdefault(row[0], len(numbers)), *row[1:]) for n, e in enumerate(found) for row in e.labelled
        ]
        table = np.array(rows).reshape(-1, 5)
        self.rows, self._scores = _Rows(table[:, 0].astype(int), table[:, 2:4]), table[:, 4].astype(np.float32)
        self.texts, self.numbers = list(numbers), table[:, 1].astype(int)
        self._phrases = encoders.sentences.phrases
        self._vectors = self._phrases(self.texts or ["nothing"])[: len(self.texts)]
        self._index = LabelIndex(len(self.texts))
        for number, text in enumerate(self.texts):
            for concept in {concept for mention in mentions(text) for concept, fit in mention.concepts if fit == 1}:
                self._index.add(number, concept)

    def scores(self, text: str) -> Vectors:
        """(N,) from the share of the text's words that a label has, since embeddings confuse opposites."""
        named = [self._index.strengths(mention) for mention in mentions(text) if mention.needed]
        alike = ((self._vectors @ self._phrases([text])[0] - _UNRELATED_SIMILARITY) / _SIMILARITY_RANGE).clip(0, 1)
        return np.asarray(
            ((_WORD_WEIGHT * sum(named) / max(len(named), 1) + _SIMILARITY_WEIGHT * alike) ** 2)[self.numbers]
            * self._scores
        )


class _Pictures:
    """The vectors of one encoder, scaled so that one product with a phrase gives standard scores."""

    def __init__(self, found: dict[int, Entry], encoder: str, encoders: TextEncoders) -> None:
        spans = np.array([span for entry in found.values() for span in entry.seen])
        self.rows = _Rows(np.repeat(list(found), [len(entry.seen) for entry in found.values()]), spans)
        packed = np.frombuffer(b"".join(entry.vectors for entry in found.values()), "<f2")
        self._scorer, self.vectors = encoders.scorer(encoder), packed.reshape(len(spans), -1).astype(np.float32)
        self._usual, self._spread = self._scorer.baseline(self.vectors, "actions")

    def scores(self, text: str) -> Vectors:
        """(N,) chances. A plain similarity tells best whether a thing is there, and the standard score what it is."""
        phrases = np.stack([self._scorer.caption(text), self._scorer.directions([text], "actions")[0]])
        plain, directed = phrases @ self.vectors.T
        return chance(_PLAIN_WEIGHT * plain + _STANDARD_WEIGHT * (directed - self._usual) / self._spread, _EVEN, 1.0)


@dataclass(frozen=True)
class _Index:
    videos: list[Video]
    commanding: dict[str, list[ScreenText]]  # by video id
    labels: _Labels
    pictures: list[_Pictures]
    words: WordSearch


class Searcher:
    def __init__(self, catalog: Catalog, encoders: TextEncoders, vlm: Callable[[], Vlm] | None) -> None:
        self._catalog, self._encoders, self._vlm = catalog, encoders, vlm
        self._index = lru_cache(maxsize=1)(self._load)

    def search(self, text: str, limit: int, source: Source | None) -> list[Found]:
        index, looks = self._index(source, self._catalog.store.stamp()), 0
        hits = index.words.hits(text, _LEAST_LABEL_SCORE, _SHORTLIST * limit)
        likely = _distinct([hit for hit in hits if hit.score >= LIKELY], is_quoted(text))
        found = [(hit.score, _quoted(index.videos[hit.video], hit)) for hit in likely]
        for moment in [] if is_quoted(text) else _candidates(index, text, limit, hits)[: limit + MOST_LOOKS]:
            score, least = moment.said, _LEAST_LABEL_SCORE
            if moment.video.source == "pixels":
                odds, seen, least = log_odds(moment.score), 0.0, LIKELY
                if looks < MOST_LOOKS and odds > _HOPELESS:
                    seen, looks = self._look(text, moment, index.commanding[moment.video.id]), looks + 1
                score = confidence.chance(confidence.FOUND, seen, odds)
            if score >= least:
                found.append((score + moment.score / 1000, _shown(moment, score)))  # to break ties among the surest
        return [moment for _, moment in sorted(found, key=lambda pair: -pair[0])[:limit]]

    def with_words_near(self, text: str, source: Source | None) -> list[str]:
        """The ids of the videos in which something like it is said or written, best first."""
        index = self._index(source, self._catalog.store.stamp())
        hits = (hit for hit in index.words.hits(text, _FAINTEST_WORDS) if hit.passage.source != "caption")
        return list(dict.fromkeys(index.videos[hit.video].id for hit in hits))

    def best_scores(self, text: str, source: Source | None) -> dict[str, float]:
        """For the likelier videos, by id, how well their best moment fits, without a look."""
        index = self._index(source, self._catalog.store.stamp())
        hits = index.words.hits(text, _LEAST_LABEL_SCORE, _SHORTLIST * MOST_LOOKS)
        return {moment.video.id: moment.score for moment in reversed(_candidates(index, text, MOST_LOOKS, hits))}

    def _look(self, text: str, moment: _Moment, commanding: list[ScreenText]) -> float:
        """The VLM's log odds that the moment's middle frame shows the text. 0 when it can't look."""
        if self._vlm is None:
            return 0.0

        loader = partial(load, lambda times: frames_at(self._catalog, moment.video, list(times)))
        view = View(moment.middle, hidden=boxes_at(commanding, moment.middle))
        pictures = Pictures(moment.video.id, (view,), loader, self._catalog.media)
        try:
            return log_odds(self._vlm().ask(pictures, [prompts.shows(" ".join(text.lower().split()))])[0].shares[0])
        except NoFrames:
            return 0.0

    def _load(self, source: Source | None, _stamp: object) -> _Index:
        by_id = entries(self._catalog, self._encoders.sentences)
        videos = [video for video in titled(self._catalog.store.videos(), source) if video.id in by_id]
        by_encoder: dict[str, dict[int, Entry]] = defaultdict(dict)
        for number, video in enumerate(videos):
            if video.encoder and by_id[video.id].seen:
                by_encoder[video.encoder][number] = by_id[video.id]
        pictures = [_Pictures(found, encoder, self._encoders) for encoder, found in by_encoder.items()]
        own, commanding = [by_id[video.id] for video in videos], {key: e.commanding for key, e in by_id.items()}
        words = WordSearch(own, self._encoders.sentences)
        return _Index(videos, commanding, _Labels(own, self._encoders), pictures, words)


def _candidates(index: _Index, text: str, limit: int, words: list[WordHit]) -> list[_Moment]:
    hits: list[tuple[float, int, float, float, str | None]] = []
    parts: list[_Labels | _Pictures] = [index.labels, *index.pictures]
    for part in parts:
        scores = part.scores(text)
        rows = np.flatnonzero(scores >= _LEAST_SCORE)
        if len(rows) > _SHORTLIST * limit:
            rows = rows[np.argpartition(-scores[rows], _SHORTLIST * limit)[: _SHORTLIST * limit]]
        for row in rows:
            label = index.labels.texts[index.labels.numbers[row]] if part is index.labels else None
            start, end = part.rows.spans[row].tolist()
            hits.append((float(scores[row]), int(part.rows.videos[row]), start, end, label))
    captions = [hit for hit in words if hit.passage.source == "caption"]
    return _moments(sorted(hits, key=lambda hit: (-hit[0], *hit[1:4])), captions, index.videos)


def _moments(
    hits: list[tuple[float, int, float, float, str | None]], captions: list[WordHit], videos: list[Video]
) -> list[_Moment]:
    """Hits that touch are one moment, with the best one's times. A label and a picture that agree add up."""
    groups: dict[int, list[_Moment]] = defaultdict(list)

    def moment(video: int, start: float, end: float, reach: float) -> _Moment:
        near = next((m for m in groups[video] if start <= m.end + reach and end >= m.start - reach), None)
        if near is None:
            groups[video].append(near := _Moment(videos[video], start, end, round((start + end) / 2, 2)))
        return near

    for score, video, start, end, label in hits:
        near = moment(video, start, end, _TOUCHING)
        if label is None and not near.seen:
            near.seen, near.middle = score, round((start + end) / 2, 2)
        elif label is not None and not near.said:
            near.said, near.label = score, label
    for hit in captions:  # last, since a shot is longer than what happens in it
        near = moment(hit.video, hit.passage.start, hit.passage.end, -_TOUCHING / 4)
        if hit.score > near.said:
            near.said, near.label, near.caption = min(hit.score, 1.0), hit.passage.text, hit
    return sorted((m for moments in groups.values() for m in moments), key=lambda m: (-m.score, m.video.name, m.start))


def _shown(moment: _Moment, score: float) -> Found:
    where = moment.video.name, moment.video.id, moment.start, moment.end
    if moment.said < _LEAST_LABEL_SCORE:
        return Found(*where, None, round(score, 3))
    caption = moment.caption
    return Found(
        *where, moment.label, round(score, 3), "caption" if caption else "label", bool(caption and caption.is_exact)
    )


def _distinct(hits: list[WordHit], with_captions: bool) -> list[WordHit]:
    """Text that a video shows again and again is listed once."""
    kept = (
        hit
        for hit in reversed(hits)
        if hit.score >= _LEAST_WORDS and (with_captions or hit.passage.source != "caption")
    )
    return list({(h.video, h.passage if h.passage.source == "speech" else h.passage.text): h for h in kept}.values())[
        ::-1
    ]


def _quoted(video: Video, hit: WordHit) -> Found:
    found = hit.passage
    return Found(
        video.name, video.id, found.start, found.end, found.text, round(hit.score, 3), found.source, hit.is_exact
    )
