"""Ranks moments across the library by their labels and their pictures."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.graph import Source, Video
from vqa.language.mentions import LabelIndex, mentions
from vqa.library.catalog import Catalog, one_per_name
from vqa.library.search_index import Entry, entries
from vqa.perception.encoders import TextEncoders
from vqa.perception.scorer import chance
from vqa.reasoning.answer import Found

# Chosen on Charades-STA sentences.
_EVEN = 3.0  # the standard score at which pictures are as likely as not to show the text
_LEAST_SCORE = 0.05
_SHORTLIST = 20  # rows for each result that is wanted
_UNRELATED_SIMILARITY = 0.4
_SIMILARITY_RANGE = 0.5
_WORD_WEIGHT = 0.6
_SIMILARITY_WEIGHT = 0.4
_STEEPNESS = 1.2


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
        standard = (self.vectors @ self._scorer.directions([text], "actions")[0] - self._usual) / self._spread
        return chance(standard, _EVEN, steepness=_STEEPNESS)


class Searcher:
    def __init__(self, catalog: Catalog, encoders: TextEncoders) -> None:
        self._catalog, self._encoders = catalog, encoders
        self._index = lru_cache(maxsize=1)(self._load)

    def search(self, text: str, limit: int, source: Source | None) -> list[Found]:
        videos, labels, pictures = self._index(source, self._catalog.store.stamp())
        hits: list[tuple[float, int, float, float, str | None]] = []
        parts: list[_Labels | _Pictures] = [labels, *pictures]
        for part in parts:
            scores = part.scores(text)
            rows = np.flatnonzero(scores >= _LEAST_SCORE)
            if len(rows) > _SHORTLIST * limit:
                rows = rows[np.argpartition(-scores[rows], _SHORTLIST * limit)[: _SHORTLIST * limit]]
            for row in rows:
                label = labels.texts[labels.numbers[row]] if part is labels else None
                start, end = part.rows.spans[row].tolist()
                hits.append((float(scores[row]), int(part.rows.videos[row]), start, end, label))
        return _moments(sorted(hits, key=lambda hit: (-hit[0], *hit[1:4])), videos)[:limit]

    def _load(self, source: Source | None, _stamp: object) -> tuple[list[Video], _Labels, list[_Pictures]]:
        by_id = dict(entries(self._catalog))
        videos = [video for video in one_per_name(self._catalog.store.videos(), source) if video.id in by_id]
        by_encoder: dict[str, dict[int, Entry]] = defaultdict(dict)
        for number, video in enumerate(videos):
            if video.encoder and by_id[video.id].seen:
                by_encoder[video.encoder][number] = by_id[video.id]
        pictures = [_Pictures(found, encoder, self._encoders) for encoder, found in by_encoder.items()]
        return videos, _Labels([by_id[video.id] for video in videos], self._encoders), pictures


def _moments(hits: list[tuple[float, int, float, float, str | None]], videos: list[Video]) -> list[Found]:
    """Hits that touch are one moment, with the best one's times. A label and a picture that agree add up."""
    groups: dict[int, list[tuple[float, float, dict[bool, tuple[float, str | None]]]]] = defaultdict(list)
    for score, video, start, end, label in hits:
        near = next((best for first, last, best in groups[video] if start <= last + 2 and end >= first - 2), None)
        if near is None:
            groups[video].append((start, end, near := {}))
        near.setdefault(label is not None, (score, label))
    found = []
    for video, moments in groups.items():
        for start, end, best in moments:
            (said, label), (seen, _) = (best.get(by_label, (0.0, None)) for by_label in (True, False))
            found.append(
                Found(videos[video].name, videos[video].id, start, end, label, round(said + seen - said * seen, 3))
            )
    return sorted(found, key=lambda moment: (-moment.score, moment.video, moment.start))
