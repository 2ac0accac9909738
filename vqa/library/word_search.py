"""Ranks the library's speech, on-screen text and captions by their words and by their meaning."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.sentences import SentenceEncoder
from vqa.encoders.vectors import Vectors
from vqa.language.about_words import reference
from vqa.language.keywords import keywords, tokens
from vqa.library.search_index import Entry
from vqa.perception.passages import Passage, shares, spaced
from vqa.perception.scorer import chance

# One word that is spoken ranks under a picture that surely shows it.
_PHRASE, _ALL_KEYWORDS, _ONE_WORD, _MOST_BY_MEANING = 0.98, 0.85, 0.8, 0.75
_EVEN, _STEEPNESS, _KEYWORD_WEIGHT = 0.55, 14.0, 0.15  # of the cosine similarity
# Short lines are easily alike, and captions more so: "a man in a kitchen" says nothing of his trumpet.
_STRICTER = {"speech": 0.0, "text": 0.08, "caption": 0.35}
_QUOTES = "\"'\u201c\u201d\u2018\u2019"


@dataclass(frozen=True)
class WordHit:
    video: int
    passage: Passage
    score: float
    is_exact: bool


class WordSearch:
    def __init__(self, found: list[Entry], encoder: SentenceEncoder) -> None:
        self._encoder, self._passages = encoder, [passage for entry in found for passage in entry.passages]
        self._videos = np.repeat(np.arange(len(found)), [len(entry.passages) for entry in found])
        self._handicaps = np.array([_STRICTER[p.source] for p in self._passages], np.float32)
        packed = np.frombuffer(b"".join(entry.meanings for entry in found), "<f2")
        self._vectors = packed.reshape(len(self._passages) or 1, -1).astype(np.float32)

    def hits(self, text: str, least: float, most: int | None = None) -> list[WordHit]:
        """Best first. A text in quotes is found only as it stands, and "he mentions rain" only in speech."""
        if not self._passages or not tokens(text):
            return []
        scores, is_exact = self._scores(text, is_quoted=is_quoted(text))
        if (meant := reference(" ".join(text.lower().split()))) and meant.topic and not meant.may_be_a_thing:
            own, is_own = self._scores(meant.topic, is_quoted=meant.is_literal)
            own *= [p.source == meant.source if meant.source else p.source != "caption" for p in self._passages]
            scores, is_exact = np.maximum(scores, own), np.where(own > scores, is_own, is_exact)
        rows = np.flatnonzero(scores >= least)
        rows = rows[np.argsort(-scores[rows], kind="stable")[:most]]
        return [WordHit(int(self._videos[n]), self._passages[n], float(scores[n]), bool(is_exact[n])) for n in rows]

    def _scores(self, text: str, *, is_quoted: bool) -> tuple[Vectors, NDArray[np.bool_]]:
        """(N,) each: how well a passage fits, and whether it has the very words."""
        words, terms = tokens(text), list(dict.fromkeys(keywords(text)))
        needle = spaced(words)
        exact = np.array([needle in p.wording for p in self._passages]) * np.float32(
            _PHRASE if words[1:] else _ONE_WORD
        )
        if is_quoted or not terms:
            return exact, exact > 0
        share = shares(self._passages, terms).mean(axis=1)
        alike = self._vectors @ self._encoder.phrases([text])[0]
        meaning = _MOST_BY_MEANING * chance(alike + _KEYWORD_WEIGHT * share - self._handicaps, _EVEN, _STEEPNESS)
        whole = (share == 1) * np.float32(_ALL_KEYWORDS if terms[1:] else _MOST_BY_MEANING)
        return np.maximum.reduce([exact, whole, meaning]) + alike / 100, exact > 0


def is_quoted(text: str) -> bool:
    return len(text := text.strip()) > 2 and text[0] in _QUOTES and text[-1] in _QUOTES
