"""What a reasoner is, and what it is given."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol, runtime_checkable

from vqa.graph import EventGraph, Source, Video
from vqa.graph.timeline import Span, cut
from vqa.perception.encoders import TextEncoders
from vqa.perception.frames import Frame
from vqa.perception.vlm.base import Vlm
from vqa.reasoning.answer import Answer, Question
from vqa.reasoning.facts import Facts
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.settings import Settings


class Context:
    """One video, cut to the question's window. It lasts from one question to the next, and is hashable.

    `pull` gives the whole graph, with or without its vectors. In the folder `media`, a reasoner may keep files whose
    names start with the video's id and a dot; they are deleted with the video.
    """

    def __init__(
        self,
        pull: Callable[[bool], EventGraph],
        decode: Callable[[list[float]], Iterable[Frame]],
        window: Span = (0.0, math.inf),
        *,
        media: Path | None = None,
        for_forecast: bool = False,
    ) -> None:
        self._pull, self._decode, self._window, self._for_forecast = pull, decode, window, for_forecast
        self.media = media
        self._pasts: dict[float, Context] = {}
        self.facts = Facts(self._cut(vectors=False), window[0], is_excerpt=window != (0.0, math.inf))

    @property
    def video(self) -> Video:
        return self.facts.graph.video

    @cached_property
    def with_vectors(self) -> EventGraph:
        """The graph with its embeddings, which are pulled on first use."""
        return self._cut(vectors=True)

    def past(self, now: float = math.inf) -> Context:
        """What a forecast may know at `now`, or at the window's end."""
        if (now := min(now, self._window[1])) not in self._pasts:
            self._pasts = {
                now: Context(self._pull, self._decode, (self._window[0], now), media=self.media, for_forecast=True)
            }
        return self._pasts[now]

    def _cut(self, *, vectors: bool) -> EventGraph:
        graph, (start, end) = self._pull(vectors), self._window
        return cut(graph, start, end, for_forecast=self._for_forecast) if start or end < graph.video.duration else graph

    def frames(self, times: Iterable[float]) -> list[Frame]:
        """The pictures at those times, earliest first and never from outside the window. May raise `NoFrames`."""
        return list(self._decode([min(max(t, self.facts.start), self.facts.end) for t in times]))


class Reasoner(Protocol):
    name: str  # as answers give it

    def answer(self, question: Question, context: Context, *, explain: bool, among_many: bool) -> Answer:
        """`among_many` says that the whole library is asked, so that this video most likely doesn't match."""


@runtime_checkable
class Costly(Protocol):
    """A reasoner too slow for every video of a library. Its `screen` is asked about all, and itself about a few."""

    screen: Reasoner


@dataclass(frozen=True)
class Resources:
    """What a library lends its reasoners."""

    settings: Settings
    encoders: TextEncoders
    transitions: Callable[[Source], Transitions]
    vlm: Callable[[], Vlm]  # loads it on first use


@dataclass(frozen=True)
class Options:
    """Which reasoner a caller wants. A `checkpoint` replaces the shipped one, and with "auto" it always answers."""

    model: str = "auto"
    checkpoint: str | Path | None = None
    gnn: str = "torch"
