"""One question about a video's words: what it asks, within which time, and how its answer is given."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from vqa.encoders.reader import Reader
from vqa.graph import EventGraph
from vqa.graph.timeline import Span, clock
from vqa.language.form import Form
from vqa.perception.passages import Passage
from vqa.reasoning.answer import Answer, Evidence, Sighting, Step, Value
from vqa.reasoning.words.index import WordIndex

MODEL = "program"
MOST_EVIDENCE = 8

_STAGES = {"speech": ("speech", "sound"), "text": ("screen_text", "on-screen text")}


@dataclass(frozen=True)
class Inquiry:
    text: str  # the question's words without its times, and with stand-ins for its quotations
    form: Form
    quotes: dict[str, str]
    index: WordIndex
    reader: Reader
    span: Span | None = None  # that the question is limited to
    side: int = 0  # 1 where it asks what follows the span's start, and -1 for what leads up to its end
    steps: list[Step] = field(default_factory=list)

    @property
    def graph(self) -> EventGraph:
        return self.index.graph

    def unquoted(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self.quotes.get(word[0], word[0]), text)

    def rows(self, source: str | None) -> list[int]:
        """The passages in its span."""
        return self.index.of(source, self.span)

    def passages(self, source: str | None) -> list[Passage]:
        return [self.index.passages[row] for row in self.rows(source)]

    def is_within(self, start: float, end: float) -> bool:
        first, last = self.span or (-math.inf, math.inf)
        return start < last and end > first

    def unread(self, source: str | None) -> Answer | None:
        """The refusal for a video whose stage hasn't run."""
        stage, name = _STAGES[source or "speech"]
        if self.graph.has_run(stage) or self.index.of(source):
            return None
        if self.graph.video.source == "labels":
            return unknown(f"this graph has no {name}")
        return unknown(f"this video's {name} hasn't been read; run `vqa ingest` on it with the setting `{stage}` on")


def evidence(passages: Iterable[Passage]) -> list[Evidence]:
    return [
        Evidence(p.start, p.end, p.quoted, (Sighting((p.start + p.end) / 2, "text", p.box, ""),) if p.box else ())
        for p in list(dict.fromkeys(passages))[:MOST_EVIDENCE]
    ]


def told(
    text: str, confidence: float, shown: list[Evidence], *, value: Value = None, reason: str | None = None
) -> Answer:
    return Answer(text, round(confidence, 3), MODEL, shown[:MOST_EVIDENCE], reason, value=value)


def truth(is_so: bool, confidence: float, shown: list[Evidence], reason: str | None = None) -> Answer:
    return told("yes" if is_so else "no", confidence, shown, value=is_so, reason=reason)


def timed(span: Span, confidence: float, shown: list[Evidence]) -> Answer:
    return told(f"{clock(span[0])} to {clock(span[1])}", confidence, shown, value=span[0])


def unknown(reason: str, shown: list[Evidence] | None = None) -> Answer:
    return Answer(None, 0.0, MODEL, shown or [], reason)
