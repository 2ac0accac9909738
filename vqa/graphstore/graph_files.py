"""One compressed JSON file per video, kept in the library beside the database."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vqa.errors import InputError, StoreError, one_line
from vqa.files import write_whole
from vqa.graph import EventGraph
from vqa.graph.formats import read_graph, to_json


class GraphFiles:
    """Each kind of store has its own folder, so removing a video from one leaves the other whole."""

    def __init__(self, library: Path, store_kind: str) -> None:
        self._folder = library / "graphs" / store_kind

    def write(self, graph: EventGraph, layer: str = "") -> None:
        """A layer is what one data set says about a video, kept so that it can be replaced alone."""
        path, data = self._path(graph.video.id, layer), gzip.compress(to_json(graph), compresslevel=3, mtime=0)
        try:
            if not path.exists() or path.read_bytes() != data:
                write_whole(path, data)
        except OSError as cause:
            raise StoreError(f"can't write to {self._folder}: {one_line(cause)}") from cause

    def remove(self, video_id: str) -> None:
        self.remove_layers(video_id)
        self._delete([self._path(video_id)])

    def remove_layers(self, video_id: str) -> None:
        self._delete(self._folder.glob(f"layers/*/{self._path(video_id).name}"))

    def _delete(self, paths: Iterable[Path]) -> None:
        try:
            for path in paths:
                path.unlink(missing_ok=True)
        except OSError as cause:
            raise StoreError(f"can't remove from {self._folder}: {one_line(cause)}") from cause

    def ids(self) -> list[str]:
        return sorted(path.name.partition(".")[0] for path in self._folder.glob("[!.]*.json.gz"))

    def all(self) -> Iterator[EventGraph]:
        for video_id in self.ids():
            try:
                yield read_graph(self._path(video_id))
            except InputError as cause:
                raise StoreError(f"{cause}; delete that file, and run `vqa rebuild`") from cause

    def layer(self, video_id: str, layer: str) -> EventGraph | None:
        path = self._path(video_id, layer)
        return read_graph(path) if path.exists() else None

    def copies(self, video_id: str) -> Iterator[EventGraph]:
        """The readable graphs of one video, whichever store they were made for."""
        for path in sorted(self._folder.parent.glob(f"*/{self._path(video_id).name}")):
            with suppress(InputError):
                yield read_graph(path)

    def _path(self, video_id: str, layer: str = "") -> Path:
        return (self._folder / "layers" / layer if layer else self._folder) / f"{video_id}.json.gz"
