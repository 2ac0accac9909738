"""The store interface. All that both databases do alike is written here, once."""

import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import msgspec

from vqa.cypher import from_schema, statements
from vqa.errors import QueryError, StoreError, UsageError, VideoNotFoundError
from vqa.graph import EventGraph, Gap, Source, Video
from vqa.graph.formats import to_json
from vqa.graph.names import titles
from vqa.graph.rows import Row, Rows, assemble, flatten, to_video
from vqa.graph.schema import NODE_TYPES, NodeType
from vqa.graphstore.guard import parameters, read_only

Run = Callable[[str, Mapping[str, Any]], list[Row]]
Removals = Mapping[str, str | None]  # each id, with that of the video that takes its place, if one does

MAX_ROWS = 1_000_000
MAX_QUERY_SECONDS = 86_400
_INTERNAL_PROPERTIES = {"vqa_key", "embedding", "revision", "format"}


@dataclass(frozen=True)
class Table:
    """The result of a user's query, as plain JSON values."""

    columns: list[str]
    rows: list[list[Any]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class GraphStore(ABC):
    kind: str
    nodes_per_write = 150_000

    @abstractmethod
    def _reading(self) -> AbstractContextManager[Run]:
        """Runs statements that only read."""

    @abstractmethod
    def _change(self, videos: list[Rows], removed: Removals) -> None:
        """Both at once, as readers see it."""

    @abstractmethod
    def _query(self, query: str, params: Mapping[str, Any], timeout: float, rows: int) -> Table:
        """Run a checked query, and return at most that many rows."""

    @abstractmethod
    def close(self) -> None: ...

    def held(self) -> AbstractContextManager[object]:
        """Makes many reads in a row cheaper. Writers may have to wait, so hold it briefly."""
        return nullcontext()

    @property
    def is_standing_in(self) -> bool:
        """Whether a temporary copy is read, because the library can't take a mended database."""
        return False

    def is_damaged(self) -> bool:
        """A thorough check, where the database is ours to check."""
        return False

    def rebuild(self) -> None:
        """Make the database again from the library's graph files."""
        raise UsageError("only the embedded store is rebuilt; `vqa migrate --to neo4j` fills Neo4j from it")

    def write(self, graphs: Sequence[EventGraph], removed: Removals | None = None) -> None:
        """Store `graphs` and delete the `removed`, or do none of it. A graph that is stored as it is costs no write."""
        videos, removed = {graph.video.id: to_rows(graph) for graph in graphs}, removed or {}

        def write_changed() -> None:
            stored = self.revisions_of([*videos, *removed])
            changed = [rows for key, rows in videos.items() if stored.get(key) != rows.revision]
            if (gone := {key: heir for key, heir in removed.items() if key in stored}) or changed:
                self._change(changed, gone)

        self._patiently(write_changed)

    def remove(self, video_id: str) -> None:
        self.write([], {video_id: None})

    def catch_up(self, graphs: Iterable[EventGraph]) -> None:
        """Take in graphs whose files were put into the library."""
        for batch in in_batches(graphs, self.nodes_per_write):
            self.write(batch)

    def settle(self, ids: list[str]) -> None:
        """Wait for, and clear away, what a dead writer of these videos left."""
        return

    def _patiently(self, change: Callable[[], None]) -> None:
        """Make a change that is safe to repeat. A server's store tries again while the server is away."""
        change()

    def graph(self, video_id: str, *, vectors: bool = False) -> EventGraph:
        """One video's subgraph, in one query for each node type and two more."""
        for _ in range(5):
            with self._reading() as run:
                if graph := pull(run, video_id, vectors=vectors):
                    return graph
        raise StoreError(f"video {video_id} keeps changing while it is read; try again")

    def videos(self) -> list[Video]:
        return self._videos("shared/videos")

    def video(self, video_id: str) -> Video | None:
        return next(iter(self._videos("shared/video", id=video_id)), None)

    def named(self, name: str) -> list[Video]:
        return self._videos("shared/videos_named", name=name)

    def at_paths(self, paths: list[str]) -> list[Video]:
        return list(map(to_video, self._read("shared/videos_at", paths=paths))) if paths else []

    def revisions_of(self, ids: list[str]) -> dict[str, int]:
        """Of those that are stored."""
        return {row[0]: row[1] for row in self._read("shared/stored_ids", ids=ids)} if ids else {}

    def revisions(self) -> dict[str, int]:
        return {to_video(row).id: row[-1] for row in self._lookup("shared/videos")}

    def revision(self, video_id: str) -> int | None:
        """A checksum of one stored graph."""
        return next((row[-1] for row in self._lookup("shared/video", id=video_id)), None)

    def stamp(self) -> Row:
        """A checksum of all of them."""
        return self._lookup("shared/stamp")[0]

    def all_actions(self, source: Source) -> list[Row]:
        """(video name, start, end, label, verb) of every likely action."""
        return self._read("shared/all_actions", source=source)

    def has_words(self) -> bool:
        """Whether any video has speech or on-screen text."""
        return bool(self._lookup("shared/any_words"))

    def gaps(self) -> dict[str, list[Gap]]:
        """By video id."""
        found = defaultdict[str, list[Gap]](list)
        for key, cause, missing, start, end in self._lookup("shared/gaps"):
            found[key].append(Gap(cause, missing, start=start, end=end))
        return found

    def all_labels(self) -> set[str]:
        return {label for (label,) in self._lookup("shared/all_labels")}

    def ids_with_labels(self, labels: list[str]) -> set[str]:
        """The videos in which an entity, action or scene has one of `labels`."""
        return {row[0] for row in self._read("shared/videos_with_labels", labels=labels)} if labels else set()

    def query(self, query: str, params: Mapping[str, Any], timeout: float, max_rows: int = MAX_ROWS) -> Table:
        if not 0 < timeout <= MAX_QUERY_SECONDS:
            raise UsageError(f"the timeout must be above 0 and at most {MAX_QUERY_SECONDS:,} seconds")
        query = read_only(query)
        if missing := sorted(parameters(query) - params.keys()):
            raise QueryError(f"the query needs a value for ${missing[0]}; give --param {missing[0]}=VALUE")
        table = self._query(query, {name: params[name] for name in parameters(query)}, timeout, max_rows + 1)
        if len(table.rows) > max_rows:
            raise QueryError(f"the result has more than {max_rows:,} rows; add a LIMIT")
        if len(set(table.columns)) < len(table.columns):
            raise QueryError("two columns have one name; rename one with AS")
        # Dates become text, bytes base64 and NaN null, whichever store they came from.
        return Table(table.columns, msgspec.json.decode(msgspec.json.encode(table.rows, enc_hook=str)))

    def _videos(self, name: str, /, **params: str) -> list[Video]:
        return sorted(map(to_video, self._lookup(name, **params)), key=lambda video: (video.name, video.id))

    def _lookup(self, name: str, /, **params: str) -> list[Row]:
        """A small, frequent read, which a store may remember."""
        return self._read(name, **params)

    def _read(self, name: str, /, **params: Any) -> list[Row]:
        with self._reading() as run:
            return [row for rows in run_file(run, name, **params) for row in rows]


def to_rows(graph: EventGraph) -> Rows:
    return flatten(graph, revision_of(graph))


def revision_of(graph: EventGraph) -> int:
    """It is also the checksum at the end of the graph's gzip file."""
    return zlib.crc32(to_json(graph))


def pull(run: Run, video_id: str, *, vectors: bool) -> EventGraph | None:
    """None if the video changed meanwhile, since Neo4j shows a reader other writers' commits."""
    [found] = run_file(run, "shared/video", id=video_id)
    if not found:
        raise VideoNotFoundError(f"no video has the id {video_id}")
    pulled = pull_parts(run, video_id, NODE_TYPES, vectors=vectors)
    if run_file(run, "shared/video", id=video_id) != [found]:
        return None
    assemble(graph := EventGraph(video=to_video(found[0])), pulled, vectors=vectors)
    return graph


def pull_parts(run: Run, video_id: str, kinds: Sequence[NodeType], *, vectors: bool) -> dict[NodeType, list[Row]]:
    return {kind: run(from_schema.pull(kind, vectors=vectors), {"id": video_id}) for kind in kinds}


def delete_parts(run: Run, ids: list[str]) -> None:
    for statement in from_schema.delete_parts():
        run(statement, {"ids": ids})


def names_of(run: Run, ids: list[str]) -> set[str]:
    return {row[2] for row in run_file(run, "shared/stored_ids", ids=ids)[0]}


def retitle(run: Run, names: set[str]) -> None:
    """After videos of these names came or went."""
    [rows] = run_file(run, "shared/namesakes", names=sorted(names)) if names else [[]]
    wanted = titles(Video(name, 0, key, source, path) for key, name, source, path, _ in rows)
    if changed := [{"id": row[0], "title": wanted[row[0]]} for row in rows if row[-1] != wanted[row[0]]]:
        run_file(run, "shared/retitle", videos=changed)


def in_batches(graphs: Iterable[EventGraph], nodes: int) -> Iterator[list[EventGraph]]:
    """As many at a time as one write should hold."""
    batch: list[EventGraph] = []
    size = 0
    for graph in graphs:
        batch.append(graph)
        size += graph.size() + 20 * len(graph.scenes) * bool(graph.video.encoder)  # vectors weigh more
        if size >= nodes:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def run_file(run: Run, file: str, /, **params: Any) -> list[list[Row]]:
    return [run(statement, params) for statement in statements(file)]


def plain_node(label: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    """A node in a query's result, the same from either store."""
    shown = sorted(name for name in properties if name not in _INTERNAL_PROPERTIES and name[:1] != "_")
    return {"_label": label} | {name: properties[name] for name in shown if properties[name] is not None}
