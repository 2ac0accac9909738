"""Brings video files into the library, reading only those that it has to."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from filelock import Timeout
from msgspec.structs import replace

from vqa.errors import InputError, StoreError, one_line
from vqa.graph import EventGraph, Video
from vqa.ingest.decode import VideoFile
from vqa.ingest.pipeline import Pipeline
from vqa.library.catalog import Catalog, content_id
from vqa.library.cluster import read_on_cluster

Progress = Callable[[str, float, float], None]  # the file's name, and the seconds of video done and in all

_EXTENSIONS = "mp4 m4v mov qt mkv webm avi ts mts m2ts mpg mpeg vob wmv asf flv f4v ogv gif 3gp 3g2 mxf dv y4m".split()


@dataclass
class IngestReport:
    read: list[Video] = field(default_factory=list)
    skipped: list[Video] = field(default_factory=list)  # already there, with the same settings
    errors: list[str] = field(default_factory=list)


def ingest(
    catalog: Catalog,
    pipeline: Pipeline,
    paths: Iterable[Path],
    force: bool,
    ray: str | None,
    progress: Progress,
    prepare: Callable[[EventGraph], None],
) -> IngestReport:
    """`prepare` is given each graph once it is stored."""
    report = IngestReport()
    queue: dict[str, VideoFile] = {}
    copies: list[str] = []

    def is_done(video_id: str, path: Path) -> bool:
        if known := None if force else _already_read(catalog, video_id, path, pipeline):
            report.skipped.append(known)
        return bool(known)

    def stored(video_id: str) -> EventGraph | None:
        return catalog.store.graph(video_id, vectors=True) if not force and catalog.by_id(video_id) else None

    for path in dict.fromkeys(_video_files(paths, report)):
        try:
            if (video_id := content_id(path)) in queue:
                copies.append(video_id)
            elif not is_done(video_id, path):
                queue[video_id] = VideoFile(path)
        except InputError as error:
            report.errors.append(str(error))
    lengths = {video_id: file.duration for video_id, file in queue.items()}
    done, total = 0.0, sum(lengths.values())

    def read_here() -> Iterator[tuple[str, EventGraph | InputError | None]]:
        for video_id in _claimed(catalog, queue):
            file = queue[video_id]

            def tell(t: float, name: str = _text(file.path.name), length: float = file.duration) -> None:
                progress(name, done + min(t, length), total)

            tell(0)
            try:
                result = None if is_done(video_id, file.path) else pipeline.read(file, tell, stored(video_id))
            except InputError as error:
                yield video_id, error
            else:
                yield video_id, result

    for video_id, result in read_on_cluster(ray, pipeline, queue, stored) if ray and queue else read_here():
        if isinstance(result, InputError):
            report.errors.append(str(result))
        elif result:
            known, path = catalog.by_id(video_id), queue[video_id].path
            result.video = replace(result.video, id=video_id)
            if known and _is_in_place(known, path):
                result.video = replace(result.video, name=known.name, path=known.path)
            else:
                result.video = _located(result.video, path)
            catalog.save([result])
            prepare(result)
            report.read.append(result.video)
        done += lengths[video_id]
        progress(_text(queue[video_id].path.name), done, total)
    report.skipped += [video for video_id in copies for video in report.read if video.id == video_id]
    return report


def _claimed(catalog: Catalog, ids: Iterable[str]) -> Iterator[str]:
    """Each id while this process alone has it. What another ingest is reading is left until last."""
    pending = deque((video_id, False) for video_id in ids)
    while pending:
        video_id, waits = pending.popleft()
        with ExitStack() as stack:
            try:
                stack.enter_context(catalog.lock(video_id[:2]).acquire(blocking=waits))
            except Timeout:
                pending.append((video_id, True))
            except OSError as cause:
                raise StoreError(f"can't write to {catalog.folder}: {one_line(cause)}") from cause
            else:
                yield video_id


def _already_read(catalog: Catalog, video_id: str, path: Path, pipeline: Pipeline) -> Video | None:
    """The stored video, brought up to date if its file has moved. A graph file saves reading it again."""
    stored = catalog.by_id(video_id)
    if stored and not pipeline.outdated(stored, path):
        if _is_in_place(stored, path):
            return stored
        graph = catalog.store.graph(video_id, vectors=True)
    elif kept := next((c for c in catalog.files.copies(video_id) if not pipeline.outdated(c.video, path)), None):
        graph = kept
    else:
        return None
    graph.video = _located(graph.video, path)
    catalog.save([graph])
    return graph.video


def _is_in_place(stored: Video, path: Path) -> bool:
    """Whether it keeps its name and path, since `path` is that file or only a copy."""
    return stored.path == _located(stored, path).path or bool(stored.path and Path(stored.path).exists())


def _located(video: Video, path: Path) -> Video:
    return replace(
        video, name=_text(path.stem).strip() or _text(path.name), path=_text(str(path.parent.resolve() / path.name))
    )


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _video_files(paths: Iterable[Path], report: IngestReport) -> Iterator[Path]:
    """Files as given. In folders, those named like videos, without hidden ones or linked folders."""

    def unreadable(error: OSError) -> None:
        report.errors.append(f"{error.filename}: {one_line(error)}")

    for path in paths:
        if path.is_dir():
            found = []
            for folder, subfolders, names in os.walk(path, onerror=unreadable):
                subfolders[:] = [name for name in subfolders if not name.startswith(".")]
                found += [Path(folder, n) for n in names if Path(n).suffix[1:].lower() in _EXTENSIONS and n[0] != "."]
            if not found:
                report.errors.append(f"{path}: no video files in this folder")
            yield from _video_files(sorted(found), report)
        elif path.is_file():
            yield path
        else:
            report.errors.append(f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}")
