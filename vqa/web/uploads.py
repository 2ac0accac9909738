"""Uploaded videos: saving them into the library's folder, and reading them one at a time in the background."""

import re
import shutil
import tempfile
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import msgspec
from fastapi import HTTPException

from vqa.errors import StoreError, UsageError, VqaError, one_line
from vqa.library import Library

_REMEMBERED = 200  # finished jobs


class Job(msgspec.Struct):
    id: int
    name: str
    state: Literal["waiting", "reading", "done", "failed"] = "waiting"
    progress: float = 0.0
    video: str | None = None
    error: str | None = None


class Uploads:
    def __init__(self, library: Library, megabytes: int) -> None:
        self._library, self.megabytes = library, megabytes
        self._reader = ThreadPoolExecutor(1)
        self._jobs: list[Job] = []
        self._closing = False

    def jobs(self) -> list[Job]:
        return [
            job for job in self._jobs if job.state in ("waiting", "reading") or job.id > len(self._jobs) - _REMEMBERED
        ]

    def close(self) -> None:
        self._closing = True
        self._reader.shutdown()

    async def receive(self, name: str, declared: int, body: AsyncIterator[bytes]) -> Job:
        name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
        if not name or len(name.encode()) > 200:
            raise UsageError("give the file a name of at most 200 bytes")
        self._check_size(declared)
        folder = self._library.path / "uploads"
        folder.mkdir(exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=folder, prefix=""), name)
        try:
            with path.open("wb") as file:
                async for chunk in body:
                    self._check_size(file.tell() + len(chunk))
                    file.write(chunk)
        except BaseException as cause:
            shutil.rmtree(path.parent)
            if isinstance(cause, OSError):
                raise StoreError(f"can't save {name}: {one_line(cause)}") from cause
            raise
        self._jobs.append(job := Job(len(self._jobs) + 1, name))
        self._reader.submit(self._read, job, path)
        return job

    def _check_size(self, size: int) -> None:
        if size > self.megabytes * 10**6:
            raise HTTPException(
                413, f"an upload may have at most {self.megabytes:,} MB; use `vqa ingest` for larger files"
            )

    def _read(self, job: Job, path: Path) -> None:
        def progress(_: str, done: float, total: float) -> None:
            if self._closing:
                raise VqaError("the server stopped")
            job.state, job.progress = "reading", done / (total or 1)

        try:
            report = self._library.ingest(path, progress=progress)
            if report.errors:
                raise VqaError(report.errors[0].replace(str(path), job.name))
            [video] = report.read or report.skipped
        except Exception as cause:  # the page has to hear of any failure
            shutil.rmtree(path.parent)
            job.state, job.error = "failed", one_line(cause)
        else:
            if self._library.file(video) != path.resolve():  # the library has another copy
                shutil.rmtree(path.parent)
            job.state, job.progress, job.video = "done", 1.0, video.id
