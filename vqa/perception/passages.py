"""A video's words in pieces that can be retrieved: spoken sentences, blocks of on-screen text, and captions."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from vqa.encoders.sentences import SentenceEncoder
from vqa.encoders.vectors import Vectors
from vqa.graph import Box, EventGraph, Speech
from vqa.graph.screens import blocks
from vqa.language.keywords import implied, keywords, tokens

Source = Literal["speech", "text", "caption"]

_PAUSE, _LONGEST = 1.5, 200  # the seconds, and the characters, past which subtitles aren't joined into a sentence
_SENTENCE_END = re.compile(r"[.!?\u2026\u3002\uff01\uff1f][\"')\u201d]?$")
TITLED = "Text on screen: "  # how the caption of a slide begins
_QUOTING = {"speech": "said", "text": "on screen", "caption": "caption"}


class Passage(Struct, frozen=True, array_like=True, gc=False):
    source: Source
    text: str
    start: float
    end: float
    score: float
    box: Box | None
    wording: str  # its tokens, each between spaces
    terms: str  # its keywords, likewise

    @classmethod
    def of(
        cls, source: Source, text: str, start: float, end: float, score: float = 1.0, box: Box | None = None
    ) -> Passage:
        return cls(source, text, start, end, score, box, spaced(tokens(text)), spaced(keywords(text) + implied(text)))

    @property
    def quoted(self) -> str:
        return f'{_QUOTING[self.source]}: "{self.text}"'


def spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def passages(graph: EventGraph) -> list[Passage]:
    """By source, and then in time order."""
    written = (block.line for block in blocks(graph))
    shots = (shot for shot in graph.shots if not (shot.caption or "").startswith(TITLED))  # those only repeat the text
    return [
        *(Passage.of("speech", line.text, line.start, line.end, line.score) for line in sentences(graph.speech)),
        *(Passage.of("text", line.text, line.start, line.end, line.score, line.box) for line in written),
        *(Passage.of("caption", shot.caption, shot.start, shot.end) for shot in shots if shot.caption),
    ]


def sentences(lines: list[Speech]) -> Iterator[Speech]:
    """Subtitles break anywhere."""
    last: Speech | None = None
    for line in lines:
        is_open = last and not _SENTENCE_END.search(last.text) and len(last.text + line.text) < _LONGEST
        if last and is_open and line.start - last.end < _PAUSE:
            last = replace(last, text=f"{last.text} {line.text}", end=line.end, score=min(last.score, line.score))
        else:
            yield from filter(None, [last])
            last = line
    yield from filter(None, [last])


def vectors_of(found: Sequence[Passage], encoder: SentenceEncoder, media: Path | None, video: str) -> Vectors:
    """(N, D) for N of at least 1. They are kept among the video's files in `media`, and so go when it does."""
    return encoder.phrases.kept_in(media / f"{video}.words.sqlite" if media else None, [p.text for p in found])


def shares(found: Sequence[Passage], terms: Sequence[str]) -> Vectors:
    """(N, terms): 1 where a passage has the keyword."""
    columns = [[needle in passage.terms for passage in found] for needle in (f" {term} " for term in terms)]
    return np.array(columns, np.float32).reshape(len(terms), len(found)).T
