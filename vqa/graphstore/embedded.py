"""The default store: LadybugDB, in one file inside the library."""

import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

import ladybug
from filelock import ReadWriteLock

from vqa.cypher import statements
from vqa.errors import QueryError, StoreError, one_line
from vqa.graphstore.base import MAX_ROWS, GraphStore, Run, Table, plain_node, run_file
from vqa.graphstore.rows import EDGES, FIELDS, Row, Rows

_BUFFER_BYTES = 2**30 + 2**29
_MAX_FILE_BYTES = 2**36  # reserved as address space only


class EmbeddedStore(GraphStore):
    """Opens the database for each operation, under a lock: it takes one writing process or many readers."""

    kind = "embedded"

    def __init__(self, folder: Path) -> None:
        self._file = folder / "graph.ladybug"
        self._generation = folder / "graph.generation"  # rewritten by every writer
        self._remembered = lru_cache(maxsize=4096)(lambda _, name, /, **params: self._read(name, **params))
        self._held = threading.local()
        if not self._file.exists():
            self._create()

    def close(self) -> None:
        self._remembered.cache_clear()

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

    def _create(self) -> None:
        with self._locked(write=True):
            if self._file.exists():
                return
            draft = self._file.with_suffix(".new")
            for leftover in draft.parent.glob(f"{draft.name}*"):
                leftover.unlink()
            with _connect(draft, write=True) as connection:
                for statement in (*statements("embedded/schema"), "CHECKPOINT"):
                    connection.execute(statement)
            draft.replace(self._file)

    @contextmanager
    def _locked(self, *, write: bool) -> Iterator[None]:
        lock = ReadWriteLock(self._file.with_suffix(".lock"), is_singleton=False)
        try:
            with lock.write_lock() if write else lock.read_lock():
                if write:
                    self._generation.write_text(uuid.uuid4().hex)
                yield
        except (RuntimeError, OSError) as cause:
            raise StoreError(f"{self._file}: {one_line(cause)}") from cause
        finally:
            lock.close()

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
        with self._locked(write=write), _connect(self._file, write=write) as connection:
            if write:
                connection.execute("BEGIN TRANSACTION")
            yield lambda statement, params: list(map(tuple, connection.execute(statement, dict(params))))
            if write:
                connection.execute("COMMIT")
                connection.execute("CHECKPOINT")  # a hard kill can leave the log unreadable

    def _lookup(self, name: str, /, **params: str) -> list[Row]:
        generation = self._generation.read_text() if self._generation.exists() else ""
        return self._remembered(generation, name, **params)

    def _replace(self, run: Run, videos: list[Rows]) -> None:
        [stored] = run_file(run, "shared/stored_ids", ids=[rows.nodes["Video"][0][0] for rows in videos])
        if ids := [video_id for (video_id,) in stored]:
            run_file(run, "shared/delete_parts", ids=ids)
            run_file(run, "shared/delete_videos", ids=ids)
        for statement in statements("embedded/load"):
            name = statement.partition("$")[2].split()[0]
            if (table := _arrow_table(name, videos)).num_rows:
                run(statement, {name: table})

    def _query(self, query: str, params: Mapping[str, Any], timeout: float) -> Table:
        with self._locked(write=False), _connect(self._file, write=False) as connection:
            connection.set_query_timeout(max(1, round(timeout * 1000)))
            try:
                result = connection.execute(query, dict(params))
                return Table(result.get_column_names(), _plain(result.get_n(MAX_ROWS + 1)))
            except (RuntimeError, ValueError, IndexError, OverflowError) as cause:
                late = "Interrupted" in str(cause)
                raise QueryError(f"the query took over {timeout:g} s" if late else one_line(cause)) from cause


@contextmanager
def _connect(file: Path, *, write: bool) -> Iterator[Any]:
    # With compression on, LadybugDB 0.22 now and then reads a stored DOUBLE back as 0.
    options = {"compression": False, "buffer_pool_size": _BUFFER_BYTES, "max_db_size": _MAX_FILE_BYTES}
    with (
        ladybug.Database(file, read_only=not write, **options) as database,
        ladybug.Connection(database) as link,
    ):
        yield link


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


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, dict):
        return value
    if "_NODES" in value:
        return {"nodes": _plain(value["_NODES"]), "relationships": _plain(value["_RELS"])}
    if "_SRC" in value:
        return {"_type": value["_LABEL"]}
    if "_LABEL" in value:
        return plain_node(value["_LABEL"], value)
    return {key: _plain(item) for key, item in value.items()}
