"""What a reasoner is, and what it is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from vqa.graph import EventGraph, Source, Video
from vqa.perception.encoders import TextEncoders
from vqa.perception.frames import Frame
from vqa.reasoning.answer import Answer, Question
from vqa.reasoning.facts import Facts
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.settings import Settings


class NoFrames(Exception):
    """The video's pictures can't be had; the message says why."""


class Context:
    """One video, already cut to the question's window. It lasts from one question to the next, and is hashable."""

    def __init__(
        self, facts: Facts, with_vectors: Callable[[], EventGraph], decode: Callable[[list[float]], Iterable[Frame]]
    ) -> None:
        self.facts = facts
        self._with_vectors, self._decode = with_vectors, decode

    @property
    def video(self) -> Video:
        return self.facts.graph.video

    @cached_property
    def with_vectors(self) -> EventGraph:
        """The graph with its embeddings, which are pulled on first use."""
        return self._with_vectors()

    def frames(self, times: Iterable[float]) -> list[Frame]:
        """The pictures at those times, earliest first and never from outside the window. May raise `NoFrames`."""
        return list(self._decode([min(max(t, self.facts.start), self.facts.end) for t in times]))


class Reasoner(Protocol):
    name: str  # as answers give it

    def answer(self, question: Question, context: Context, *, explain: bool, among_many: bool) -> Answer:
        """`among_many` says that the whole library is asked, so that this video most likely doesn't match."""


@dataclass(frozen=True)
class Resources:
    """What a library lends its reasoners."""

    settings: Settings
    encoders: TextEncoders
    transitions: Callable[[Source], Transitions]


@dataclass(frozen=True)
class Options:
    """Which reasoner a caller wants. A `checkpoint` replaces the shipped one, and with "auto" it always answers."""

    model: str = "auto"
    checkpoint: str | Path | None = None
    gnn: str = "torch"
