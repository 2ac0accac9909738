"""The default store: LadybugDB, in one file inside the library."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from vqa.cypher import from_schema
from vqa.errors import QueryError
from vqa.graph import EventGraph
from vqa.graph.rows import Row, Rows
from vqa.graph.schema import NODE_TYPES, VIDEO, EdgeType, NodeType, edge_types
from vqa.graphstore.base import GraphStore, Run, Table, delete_parts, in_batches, pull, run_file, to_rows
from vqa.graphstore.embedded_file import EmbeddedFile, connect
from vqa.graphstore.embedded_queries import QueryProcesses
from vqa.graphstore.graph_files import GraphFiles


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

    def rebuild(self) -> None:
        self._file.rebuild()

    def _rescue(self) -> bool:
        try:
            # In a child, because a damaged database can crash the process that reads it.
            listed = self._queries.run(self._file.path, "MATCH (v:Video) RETURN v.id", {}, 60, 10**9)
            if unfiled := {row[0] for row in listed.rows}.difference(self._graph_files.ids()):
                with connect(self._file.path, write=False) as connection:
                    kinds = _stored_types(run := _runner(connection))
                    for graph in filter(None, (pull(run, key, vectors=True, kinds=kinds) for key in unfiled)):
                        graph.format = self._file.stored_format()
                        self._graph_files.write(graph)
        except QueryError, RuntimeError:
            return False
        return True

    def _loads(self) -> Iterator[Callable[[Any], None]]:
        def load(graphs: list[EventGraph], connection: Any) -> None:
            self._replace(_runner(connection), list(map(to_rows, graphs)))

        return (partial(load, graphs) for graphs in in_batches(self._graph_files.all()))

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
    def _transaction(self, *, write: bool) -> Iterator[Run]:
        if write or not getattr(self._held, "stack", None):
            with self._opened(write=write) as run:
                yield run
        else:
            self._held.run = self._held.run or self._held.stack.enter_context(self._opened(write=False))
            yield self._held.run

    @contextmanager
    def _opened(self, *, write: bool) -> Iterator[Run]:
        with self._file.writing() if write else self._file.reading() as connection:
            yield _runner(connection)

    def _lookup(self, name: str, /, **params: str) -> list[Row]:
        generation = self._file.generation()
        return self._remembered(generation, name, **params) if " " in generation else self._read(name, **params)

    def _replace(self, run: Run, videos: list[Rows]) -> None:
        [stored] = run_file(run, "shared/stored_ids", ids=[rows.id for rows in videos])
        if ids := [video_id for video_id, _ in stored]:
            delete_parts(run, ids)
            run_file(run, "shared/delete_videos", ids=ids)
        kinds: list[NodeType | EdgeType] = [VIDEO, *NODE_TYPES, *edge_types()]
        for kind in kinds:
            if (table := _arrow_table(kind, videos)).num_rows:
                run(from_schema.embedded_load(kind), {"rows": table})

    def _query(self, query: str, params: Mapping[str, Any], timeout: float, rows: int) -> Table:
        with self._file.reading():
            return self._queries.run(self._file.path, query, params, timeout, rows)


def _runner(connection: Any) -> Run:
    return lambda statement, params: list(map(tuple, connection.execute(statement, dict(params))))


def _stored_types(run: Run) -> list[NodeType]:
    """The node types and fields that this database has, which are fewer when it is of an earlier format."""
    tables = {name for (name,) in run("CALL show_tables() RETURN name", {})}
    kinds = []
    for kind in (kind for kind in NODE_TYPES if kind.label in tables):
        columns = {name for (name,) in run(f"CALL table_info('{kind.label}') RETURN name", {})}
        kinds.append(replace(kind, fields=tuple(field for field in kind.fields if field.name in columns)))
    return kinds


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
