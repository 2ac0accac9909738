"""The interface of an ingest stage, and what all stages share."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.loading import absolute
from vqa.graph import EventGraph
from vqa.ingest.decode import VideoFile
from vqa.ingest.witness import Witness
from vqa.perception.frames import Frame
from vqa.perception.scorer import PhraseScorer
from vqa.settings import Settings
from vqa.vocabulary.terms import Vocabulary


@dataclass(frozen=True)
class Resources:
    settings: Settings
    vocabulary: Vocabulary

    @cached_property
    def scorer(self) -> PhraseScorer:
        return PhraseScorer(ImageTextEncoder(absolute(self.settings.encoder), self.settings, lasting=True))

    def extractor(self, kind: str) -> tuple[Any, dict[str, str]]:
        """The trained model that the setting `kind` names, if any, and what a stage should record of it."""
        if not (path := getattr(self.settings, kind)):
            return None, {}
        from vqa.ingest.learned.loading import load_extractor  # imports torch

        model = load_extractor(kind, Path(path), self.scorer.encoder.name)
        return model, {kind: hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]}


class Observer(Protocol):
    """Is shown one video's sampled frames in order, and keeps what it needs of them."""

    def see(self, frame: Frame) -> None: ...


class Stage[Seen: Observer | None](ABC):
    """Adds one kind of knowledge to a graph. Stages meet only in the graph, so each can run on a stored one.

    Load models on first use, so that finding that there is nothing to do is quick.
    """

    name: ClassVar[str]
    method: ClassVar[int] = 1  # raise it when the same settings come to give another graph
    needs: ClassVar[tuple[str, ...]] = ()  # the stages whose nodes it reads; it runs again whenever they do
    signals: ClassVar[tuple[str, ...]] = ()  # the lists of `EventGraph.signals` that it fills
    follows_motion: ClassVar[bool] = False  # whether its observer also sees frames between the scenes

    def __init__(self, resources: Resources) -> None:
        self.resources = resources

    @abstractmethod
    def settings(self) -> Mapping[str, object] | None:
        """All that its result depends on, as JSON values. None switches it off."""

    def inputs(self, path: Path) -> Mapping[str, object]:
        """What else its result for this video depends on, such as a file beside it."""
        return {}

    def listen(self, graph: EventGraph, file: VideoFile, progress: Callable[[float], None]) -> None:
        """Add the nodes that come from the file's other tracks. `progress` is told the time that is reached."""

    def observer(self) -> Seen | None:
        """A new one for each video. Where no stage that has to run has one, nothing is decoded."""
        return None

    def write(self, graph: EventGraph, seen: Seen) -> None:
        """Add its nodes. `seen` is its observer, after the last frame."""

    def review(self, graph: EventGraph, witness: Witness) -> None:
        """Runs straight after `write`, and may have the VLM look at what is doubtful."""

    def clear(self, graph: EventGraph) -> None:
        """Undo `write`. The stages that need this one have been cleared already."""
        for name in self.signals:
            graph.signals.pop(name, None)
