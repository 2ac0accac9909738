"""The library's videos: finding them by path, name or id, and keeping the store and graph files in step."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from vqa.datasets.reading import read_json
from vqa.errors import AmbiguousVideoError, InputError, StoreError, UsageError, VideoNotFoundError, one_line
from vqa.files import write_whole
from vqa.graph import EventGraph, Source, Video, migrations
from vqa.graphstore import open_store
from vqa.graphstore.base import in_batches
from vqa.graphstore.graph_files import GraphFiles
from vqa.settings import cache_folder

_SHORTEST_PREFIX = 4
_GRAPHS_PER_HOLD = 100
_LARGE = 2**25  # bytes


class Catalog:
    """A graph's file is changed before the store is, so a crash between the two is mended by the same command."""

    def __init__(self, folder: Path, neo4j: str | None) -> None:
        self.folder, self.media = folder, folder / "media"
        self._format_file = folder / "library.json"
        if self._format_file.exists():
            if not migrations.is_known(version := read_json(self._format_file, dict[str, Any]).get("format")):
                raise StoreError(f"{folder}: library {migrations.unknown_format(version)}")
            if version != migrations.current_format():  # before the store migrates, so that older versions keep out
                with self._changing():
                    self._write_format()
        self.store = open_store(folder, neo4j)
        self.files = GraphFiles(folder, self.store.kind)

    def save(self, graphs: Iterable[EventGraph]) -> int:
        """Returns how many videos there were."""
        total = 0
        for batch in in_batches(graphs):
            with self._changing():
                for graph in batch:
                    self.files.write(graph)
                self.store.write(batch)
            total += len(batch)
        return total

    def remove(self, video: Video) -> None:
        with self._changing():
            for picture in self.folder.glob(f"media/{video.id}.*"):
                picture.unlink(missing_ok=True)
            self.files.remove(video.id)
            self.store.remove(video.id)

    def graphs(self, ids: Sequence[str], *, vectors: bool) -> Iterator[EventGraph]:
        for first in range(0, len(ids), _GRAPHS_PER_HOLD):
            with self.store.held():
                pulled = [self.store.graph(key, vectors=vectors) for key in ids[first : first + _GRAPHS_PER_HOLD]]
            yield from pulled

    def lock(self, name: str) -> FileLock:
        """One that other processes see, and that a kill releases."""
        return FileLock(self.folder / "locks" / name)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self.lock("catalog"):
                if not self._format_file.exists():
                    self._write_format()
                yield
        except OSError as cause:
            raise StoreError(f"can't write to {self.folder}: {one_line(cause)}") from cause

    def _write_format(self) -> None:
        write_whole(self._format_file, json.dumps({"format": migrations.current_format()}).encode())

    def by_id(self, video_id: str) -> Video | None:
        return self.store.video(video_id)

    def find(self, video: str | Path, source: Source | None) -> Video:
        """Where a name has a video of each source, `source` chooses, and pixels are the default."""
        if source not in (None, "pixels", "labels"):
            raise UsageError(f"the source must be pixels or labels, not {source!r}")
        found = self._candidates(str(video), source)
        wanted = source or ("pixels" if any(item.source == "pixels" for item in found) else "labels")
        matching = [item for item in found if item.source == wanted]
        if not matching:
            kind = f"{source} " if found else ""
            raise VideoNotFoundError(f"the library has no {kind}video {str(video)!r}; see `vqa list`")
        if len(matching) > 1:
            listed = ", ".join(f"{item.id} ({item.path or item.name})" for item in matching[:10])
            raise AmbiguousVideoError(f"{str(video)!r} could be any of {listed}; give its id or path")
        return matching[0]

    def _candidates(self, text: str, source: Source | None) -> list[Video]:
        if is_file(text):
            if source == "labels":
                return self.store.named(Path(text).stem)
            return list(filter(None, [self.by_id(content_id(Path(text)))]))
        text = text.encode(errors="replace").decode()
        if found := self.store.named(text):
            return found
        if len(text) >= _SHORTEST_PREFIX and (found := self.store.with_id_prefix(text.lower())):
            return found
        # A file that was ingested and has since gone.
        path = Path(text)
        return [
            v for v in self.store.named(path.stem) if v.path and Path(v.path).parts[-len(path.parts) :] == path.parts
        ]


def one_per_name(videos: list[Video], source: Source | None) -> list[Video]:
    """Without a source, labels stand only for names that have no pixels."""
    filmed = {video.name for video in videos if video.source == "pixels"}
    return [v for v in videos if v.source == source or (not source and (v.source == "pixels" or v.name not in filmed))]


def file_of(video: Video) -> Path | None:
    path = Path(video.path or "")
    return path if video.source == "pixels" and is_file(path) and content_id(path) == video.id else None


def is_file(video: str | Path) -> bool:
    try:
        return Path(video).is_file()
    except OSError, ValueError:  # too long to be a path
        return False


def content_id(path: Path) -> str:
    """The same for a moved file, and different for a changed one."""
    try:
        status = path.stat()
        return _hashed(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as cause:
        raise InputError(f"{path}: {one_line(cause)}") from cause


@lru_cache(maxsize=4096)
def _hashed(path: Path, size: int, *version: int) -> str:
    """A large file's hash is kept in the cache, so that looking at a long video costs no more than at a short one."""
    kept = (
        cache_folder() / "hashes" / hashlib.sha256(repr((path, size, version)).encode()).hexdigest()
        if size > _LARGE
        else None
    )
    if kept and kept.exists():
        return kept.read_text()
    with path.open("rb") as file:
        video_id = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    if kept:
        with suppress(OSError):
            write_whole(kept, video_id.encode())
    return video_id
