"""Finds the passages of one video that hold some words, or that mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np

from vqa.encoders.sentences import SentenceEncoder
from vqa.encoders.vectors import Vectors
from vqa.graph import EventGraph
from vqa.graph.screens import SURFACES, Block, Screen, blocks, screens
from vqa.graph.timeline import Span
from vqa.language.keywords import stem, tokens
from vqa.language.lexicon import can_be, kinds
from vqa.perception.passages import Passage, passages, shares, vectors_of

_SPELLED_ALIKE, _SHORTEST_MISSPELT = 0.8, 5
_NEXT_BREATH = 4.0  # seconds; a sentence after a longer pause doesn't go with the one before
_SHORTEST_SLIDE = 1.5  # seconds


@dataclass(frozen=True)
class Match:
    passage: Passage
    strength: float  # the chance that it is what was meant
    span: Span  # of the whole sentence or slide
    moment: float  # of the words themselves


class WordIndex:
    def __init__(self, graph: EventGraph, encoder: SentenceEncoder, media: Path | None) -> None:
        self.graph, self._encoder, self._media = graph, encoder, media
        self.passages = [passage for passage in passages(graph) if passage.source != "caption"]

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks(self.graph)

    @cached_property
    def slides(self) -> list[Screen]:
        """Screens with a title above the captions' place. One alone, among people, is no slide show."""
        titled = [s for s in screens(self.blocks) if not s.title.line.box or s.title.line.box[1] < 0.55]
        lasting = [screen for screen in titled if screen.end - screen.start >= _SHORTEST_SLIDE]
        return lasting if len(lasting) > 1 or not self._shows_things else []

    @cached_property
    def is_slide_show(self) -> bool:
        """With nothing else to look at."""
        return bool(self.slides) and not self._shows_things

    @cached_property
    def _shows_things(self) -> bool:
        return any(entity.label not in SURFACES for entity in self.graph.entities)

    @cached_property
    def vectors(self) -> Vectors:
        return vectors_of(self.passages, self._encoder, self._media, self.graph.video.id)

    def of(self, source: str | None, span: Span | None = None) -> list[int]:
        """The rows of those passages."""
        return [
            row
            for row, passage in enumerate(self.passages)
            if source in (None, passage.source) and (not span or (passage.start < span[1] and passage.end > span[0]))
        ]

    def around(self, row: int) -> list[int]:
        """With the sentences on either side, or the text that is on screen with it."""
        own = self.passages[row]
        if own.source == "text":
            middle = (own.start + own.end) / 2
            return self.of("text", (middle, middle + 1e-3)) or [row]
        near = (n for n in (row - 1, row, row + 1) if 0 <= n < len(self.passages))
        return [
            n
            for n in near
            if (other := self.passages[n]).source == "speech"
            and max(other.start - own.end, own.start - other.end) < _NEXT_BREATH
        ]

    def setting(self, row: int) -> list[int]:
        """As `around`, with the slide that a sentence is spoken over."""
        own = self.passages[row]
        middle = (own.start + own.end) / 2
        return sorted({*self.around(row), *self.of("text", (middle, middle + 1e-3))})

    def similarities(self, text: str) -> Vectors:
        """(N,)"""
        return self.vectors @ self._encoder.phrases([text])[0]

    def holding(self, terms: Sequence[str]) -> Vectors:
        """(N, terms): 1 where a passage has the keyword, another spelling of it, or a word for a kind of it."""
        columns = [shares(self.passages, [term, *self._stand_ins(term)]).max(axis=1) for term in terms]
        found = np.array(columns, np.float32).reshape(len(terms), len(self.passages)).T
        for n in range(1, len(terms)):  # "bee keeping" for "beekeeping"
            found[:, n - 1 : n + 1] += shares(self.passages, [terms[n - 1] + terms[n]])
        return found.clip(0, 1)

    def _stand_ins(self, term: str) -> list[str]:
        narrower, unknown = self._vocabulary
        if term in self._stems or len(term) < _SHORTEST_MISSPELT or not term.isalpha():
            return narrower.get(term, [])
        # Two words of the dictionary are two words, however alike.
        spellings = unknown if can_be(term) else self._stems
        return narrower.get(term, []) + get_close_matches(
            term, [s for s in spellings if s[0] == term[0]], 2, _SPELLED_ALIKE
        )

    @cached_property
    def _stems(self) -> set[str]:
        return {term for passage in self.passages for term in passage.terms.split()}

    @cached_property
    def _vocabulary(self) -> tuple[dict[str, list[str]], list[str]]:
        """For each broader word the narrower ones that occur; and the words that no dictionary has."""
        narrower: dict[str, list[str]] = {}
        words = sorted({word for passage in self.passages for word in passage.wording.split() if word.isalpha()})
        for word in words:
            for kind in kinds(word) - {"person", "place", "room"}:
                narrower.setdefault(stem(kind), []).append(stem(word))
        return narrower, [stem(word) for word in words if not can_be(word)]


def moment_of(passage: Passage, terms: Sequence[str]) -> float:
    """Words are taken to be spoken at an even pace."""
    words = tokens(passage.text)
    places = [n + 0.5 for n, word in enumerate(words) if stem(word) in terms]
    share = float(np.median(places)) / len(words) if places and passage.source == "speech" else 0.5
    return round(passage.start + share * (passage.end - passage.start), 2)
