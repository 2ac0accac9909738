"""The library's videos: finding them by path, name or id, and keeping the store and graph files in step."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from vqa.errors import AmbiguousVideoError, InputError, UsageError, VideoNotFoundError, one_line
from vqa.graph import EventGraph, Source, Video
from vqa.graphstore import open_store
from vqa.graphstore.graph_files import GraphFiles

_SHORTEST_PREFIX = 4
_NODES_PER_WRITE = 150_000


class Catalog:
    def __init__(self, folder: Path, neo4j: str | None) -> None:
        self.store = open_store(folder, neo4j)
        self.files = GraphFiles(folder, self.store.kind)

    def save(self, graphs: Sequence[EventGraph]) -> None:
        for graph in graphs:
            self.files.write(graph)
        if graphs:
            self.store.write(graphs)

    def save_many(self, graphs: Iterable[EventGraph]) -> int:
        """Save in batches of bounded size, and return how many videos there were."""
        batch: list[EventGraph] = []
        size = total = 0
        for graph in graphs:
            batch.append(graph)
            total += 1
            size += len(graph.actions) + sum(1 + len(s.objects) + len(s.relations) for s in graph.scenes)
            if size >= _NODES_PER_WRITE:
                self.save(batch)
                batch, size = [], 0
        self.save(batch)
        return total

    def remove(self, video: Video) -> None:
        self.store.remove(video.id)
        self.files.remove(video.id)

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
        if found := self.store.named(text):
            return found
        if len(text) >= _SHORTEST_PREFIX and (found := self.store.with_id_prefix(text.lower())):
            return found
        # A file that was ingested and has since gone.
        path = Path(text)
        return [
            v for v in self.store.named(path.stem) if v.path and Path(v.path).parts[-len(path.parts) :] == path.parts
        ]


def is_file(video: str | Path) -> bool:
    try:
        return Path(video).is_file()
    except OSError:  # too long to be a path
        return False


def content_id(path: Path) -> str:
    """The same for a moved file, and different for a changed one."""
    try:
        status = path.stat()
        return _hashed(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as cause:
        raise InputError(f"{path}: {one_line(cause)}") from cause


@lru_cache(maxsize=4096)
def _hashed(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
