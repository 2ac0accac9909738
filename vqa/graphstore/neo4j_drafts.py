"""Writes and deletes a large video in parts. Meanwhile its nodes hang from a `:VqaDraft`, not from the video."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import batched
from typing import Any
from uuid import uuid4

from vqa.cypher import from_schema
from vqa.errors import StoreError
from vqa.graph.rows import Row, Rows
from vqa.graph.schema import LINKS, NODE_TYPES, parent_edge
from vqa.graphstore.base import Run, run_file

LARGE = 40_000  # nodes and edges
ABANDONED = 120.0  # seconds for which a draft wasn't touched

_ROWS_PER_PART = 10_000
_DELETED_PER_PART = 500  # nodes, each with its children


class Drafts:
    def __init__(self, transaction: Callable[[], AbstractContextManager[Run]]) -> None:
        self._transaction = transaction
        self.own: list[str] = []

    def load(self, video: Rows) -> str:
        """A new draft with the video's parts."""
        with self._transaction() as run:
            draft = self._open(run, video.id)
        elements: dict[str, Sequence[str | None]] = {"Video": [None]}
        for kind in NODE_TYPES:
            nodes, parents = video.nodes[kind.label], elements[kind.parent]
            rows = ((*nodes[row], parents[parent]) for parent, row in video.edges[parent_edge(kind)])
            made = dict[str, str](self._in_parts(draft, from_schema.draft_nodes(kind), rows))
            elements[kind.label] = [made[row[0]] for row in nodes]
        for edge in LINKS:
            pairs = ((elements[edge.source][one], elements[edge.target][other]) for one, other in video.edges[edge])
            list(self._in_parts(draft, from_schema.draft_edges(edge), pairs))
        return draft

    def give_parts(self, run: Run, draft: str, video_id: str) -> None:
        _touch(run, draft)
        for statement in from_schema.move_parts(to_draft=False):
            run(statement, {"video": video_id, "draft": draft})

    def take_parts(self, run: Run, video_ids: Iterable[str]) -> None:
        for video_id in video_ids:
            draft = self._open(run, video_id)
            for statement in from_schema.move_parts(to_draft=True):
                run(statement, {"video": video_id, "draft": draft})

    def discard(self, drafts: Iterable[str]) -> None:
        for draft in drafts:
            for kind in (kind for kind in reversed(NODE_TYPES) if kind.parent == "Video"):
                deleted = _DELETED_PER_PART
                while deleted == _DELETED_PER_PART:
                    with self._transaction() as run:
                        run_file(run, "neo4j/condemn_draft", draft=draft)
                        [(deleted,)] = run(from_schema.delete_some(kind), {"draft": draft, "most": _DELETED_PER_PART})
            with self._transaction() as run:
                run_file(run, "neo4j/delete_draft", draft=draft)

    def _open(self, run: Run, video_id: str) -> str:
        self.own.append(draft := uuid4().hex)
        run_file(run, "neo4j/open_draft", draft=draft, video=video_id)
        return draft

    def _in_parts(self, draft: str, statement: str, rows: Iterable[tuple[Any, ...]]) -> Iterator[Row]:
        for part in batched(rows, _ROWS_PER_PART, strict=False):
            with self._transaction() as run:
                _touch(run, draft)
                returned = run(statement, {"draft": draft, "rows": part})
            yield from returned


def _touch(run: Run, draft: str) -> None:
    if run_file(run, "neo4j/touch_draft", draft=draft) == [[]]:
        raise StoreError("the write paused for so long that another process cleared it away; run this again")
