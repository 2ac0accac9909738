"""The default store: LadybugDB, in one file inside the library."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from vqa.cypher import from_schema
from vqa.errors import QueryError, StoreError
from vqa.graph import EventGraph
from vqa.graph.rows import VIDEO_FIELDS, Row, Rows, assemble, to_video
from vqa.graph.schema import NODE_TYPES, VIDEO, EdgeType, NodeType, edge_types
from vqa.graphstore.base import (
    GraphStore,
    Removals,
    Run,
    Table,
    delete_parts,
    in_batches,
    names_of,
    pull_parts,
    retitle,
    revision_of,
    run_file,
    to_rows,
)
from vqa.graphstore.embedded_connection import connect
from vqa.graphstore.embedded_file import EmbeddedFile, Load
from vqa.graphstore.embedded_queries import QueryProcesses
from vqa.graphstore.graph_files import GraphFiles

_BYTES_PER_ROW = 200  # of a node or an edge while it is written, roughly


class EmbeddedStore(GraphStore):
    kind = "embedded"

    def __init__(self, folder: Path) -> None:
        self._graph_files = GraphFiles(folder, self.kind)
        self._file = EmbeddedFile(folder, self._loads, self._rescue)
        self._remembered = lru_cache(maxsize=4096)(lambda _, name, /, **params: self._read(name, **params))
        self._held = threading.local()
        self._queries = QueryProcesses()

    def close(self) -> None:
        self._remembered.cache_clear()
        self._queries.close()
        self._file.close()

    def rebuild(self) -> None:
        self._file.rebuild()

    @property
    def is_standing_in(self) -> bool:
        return self._file.in_use != self._file.path

    def is_damaged(self) -> bool:
        return self._file.is_damaged()

    def catch_up(self, graphs: Iterable[EventGraph]) -> None:
        try:
            super().catch_up(graphs)
        except StoreError:
            self._file.stand_in()

    def _rescue(self, *, is_damaged: bool) -> bool:
        is_whole = True
        try:
            # In a child, because a damaged database can crash the process that reads it.
            listed = dict(
                self._queries.run(self._file.path, "MATCH (v:Video) RETURN v.id, v.revision", {}, 60, 10**9).rows
            )
            if unfiled := listed.keys() - self._graph_files.ids():
                with connect(self._file.path, write=False) as connection:
                    run, version = _runner(connection), self._file.stored_format()
                    for graph in _as_stored(run, unfiled, version):
                        if is_damaged and revision_of(graph) != listed[graph.video.id]:
                            is_whole = False
                        else:
                            self._graph_files.write(graph)
        except QueryError, RuntimeError, ValueError, TypeError, LookupError:
            return False
        return is_whole

    def _loads(self) -> Iterator[Load]:
        batches = in_batches(self._graph_files.all(), self.nodes_per_write)
        return (partial(self._load, list(map(to_rows, graphs)), set()) for graphs in batches)

    def _load(self, videos: list[Rows], names: set[str], connection: Any) -> None:
        """`names` are those of videos that have gone."""
        run = _runner(connection)
        if videos:
            names = names | names_of(run, [rows.id for rows in videos])
            self._replace(run, videos)
        retitle(run, names | {rows.name for rows in videos})

    def _change(self, videos: list[Rows], removed: Removals) -> None:
        """A deleted row stays in the file, so to remove a video, all the others are copied to a new one."""
        if not removed:
            with self._file.writing(_BYTES_PER_ROW * sum(rows.size() for rows in videos)) as connection:
                self._load(videos, set(), connection)
            return

        def loads(old: Any, shares: int) -> Iterator[Load]:
            ids = [*removed, *(rows.id for rows in videos)]
            for share in range(shares):
                yield partial(_copy, old, [VIDEO, *NODE_TYPES], {"ids": ids, "share": share, "shares": shares})
            for share in range(shares):
                yield partial(_copy, old, edge_types(), {"ids": ids, "share": share, "shares": shares})
            yield partial(self._load, videos, names_of(_runner(old), ids))

        self._file.rewrite(loads)

    @contextmanager
    def held(self) -> Iterator[None]:
        if getattr(self._held, "stack", None):
            yield
            return
        with ExitStack() as self._held.stack:
            self._held.run = None  # opened by the first read that needs it
            try:
                yield
            finally:
                self._held.stack = None

    @contextmanager
    def _reading(self) -> Iterator[Run]:
        if getattr(self._held, "stack", None):
            self._held.run = self._held.run or _runner(self._held.stack.enter_context(self._file.reading()))
            yield self._held.run
        else:
            with self._file.reading() as connection:
                yield _runner(connection)

    def _lookup(self, name: str, /, **params: str) -> list[Row]:
        generation = self._file.generation()
        return self._remembered(generation, name, **params) if " " in generation else self._read(name, **params)

    def _replace(self, run: Run, videos: list[Rows]) -> None:
        [stored] = run_file(run, "shared/stored_ids", ids=[rows.id for rows in videos])
        if ids := [row[0] for row in stored]:
            delete_parts(run, ids)
            run_file(run, "shared/delete_videos", ids=ids)
        kinds: list[NodeType | EdgeType] = [VIDEO, *NODE_TYPES, *edge_types()]
        for kind in kinds:
            if (table := _arrow_table(kind, videos)).num_rows:
                run(from_schema.embedded_load(kind), {"rows": table})

    def _query(self, query: str, params: Mapping[str, Any], timeout: float, rows: int) -> Table:
        with self._file.reading():
            return self._queries.run(self._file.in_use, query, params, timeout, rows)


def _runner(connection: Any) -> Run:
    return lambda statement, params: list(map(tuple, connection.execute(statement, dict(params))))


def _copy(old: Any, kinds: Sequence[NodeType | EdgeType], params: dict[str, Any], new: Any) -> None:
    for kind in kinds:
        if (table := old.execute(from_schema.embedded_copy(kind), params).get_as_arrow()).num_rows:
            new.execute(from_schema.embedded_load(kind), {"rows": table})


def _as_stored(run: Run, ids: Iterable[str], version: int) -> Iterator[EventGraph]:
    """By the node types and fields that this database has, which are fewer when it is of an earlier format."""
    tables = {name for (name,) in run("CALL show_tables() RETURN name", {})}
    kinds = []
    for kind in (kind for kind in (VIDEO, *NODE_TYPES) if kind.label in tables):
        columns = {name for (name,) in run(f"CALL table_info('{kind.label}') RETURN name", {})}
        kinds.append(replace(kind, fields=tuple(field for field in kind.fields if field.name in columns)))
    about = ", ".join(
        f"v.{field.name}" if field in kinds[0].fields else f"NULL AS {field.name}" for field in VIDEO_FIELDS
    )
    for key in ids:
        [row] = run(f"MATCH (v:Video {{id: $id}}) RETURN {about}", {"id": key})
        graph = EventGraph(video=to_video(row), format=version)
        assemble(graph, pull_parts(run, key, kinds[1:], vectors=True), vectors=True)
        yield graph


def _arrow_table(kind: NodeType | EdgeType, videos: list[Rows]) -> Any:
    import pyarrow as pa  # only writers pay for this import

    if isinstance(kind, EdgeType):
        ends = {
            side: [rows.nodes[label][edge[index]][0] for rows in videos for edge in rows.edges[kind]]
            for index, (side, label) in enumerate({"source": kind.source, "target": kind.target}.items())
        }
        return pa.table(ends)
    types = {"STRING": pa.string(), "DOUBLE": pa.float64(), "INT64": pa.int64(), "BLOB": pa.binary()}
    types["DOUBLE[]"] = pa.list_(pa.float64())
    columns = zip(*(row for rows in videos for row in rows.nodes[kind.label]), strict=True)
    pairs = zip(kind.fields, columns, strict=False)
    return pa.table({field.name: pa.array(column, types[field.type]) for field, column in pairs})
