"""The event graph."""

import hashlib
import json
from collections.abc import Sized
from typing import Any, cast

from msgspec import field

from vqa.graph.heterograph import to_dgl
from vqa.graph.migrations import current_format
from vqa.graph.nodes import Gap, Nodes, ScreenText, Shot, Sound, Speech


class EventGraph(Nodes, kw_only=True):
    """Everything known about one video."""

    format: int = field(default_factory=current_format)

    @property
    def shots(self) -> list[Shot]:
        return cast(list[Shot], self.signals.get("shots", []))

    @property
    def speech(self) -> list[Speech]:
        return cast(list[Speech], self.signals.get("speech", []))

    @property
    def sounds(self) -> list[Sound]:
        return cast(list[Sound], self.signals.get("sounds", []))

    @property
    def screen_text(self) -> list[ScreenText]:
        return cast(list[ScreenText], self.signals.get("screen_text", []))

    @property
    def gaps(self) -> list[Gap]:
        return cast(list[Gap], self.signals.get("gaps", []))

    def is_greyscale(self, start: float, end: float) -> bool:
        """Throughout that stretch."""
        return any(one.start <= start and end <= one.end for one in self.signals.get("greyscale", ()))

    def has_run(self, stage: str) -> bool:
        """Whether ingest ran that stage, so that having none of its nodes means something."""
        return stage in json.loads(self.video.settings or "{}")

    def size(self) -> int:
        """The number of nodes."""
        lists: tuple[Sized, ...] = (self.entities, self.actions, *self.signals.values())
        return sum(map(len, lists)) + sum(1 + len(s.objects) + len(s.relations) for s in self.scenes)

    def to_dgl(self) -> Any:
        """A DGL heterograph with the Cypher schema's types; needs the `dgl` extra.

        Times, scores and boxes are node data. `labels[type]` lists each node's label.
        """
        return to_dgl(self)


def labelled_id(name: str) -> str:
    """An imported video's id comes from its name, so importing it again replaces it."""
    return hashlib.sha256(f"labels:{name}".encode()).hexdigest()[:16]
