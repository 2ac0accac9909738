"""Keeps the store and the graph files in step, and knows where each video's file is."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from vqa.datasets.reading import read_json
from vqa.errors import InputError, StoreError, one_line
from vqa.files import write_whole
from vqa.graph import EventGraph, Video, migrations
from vqa.graph.names import parts_of
from vqa.graphstore import open_store
from vqa.graphstore.base import in_batches
from vqa.graphstore.graph_files import GraphFiles, stamp_of
from vqa.library.content import UPLOADS, holds, located, real_path, stored_path, upload_folder
from vqa.library.pending import Layers, Pending

_GRAPHS_PER_HOLD = 100
_FIRST_WITH_LEDGER = 3  # format


class Catalog:
    """The ledger lists the graph files as we left them, so that those which somebody restores are noticed."""

    def __init__(self, folder: Path, neo4j: str | None) -> None:
        self.folder, self.media = folder, folder / "media"
        self._format_file, version = folder / "library.json", migrations.current_format()
        if self._format_file.exists():
            version = read_json(self._format_file, dict[str, Any]).get("format", 0)
            if not migrations.is_known(version):
                raise StoreError(f"{folder}: library {migrations.unknown_format(version)}")
        self._is_writable = os.access(folder, os.W_OK)
        if version != migrations.current_format() and self._is_writable:
            with suppress(OSError):  # before the store migrates, so that older versions keep out
                self._upgrade(version)
        self.store = open_store(folder, neo4j)
        self.files = GraphFiles(folder, self.store.kind)
        self._pending = Pending(folder, self.store, self.files)
        self._ledger = _ledger_file(folder, self.store.kind)
        self._caught_up_with: object = ()
        self._found_at: dict[str, Path] = {}  # moved files, where the library can't record that

    def save(self, graphs: Iterable[EventGraph], layers: dict[str, Layers] | None = None) -> int:
        """Returns how many. `layers` gets those of a video as it is taken from `graphs`, and loses them once saved."""
        saved: set[str] = set()
        for batch in in_batches(graphs, self.store.nodes_per_write):
            self.change(batch, layers=layers)
            (layers or {}).clear()
            saved |= {graph.video.id for graph in batch}
        return len(saved)

    def change(
        self,
        graphs: Sequence[EventGraph] = (),
        removed: Sequence[tuple[Video, str | None]] = (),
        layers: Mapping[str, Layers] | None = None,
    ) -> None:
        """All of it or none. Each removed video comes with the id of the one that takes its place, if one does."""
        self.catch_up()
        with self.changing():
            self._settle()
            try:
                for graph in graphs:
                    self._pending.add(graph, (layers or {}).get(graph.video.id, {}))
                for video, _ in removed:
                    self._pending.add_removal(video)
                self.store.write(graphs, {video.id: heir for video, heir in removed})
            except BaseException:
                with suppress(StoreError, OSError):  # the next command does it then
                    self._settle()
                raise
            self._settle(is_finished=True)

    def amend(self, video: Video) -> Video:
        """Store a new record for a graph that stays as it is."""
        graph = self.store.graph(video.id, vectors=True)
        self.change([replace(graph, video=video)], layers={video.id: self.files.layers(video.id)})
        return video

    def catch_up(self) -> None:
        """Finish what a dead writer began, and take in graph files that were restored. Not while the store is held."""
        if (state := self._folder_state()) == self._caught_up_with and not self._pending:
            return
        if not self._is_writable:
            if self.store.kind == "embedded":
                self._take_in_restored()
        elif self._pending or self._restored():
            try:
                with self.changing(wait=False):
                    self._settle()
                    self._take_in_restored()
            except Timeout:  # a writer is at work
                return
        self._caught_up_with = state

    def graphs(self, ids: Sequence[str], *, vectors: bool) -> Iterator[EventGraph]:
        for first in range(0, len(ids), _GRAPHS_PER_HOLD):
            with self.store.held():
                pulled = [self.store.graph(key, vectors=vectors) for key in ids[first : first + _GRAPHS_PER_HOLD]]
            yield from pulled

    def by_id(self, video_id: str) -> Video | None:
        return self.store.video(video_id)

    def here(self, video: Video) -> Video:
        """An upload moves with its library."""
        if (folder := upload_folder(video)) and (own := self.folder / UPLOADS / folder).is_dir():
            return replace(video, path=stored_path(own / parts_of(video.path)[-1]))
        return video

    def file(self, video: Video) -> Path | None:
        """Where its file is, if that is there unchanged."""
        paths = (real_path(self.here(video).path or ""), self._found_at.get(video.id))
        return next((path for path in paths if video.source == "pixels" and path and holds(path, video)), None)

    def placed(self, video: Video, path: Path) -> Video:
        """Its record, given that `path` holds it. A mere copy changes nothing."""
        known = self.here(video)
        return (
            known
            if known.path == stored_path(path) or holds(real_path(known.path or ""), video)
            else located(video, path)
        )

    def follow(self, video: Video, path: Path) -> Video:
        """Mend the record of a video that has moved to `path`."""
        if (placed := self.placed(video, path)) != self.here(video):
            try:
                self.amend(placed)
            except StoreError:
                self._found_at[video.id] = path
        return placed

    def lock(self, name: str) -> FileLock:
        """One that other processes see, and that a kill releases."""
        return FileLock(self.folder / "locks" / name)

    @contextmanager
    def changing(self, *, wait: bool = True) -> Iterator[None]:
        if not self._is_writable:
            raise StoreError(f"can't write to {self.folder}: it is read-only")
        try:
            with self.lock("catalog").acquire(blocking=wait):
                if wait and not self._format_file.exists():
                    self._write_format()
                yield
        except Timeout:
            raise
        except OSError as cause:
            raise StoreError(f"can't write to {self.folder}: {one_line(cause)}") from cause

    def _settle(self, *, is_finished: bool = False) -> None:
        def forget(uploads: dict[str, str]) -> None:
            from vqa.library.traces import forget  # imports NumPy

            forget(self.folder, self.store.kind, uploads)

        if self._pending:
            was_current, ledger = self._folder_state() == self._caught_up_with, self._read_ledger()
            for key in self._pending.settle(forget, is_finished=is_finished):
                ledger.pop(key, None)
                with suppress(FileNotFoundError):
                    ledger[key] = stamp_of(self.files.path(key).stat())
            _write_ledger(self._ledger, ledger)
            self._caught_up_with = self._folder_state() if was_current else ()

    def _restored(self) -> dict[str, int]:
        ledger = self._read_ledger()
        return {key: stamp for key, stamp in self.files.stamps().items() if ledger.get(key) != stamp}

    def _take_in_restored(self) -> None:
        """A file wins over the embedded store. Others may write to a Neo4j, so it only gets what it lacks."""
        if not (restored := self._restored()):
            return
        stored, is_ours = self.store.revisions_of(list(restored)), self.store.kind == "embedded"
        new = [key for key in restored if key not in stored or (is_ours and stored[key] != self.files.revision(key))]
        self.store.catch_up(filter(None, map(partial(_readable, self.files), new)))
        stored = self.store.revisions_of(list(restored)) if new else stored
        if self._is_writable and not self.store.is_standing_in:
            _write_ledger(self._ledger, self._read_ledger() | {key: restored[key] for key in stored})

    def _folder_state(self) -> object:
        with suppress(OSError):
            status = self.files.folder.stat()
            return status.st_ino, status.st_ctime_ns
        return None

    def _read_ledger(self) -> dict[str, int]:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._ledger.read_bytes(), type=dict[str, int])
        return {}

    def _upgrade(self, version: int) -> None:
        if version < _FIRST_WITH_LEDGER:  # the embedded store is about to be made from its files, and Neo4j had its own
            for kind in (folder.name for folder in self.folder.glob("graphs/*")):
                _write_ledger(_ledger_file(self.folder, kind), GraphFiles(self.folder, kind).stamps())
        self._write_format()

    def _write_format(self) -> None:
        write_whole(self._format_file, json.dumps({"format": migrations.current_format()}).encode())


def _ledger_file(library: Path, store_kind: str) -> Path:
    return library / f"ledger-{store_kind}.json"


def _write_ledger(file: Path, stamps: dict[str, int]) -> None:
    """Without it, the files are only compared with the store once more."""
    try:
        write_whole(file, msgspec.json.encode(stamps))
    except OSError:
        file.unlink(missing_ok=True)


def _readable(files: GraphFiles, video_id: str) -> EventGraph | None:
    try:
        return graph if (graph := files.read(video_id)).video.id == video_id else None
    except InputError as error:
        logging.getLogger("vqa").warning("warning: %s; that graph file is left out", error)
        return None
