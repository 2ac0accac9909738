"""The event graph."""

import hashlib
from collections.abc import Sized
from typing import Any

from msgspec import field

from vqa.graph.heterograph import to_dgl
from vqa.graph.migrations import current_format
from vqa.graph.nodes import Nodes


class EventGraph(Nodes, kw_only=True):
    """Everything known about one video."""

    format: int = field(default_factory=current_format)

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
