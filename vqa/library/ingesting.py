"""Brings video files into the library, reading only those that it has to."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from filelock import Timeout
from msgspec.structs import replace

from vqa.errors import InputError, StoreError, one_line
from vqa.graph import EventGraph, Video
from vqa.ingest.decode import VideoFile
from vqa.ingest.pipeline import Pipeline
from vqa.ingest.recorded import recording_time
from vqa.library.catalog import Catalog
from vqa.library.cluster import read_on_cluster
from vqa.library.content import as_text, chosen_name, content_id, holds, located, stored_path, version_of
from vqa.library.folders import Scan
from vqa.library.own_terms import would_lose_terms
from vqa.reasoning.gaps import in_words

Progress = Callable[[str, float, float], None]  # the file's name, and the seconds of video done and in all

_ATTEMPTS = 2  # at a file that changes meanwhile


@dataclass
class IngestReport:
    read: list[Video] = field(default_factory=list)
    skipped: list[Video] = field(default_factory=list)  # already there, with the same settings
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about what was left unread


@dataclass
class Ingest:
    """One run. `prepare` is given each graph once it is stored."""

    catalog: Catalog
    pipeline: Pipeline
    force: bool
    ray: str | None
    zone: tzinfo | None
    progress: Progress
    prepare: Callable[[EventGraph], None]
    report: IngestReport = field(default_factory=IngestReport)
    _versions: dict[Path, tuple[int, ...]] = field(default_factory=dict)  # of the files, from before they were hashed
    _done: float = 0.0
    _total: float = 0.0

    def run(self, paths: Iterable[Path], exclude: Sequence[str]) -> IngestReport:
        scan = Scan(self.catalog.folder, exclude, self.report.errors, self.report.warnings)
        pending = sorted(dict.fromkeys(scan.files(paths)), key=Path.is_symlink)  # a link is then a copy of its file
        for _ in range(_ATTEMPTS):
            pending = self._attempt(pending)
        self.report.errors += [f"{path}: it keeps changing; run this again once it is complete" for path in pending]
        return self.report

    def _attempt(self, paths: list[Path]) -> list[Path]:
        """Returns those that changed on the way."""
        queue, ids = dict[str, VideoFile](), dict[Path, str]()
        for path in paths:
            try:
                self._versions[path] = version_of(path)
                ids[path] = key = content_id(path)
                if key not in queue and not self._is_done(key, path):
                    self._total += (file := VideoFile(path)).duration
                    queue[key] = file
            except InputError as error:
                ids.pop(path, None)
                self.report.errors.append(str(error))
        lengths = {key: file.duration for key, file in queue.items()}
        on_cluster = self.ray and queue and read_on_cluster(self.ray, self.pipeline, queue, self._stored)
        outdated = set[str]()
        for key, result in on_cluster or self._read_here(queue):
            if self._has_changed(queue[key].path):
                outdated.add(key)
            elif result:
                self._keep(key, queue[key].path, result, ids)
            self._done += lengths[key]
            self.progress(as_text(queue[key].path.name), self._done, self._total)
        stored = self.catalog.store.revisions_of(list(ids.values())).keys() - outdated
        whole = {path: key for path, key in ids.items() if key in stored}
        copies = (key for path, key in whole.items() if key in queue and queue[key].path != path)
        self.report.skipped += filter(None, map(self.catalog.by_id, copies))
        if replaced := self._replaced(whole, ids):
            self.catalog.change(removed=[(video, None) for video in replaced])
        return [path for path, key in ids.items() if key in outdated]

    def _read_here(self, queue: dict[str, VideoFile]) -> Iterator[tuple[str, EventGraph | InputError | None]]:
        for key in _claimed(self.catalog, queue):
            file, result = queue[key], None

            def tell(t: float, name: str = as_text(file.path.name), length: float = file.duration) -> None:
                self.progress(name, self._done + min(t, length), self._total)

            tell(0)
            try:
                if not self._has_changed(file.path) and not self._is_done(key, file.path):
                    result = self.pipeline.read(file, tell, self._stored(key))
            except InputError as error:
                yield key, error
            else:
                yield key, result

    def _keep(self, key: str, path: Path, result: EventGraph | InputError, ids: dict[Path, str]) -> None:
        if isinstance(result, InputError):
            self.report.errors.append(str(result))
            return
        video, replaced = replace(result.video, id=key), self._replaced({path: key}, ids)
        if known := self.catalog.by_id(key):
            kept = {name: getattr(known, name) for name in ("name", "path", "recorded_at", "dated_by")}
            video = self.catalog.placed(replace(video, **kept), path)
        else:
            video = located(video, path)
            video.name = next(filter(None, map(chosen_name, replaced)), video.name)
            for old in (old for old in replaced if old.is_dated_by_user):
                video.recorded_at, video.dated_by = old.recorded_at, old.dated_by
        result.video = self._dated(video, path, anew=True)
        self.catalog.change([result], [(old, None if n or known else key) for n, old in enumerate(replaced)])
        self.prepare(result)
        self.report.read.append(result.video)
        self.report.warnings += [f"{path}: {in_words(result.gaps)}"] * bool(result.gaps)

    def _replaced(self, files: dict[Path, str], ids: dict[Path, str]) -> list[Video]:
        """The videos whose paths now hold others, unless this run has met them elsewhere."""
        now = {stored_path(path): (path, key) for path, key in files.items()}
        elsewhere = set(ids.values())
        found = (video for video in self.catalog.store.at_paths(list(now)) if video.id not in elsewhere)
        return [video for video in found if not holds(now[video.path or ""][0], video)]

    def _is_done(self, key: str, path: Path) -> bool:
        """If so, its record is brought up to date. A graph file saves reading it again."""
        stored = self.catalog.by_id(key)
        if (
            stored
            and would_lose_terms(self.catalog.folder, stored)
            and (self.force or self.pipeline.outdated(stored, path))
        ):
            advice = "give --vocabulary with that file, or with none"
            self.report.warnings.append(f"{path}: left as it is, since it was read with other terms; {advice}")
        elif self.force:
            return False
        elif not stored or self.pipeline.outdated(stored, path):
            kept = next((c for c in self.catalog.files.copies(key) if not self.pipeline.outdated(c.video, path)), None)
            if kept is None:
                return False
            self.catalog.save([kept])
            stored = kept.video
        video = self._dated(self.catalog.placed(stored, path), path, anew=False)
        self.report.skipped.append(
            video if video == self.catalog.here(stored) and _same_clock(video, stored) else self.catalog.amend(video)
        )
        return True

    def _dated(self, video: Video, path: Path, *, anew: bool) -> Video:
        """What the user has said of its time stands."""
        is_settled = video.dated_by == "timezone" or (video.recorded_at and not anew)
        if video.is_dated_by_user or (is_settled and not self.zone):
            return video
        moment, dating = recording_time(path, video.duration, self.zone)
        return replace(video, recorded_at=moment, dated_by=dating) if moment else video

    def _stored(self, key: str) -> EventGraph | None:
        return self.catalog.store.graph(key, vectors=True) if not self.force and self.catalog.by_id(key) else None

    def _has_changed(self, path: Path) -> bool:
        try:
            return version_of(path) != self._versions[path]
        except InputError:
            return True


def _same_clock(one: Video, other: Video) -> bool:
    """Equal moments may be in different zones."""
    return str(one.recorded_at) == str(other.recorded_at)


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
