"""A change to the graph files waits in `pending/` until the store has taken it, so that `graphs/` is never ahead."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from vqa.files import write_whole
from vqa.graph import EventGraph, Video
from vqa.graphstore import GraphStore
from vqa.graphstore.graph_files import GraphFiles
from vqa.library.content import upload_folder

Layers = Mapping[str, EventGraph]  # by data set


class Pending:
    """A removal is an empty file, which even a full disk takes."""

    def __init__(self, library: Path, store: GraphStore, files: GraphFiles) -> None:
        self._store, self._files, self._waiting = store, files, GraphFiles(library, store.kind, under="pending")

    def __bool__(self) -> bool:
        return self._waiting.folder.is_dir() and any(self._waiting.folder.iterdir())

    def add(self, graph: EventGraph, layers: Layers) -> None:
        for name, layer in layers.items():
            self._waiting.write(layer, name)
        self._waiting.write(graph)

    def add_removal(self, video: Video) -> None:
        self._waiting.folder.mkdir(parents=True, exist_ok=True)
        (self._waiting.folder / f"{video.id}.{upload_folder(video) or ''}.removed").touch()

    def settle(self, forget: Callable[[dict[str, str]], None], *, is_finished: bool) -> list[str]:
        """Carry out what the store has, drop the rest, and return the ids whose files changed. It is safe to repeat.

        `forget` is given the removed videos' ids, each with the folder of its upload or "". `is_finished` says that
        the store has confirmed the change.
        """
        written = self._waiting.ids()
        removals = dict(marker.name.split(".")[:2] for marker in self._waiting.folder.glob("*.removed"))
        if not is_finished:
            self._store.settle([*written, *removals])
        stored = self._store.revisions_of([*written, *removals])
        written = [key for key in written if stored.get(key) == self._waiting.revision(key)]
        removals = {key: upload for key, upload in removals.items() if key not in stored}
        for key in (*written, *removals):
            for path in self._files.layer_paths(key).values():
                path.unlink()
        for key in written:
            for name, path in self._waiting.layer_paths(key).items():
                write_whole(self._files.path(key, name), path.read_bytes())
            self._files.folder.mkdir(parents=True, exist_ok=True)
            self._waiting.path(key).move(self._files.path(key))
        for key in removals:
            for path in self._files.folder.glob(f"{key}*"):
                path.unlink()
        if removals:
            forget(removals)
        for path in self._waiting.folder.glob("*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        return [*written, *removals]
