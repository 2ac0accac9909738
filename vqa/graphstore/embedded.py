"""The default store: LadybugDB, in one file inside the library."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from vqa.cypher import statements
from vqa.errors import QueryError
from vqa.graph import EventGraph
from vqa.graph.rows import EDGES, FIELDS, Row, Rows, flatten
from vqa.graphstore.base import GraphStore, Run, Table, in_batches, pull, run_file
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
            listed = self._queries.run(self._file.path, statements("shared/videos")[0], {}, 60, 10**9)
            if unfiled := {row[2] for row in listed.rows}.difference(self._graph_files.ids()):
                with connect(self._file.path, write=False) as connection:
                    for graph in filter(None, (pull(_runner(connection), key, vectors=True) for key in unfiled)):
                        self._graph_files.write(graph)
        except (QueryError, RuntimeError):
            return False
        return True

    def _loads(self) -> Iterator[Callable[[Any], None]]:
        def load(graphs: list[EventGraph], connection: Any) -> None:
            self._replace(_runner(connection), list(map(flatten, graphs)))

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
        [stored] = run_file(run, "shared/stored_ids", ids=[rows.nodes["Video"][0][0] for rows in videos])
        if ids := [video_id for video_id, _ in stored]:
            run_file(run, "shared/delete_parts", ids=ids)
            run_file(run, "shared/delete_videos", ids=ids)
        for statement in statements("embedded/load"):
            name = statement.partition("$")[2].split()[0]
            if (table := _arrow_table(name, videos)).num_rows:
                run(statement, {name: table})

    def _query(self, query: str, params: Mapping[str, Any], timeout: float, rows: int) -> Table:
        with self._file.reading():
            return self._queries.run(self._file.path, query, params, timeout, rows)


def _runner(connection: Any) -> Run:
    return lambda statement, params: list(map(tuple, connection.execute(statement, dict(params))))


def _arrow_table(name: str, videos: list[Rows]) -> Any:
    import pyarrow as pa  # only writers pay for this import

    if name in EDGES:
        ends = {
            side: [rows.nodes[label][edge[index]][0] for rows in videos for edge in rows.edges[name]]
            for index, (side, label) in enumerate(zip(("source", "target"), EDGES[name], strict=True))
        }
        return pa.table(ends)
    types = dict.fromkeys(("t", "t_start", "t_end", "score", "duration"), pa.float64())
    types |= {
        "position": pa.int64(),
        "revision": pa.int64(),
        "box": pa.list_(pa.float64()),
        "embedding": pa.binary(),
    }
    columns = zip(*(row for rows in videos for row in rows.nodes[name]), strict=True)
    pairs = zip(FIELDS[name], columns, strict=False)
    return pa.table({field: pa.array(column, types.get(field, pa.string())) for field, column in pairs})
