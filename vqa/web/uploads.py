"""Uploaded videos: saving them into the library's folder, and reading them one at a time in the background."""

import asyncio
import os
import re
import secrets
import shutil
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from fastapi import HTTPException
from filelock import FileLock

from vqa.errors import StoreError, UsageError, VqaError, one_line
from vqa.library import Library
from vqa.library.content import UPLOAD_PREFIX, UPLOADS

_REMEMBERED = 200  # finished jobs
_PARTIAL, _LOCK, _WAITING = ".partial", ".lock", ".waiting"  # in an upload's own folder


class Job(msgspec.Struct):
    id: int
    name: str
    state: Literal["waiting", "reading", "done", "failed"] = "waiting"
    progress: float = 0.0
    video: str | None = None
    error: str | None = None
    warning: str | None = None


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
        self._reader.shutdown(cancel_futures=True)

    async def receive(self, name: str, declared: int, body: AsyncIterator[bytes]) -> Job:
        name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
        if not name or len(name.encode()) > 200:
            raise UsageError("give the file a name of at most 200 bytes")
        self._check_size(declared)
        folder = self._library.path / UPLOADS / (UPLOAD_PREFIX + secrets.token_hex(4))
        try:
            folder.mkdir(parents=True)
            with FileLock(folder / _LOCK), (folder / _PARTIAL).open("wb") as file:
                async for chunk in body:
                    self._check_size(file.tell() + len(chunk))
                    file.write(chunk)
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
                file.close()
                (folder / _WAITING).touch()
                (folder / _PARTIAL).rename(folder / name)
        except BaseException as cause:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(cause, OSError):
                raise StoreError(f"can't save {name}: {one_line(cause)}") from cause
            raise
        return self._queue(folder / name)

    def resume(self) -> None:
        """Go on with the uploads that were accepted and not yet read, and delete those that were cut off."""
        for partial in self._library.path.glob(f"{UPLOADS}/*/{_PARTIAL}"):
            with suppress(OSError):  # such as the lock's timeout, while another server is receiving it
                with FileLock(partial.with_name(_LOCK), blocking=False):
                    is_abandoned = partial.exists()
                shutil.rmtree(partial.parent) if is_abandoned else None
        markers = self._library.path.glob(f"{UPLOADS}/*/{_WAITING}")
        for path in sorted((path for marker in markers for path in marker.parent.glob("[!.]*")), key=os.path.getmtime):
            self._queue(path)

    def _queue(self, path: Path) -> Job:
        self._jobs.append(job := Job(len(self._jobs) + 1, path.name))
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
            progress("", 0, 0)
            report = self._library.ingest(path, progress=progress)
            videos = report.read or report.skipped
            if not videos or self._library.file(videos[0]) != path.resolve():  # it is no video, or a second copy
                shutil.rmtree(path.parent, ignore_errors=True)
            for marker in (_LOCK, _WAITING):
                path.with_name(marker).unlink(missing_ok=True)
            if not videos:
                raise VqaError(report.errors[0].replace(str(path), job.name))
        except Exception as cause:  # the page has to hear of any failure
            is_kept = path.with_name(_WAITING).exists()
            job.state, job.error = "failed", one_line(cause) + "; the upload is read at the next start" * is_kept
        else:
            job.warning = "; ".join(report.warnings).replace(str(path), job.name) or None
            job.state, job.progress, job.video = "done", 1.0, videos[0].id
