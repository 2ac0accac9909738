"""The graph in a Neo4j server, beside whatever else that database holds."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any

import neo4j
from msgspec.structs import replace
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired
from neo4j.graph import Node, Path, Relationship

from vqa.cypher import from_schema, statements
from vqa.errors import QueryError, StoreError, UsageError, one_line
from vqa.graph import migrations
from vqa.graph.formats import from_json, to_json
from vqa.graph.rows import Rows
from vqa.graph.schema import VIDEO, edge_types
from vqa.graphstore.base import (
    GraphStore,
    Removals,
    Run,
    Table,
    delete_parts,
    names_of,
    plain_node,
    retitle,
    run_file,
    to_rows,
)
from vqa.graphstore.neo4j_drafts import ABANDONED, LARGE, Drafts
from vqa.graphstore.neo4j_links import put_back, set_aside

_PATIENCE = 90.0  # seconds that a write waits for a server that is restarting
_GRACE = 0.5  # seconds past a query's time limit


class Neo4jStore(GraphStore):
    """Logs in with NEO4J_USERNAME and NEO4J_PASSWORD, and uses NEO4J_DATABASE when it is set."""

    kind = "neo4j"
    nodes_per_write = 10_000

    def __init__(self, uri: str) -> None:
        if "@" in uri:
            raise UsageError("leave the login out of the Neo4j address; set NEO4J_USERNAME and NEO4J_PASSWORD")
        self._uri = uri
        self._database = os.environ.get("NEO4J_DATABASE") or None
        self._has_schema, self._overdue = False, list[Future[Table]]()
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()  # so that a cluster shows what was just written
        with self._errors():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", os.environ.get("NEO4J_PASSWORD", "")),
                connection_timeout=10,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
            try:
                self._driver.verify_connectivity()
                self._migrate()
            except BaseException:
                self._driver.close()
                raise

    def close(self) -> None:
        if all(query.done() for query in self._overdue):  # else closing would wait for the server
            self._driver.close()

    def _migrate(self) -> None:
        """Each video in a transaction of its own. Nodes that a migration leaves as they are keep others' links."""
        others: dict[str, int] = dict(self._read("neo4j/other_formats", format=migrations.current_format()))
        for version in (version for version in others.values() if not migrations.is_known(version)):
            raise StoreError(f"Neo4j at {self._uri}: graph {migrations.unknown_format(version)}")
        for video_id, version in others.items():
            stored = self.graph(video_id, vectors=True)
            migrated = from_json(to_json(replace(stored, format=version)))
            if migrated != stored:
                self._change([to_rows(migrated)], {})
                continue
            with self._transaction(write=True) as run:
                _write_videos(run, [to_rows(migrated)])
                retitle(run, {migrated.video.name})

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except AuthError as cause:
            hint = "check NEO4J_USERNAME and NEO4J_PASSWORD"
            raise StoreError(f"Neo4j at {self._uri} refused the login; {hint}") from cause
        except (ServiceUnavailable, SessionExpired) as cause:
            raise StoreError(f"can't reach Neo4j at {self._uri}; is it running?") from cause
        except (Neo4jError, DriverError, ValueError) as cause:
            if "OutOfMemory" in (getattr(cause, "code", "") or ""):  # trying again wouldn't help
                raise StoreError(f"Neo4j at {self._uri} ran out of memory; give it a heap of 2 GB or more") from None
            raise StoreError(f"Neo4j at {self._uri}: {_message(cause)}") from cause

    def _patiently(self, change: Callable[[], None]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                return change()
            except StoreError as error:
                cause = error.__cause__
                if (
                    not (isinstance(cause, Neo4jError | DriverError) and cause.is_retryable())
                    or time.monotonic() > deadline
                ):
                    raise
            time.sleep(1)

    def _session(self, *, write: bool) -> neo4j.Session:
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        return self._driver.session(
            database=self._database, default_access_mode=mode, bookmark_manager=self._bookmarks, fetch_size=20_000
        )

    def _reading(self) -> AbstractContextManager[Run]:
        return self._transaction(write=False)

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Run]:
        """It is committed only when the block ends without an error."""
        with self._errors(), self._session(write=write) as session:
            if write and not self._has_schema:
                for statement in statements("neo4j/schema"):
                    # A managed transaction retries the deadlock of two first writers.
                    session.execute_write(lambda work, text: work.run(text).consume(), statement)
                self._has_schema = True
            with session.begin_transaction() as transaction:
                yield lambda statement, params: [tuple(row) for row in transaction.run(statement, dict(params))]

    def _change(self, videos: list[Rows], removed: Removals) -> None:
        """What is too large for one transaction is loaded before it, and deleted after it."""
        drafts, ids = Drafts(partial(self._transaction, write=True)), [*(rows.id for rows in videos), *removed]
        self.settle([])
        try:
            large = {row[0] for row in self._read("neo4j/large_videos", ids=ids, size=LARGE)}
            loaded = {rows.id: drafts.load(rows) for rows in videos if rows.size() > LARGE}
            heirs = {key: heir for key, heir in removed.items() if heir in ids}
            with self._transaction(write=True) as run:
                names = names_of(run, ids)
                run_file(run, "neo4j/inherit", pairs=list(heirs.items()))
                large |= {heirs[key] for key in large if key in heirs}
                self._replace(run, videos, drafts, large, loaded)
                if gone := list(removed):
                    run_file(run, "neo4j/delete_former", ids=gone)
                    drafts.take_parts(run, large.intersection(gone))
                    delete_parts(run, gone)
                    run_file(run, "shared/delete_videos", ids=gone)
                retitle(run, names | {rows.name for rows in videos})
        finally:
            with suppress(StoreError):  # the next writer does it then
                drafts.discard(drafts.own)

    def _replace(
        self,
        run: Run,
        videos: list[Rows],
        drafts: Drafts | None = None,
        large: Collection[str] = (),
        loaded: Mapping[str, str] = {},
    ) -> None:
        """The stored parts of `large` videos go to `drafts`, and the new parts of `loaded` ones come from them."""
        videos = sorted(videos, key=lambda rows: rows.id)  # one lock order for all writers
        _write_videos(run, videos)
        ids = [rows.id for rows in videos]
        marked = set_aside(run, ids)
        if drafts:
            drafts.take_parts(run, (key for key in ids if key in large))
        delete_parts(run, ids)
        statement, edges = from_schema.neo4j_load(), edge_types()
        for rows in videos:
            if drafts and rows.id in loaded:
                drafts.give_parts(run, loaded[rows.id], rows.id)
            else:
                run(statement, {"key": rows.id, "nodes": rows.nodes, "edges": [rows.edges[edge] for edge in edges]})
        put_back(run, marked, videos)

    def settle(self, ids: list[str]) -> None:
        if ids:  # a killed writer's commit may still be on its way
            with self._errors(), self._session(write=True) as session, session.begin_transaction() as transaction:
                transaction.run(statements("neo4j/wait_for_writers")[0], ids=sorted(ids)).consume()
                transaction.rollback()
        dead = [draft for draft, video, idle in self._read("neo4j/drafts") if video in ids or idle > ABANDONED]
        Drafts(partial(self._transaction, write=True)).discard(dead)

    def _query(self, query: str, params: Mapping[str, Any], timeout: float, rows: int) -> Table:
        """A query could meet a draft's nodes, so it waits until there is none."""
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            if not self._read("neo4j/drafts"):
                table = self._in_time(query, params, left, rows, f"the query took over {timeout:g} s")
                if not self._read("neo4j/drafts"):
                    return table
            with suppress(StoreError):  # a login that may only read
                self.settle([])
            time.sleep(0.2)
        raise QueryError(f"the query waited over {timeout:g} s while a long video was written; try again")

    def _in_time(self, query: str, params: Mapping[str, Any], timeout: float, rows: int, late: str) -> Table:
        """The server looks at its clock only between rows, so a thread waits for it, and is left behind if need be."""
        outcome: Future[Table] = Future()

        def run() -> None:
            try:  # the transaction is in read mode, and is never committed
                with self._session(write=False) as session:
                    result = session.begin_transaction(timeout=timeout).run(query, dict(params))
                    table = Table(list(result.keys()), [_plain(list(row)) for row in islice(result, rows)])
                outcome.set_result(table)
            except BaseException as cause:
                outcome.set_exception(cause)

        threading.Thread(target=run, daemon=True).start()
        with self._errors():
            try:
                return outcome.result(timeout + _GRACE)
            except TimeoutError as cause:
                self._overdue.append(outcome)
                raise QueryError(late) from cause
            except (ClientError, OverflowError) as cause:
                raise QueryError(late if "TimedOut" in getattr(cause, "code", "") else _message(cause)) from cause


def _write_videos(run: Run, videos: list[Rows]) -> None:
    names = [field.name for field in VIDEO.fields]
    heads = [dict(zip(names, rows.nodes[VIDEO.label][0], strict=True)) for rows in videos]
    run_file(run, "neo4j/load_videos", videos=heads, format=migrations.current_format())


def _message(cause: Exception) -> str:
    return one_line(Exception(cause.message) if isinstance(cause, Neo4jError) else cause)


def _plain(value: Any) -> Any:
    if isinstance(value, Node):
        return plain_node(":".join(sorted(value.labels)), _plain(dict(value)))
    if isinstance(value, Relationship):
        return {"_type": value.type} | _plain(dict(value))
    if isinstance(value, Path):
        return {"nodes": _plain(list(value.nodes)), "relationships": _plain(list(value.relationships))}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.iso_format() if hasattr(value, "iso_format") else value
