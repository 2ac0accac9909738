"""One compressed JSON file per video, kept in the library beside the database."""

import gzip
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vqa.errors import InputError, StoreError
from vqa.files import write_whole
from vqa.graph import EventGraph
from vqa.graph.formats import read_graph, to_json

_SUFFIX = ".json.gz"


class GraphFiles:
    """Each kind of store has its own folder, so removing a video from one leaves the other whole.

    A layer is what one data set says about a video, kept so that it can be replaced alone.
    """

    def __init__(self, library: Path, store_kind: str, under: str = "graphs") -> None:
        self.folder = library / under / store_kind

    def write(self, graph: EventGraph, layer: str = "") -> None:
        write_whole(self.path(graph.video.id, layer), gzip.compress(to_json(graph), compresslevel=3, mtime=0))

    def ids(self) -> list[str]:
        return sorted(self.stamps())

    def stamps(self) -> dict[str, int]:
        """By id, a number that changes with the file."""
        try:
            with os.scandir(self.folder) as entries:
                found = [entry for entry in entries if entry.name.endswith(_SUFFIX) and entry.name[0] != "."]
        except FileNotFoundError:
            return {}
        stamps = {}
        for entry in found:
            with suppress(FileNotFoundError):
                stamps[entry.name.removesuffix(_SUFFIX)] = stamp_of(entry.stat())
        return stamps

    def revision(self, video_id: str) -> int:
        """The checksum that gzip keeps, which is the store's revision where the formats are the same."""
        with self.path(video_id).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 8))
            return int.from_bytes(file.read(4), "little")

    def read(self, video_id: str) -> EventGraph:
        if not (graph := read_graph(self.path(video_id))).video.id:
            raise InputError(f"{self.path(video_id)}: not a library's own graph file; use `vqa import graph`")
        return graph

    def all(self) -> Iterator[EventGraph]:
        for video_id in self.ids():
            try:
                graph = self.read(video_id)
            except InputError as cause:
                raise StoreError(f"{cause}; delete that file, and run `vqa rebuild`") from cause
            if graph.video.id == video_id:  # else it is a copy that a sync program made
                yield graph

    def layer_paths(self, video_id: str) -> dict[str, Path]:
        return {path.parent.name: path for path in self.folder.glob(f"layers/*/{video_id}{_SUFFIX}")}

    def layers(self, video_id: str) -> dict[str, EventGraph]:
        return {name: read_graph(path) for name, path in self.layer_paths(video_id).items()}

    def copy_paths(self, video_id: str) -> list[Path]:
        """Of one video, whichever store they were made for."""
        return sorted(self.folder.parent.glob(f"*/{video_id}{_SUFFIX}"))

    def copies(self, video_id: str) -> Iterator[EventGraph]:
        for path in self.copy_paths(video_id):
            with suppress(InputError):
                yield read_graph(path)

    def path(self, video_id: str, layer: str = "") -> Path:
        return (self.folder / "layers" / layer if layer else self.folder) / f"{video_id}{_SUFFIX}"


def stamp_of(status: os.stat_result) -> int:
    return status.st_size + status.st_mtime_ns
