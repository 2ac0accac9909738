"""Brings video files into the library, reading only those that it has to."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from vqa.errors import InputError, one_line
from vqa.graph import Video
from vqa.ingest.decode import VideoFile
from vqa.ingest.pipeline import Pipeline
from vqa.library.catalog import Catalog, content_id

Progress = Callable[[str, float, float], None]  # the file's name, and the seconds of video done and in all

_EXTENSIONS = {
    f".{name}" for name in "mp4 m4v mov mkv webm avi ts mts m2ts mpg mpeg wmv flv ogv gif 3gp mxf dv y4m".split()
}


@dataclass
class IngestReport:
    read: list[Video] = field(default_factory=list)
    skipped: list[Video] = field(default_factory=list)  # already there, with the same settings
    errors: list[str] = field(default_factory=list)


def ingest(
    catalog: Catalog, pipeline: Pipeline, paths: Iterable[Path], force: bool, progress: Progress
) -> IngestReport:
    report = IngestReport()
    queue: dict[str, VideoFile] = {}
    copies: list[str] = []
    for path in dict.fromkeys(_video_files(paths, report)):
        try:
            video_id = content_id(path)
            if video_id in queue:
                copies.append(video_id)
            elif not force and (known := _already_read(catalog, video_id, path, pipeline.settings)):
                report.skipped.append(known)
            else:
                queue[video_id] = VideoFile(path)
        except InputError as error:
            report.errors.append(str(error))
    done, total = 0.0, sum(file.duration for file in queue.values())
    for video_id, file in queue.items():
        length, name = file.duration, _text(file.path.name)
        progress(name, done, total)
        try:
            graph = pipeline.read(file, lambda t: progress(name, done + min(t, length), total))  # noqa: B023
        except InputError as error:
            report.errors.append(str(error))
        else:
            graph.video = _located(replace(graph.video, id=video_id), file.path)
            catalog.save([graph])
            report.read.append(graph.video)
        done += length
    report.skipped += [video for video_id in copies for video in report.read if video.id == video_id]
    return report


def _already_read(catalog: Catalog, video_id: str, path: Path, settings: str) -> Video | None:
    """The stored video, brought up to date if its file has moved. A graph file saves reading it again."""
    stored = catalog.by_id(video_id)
    if stored and stored.settings == settings:
        if stored.path == _located(stored, path).path or (stored.path and Path(stored.path).exists()):
            return stored
        graph = catalog.store.graph(video_id, vectors=True)
    elif kept := next((copy for copy in catalog.files.copies(video_id) if copy.video.settings == settings), None):
        graph = kept
    else:
        return None
    graph.video = _located(graph.video, path)
    catalog.save([graph])
    return graph.video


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
                found += [Path(folder, n) for n in names if Path(n).suffix.lower() in _EXTENSIONS and n[0] != "."]
            if not found:
                report.errors.append(f"{path}: no video files in this folder")
            yield from _video_files(sorted(found), report)
        elif path.is_file():
            yield path
        else:
            report.errors.append(f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}")
