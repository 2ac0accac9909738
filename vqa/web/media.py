"""Thumbnails, and copies that browsers can play. Both are kept in the library's media folder."""

import io
import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from vqa.errors import VideoNotFoundError, VqaError
from vqa.files import write_whole
from vqa.graph import Video
from vqa.ingest.decode import VideoFile
from vqa.ingest.encode import write_mp4
from vqa.library import Library
from vqa.perception.frames import Frame

_THUMBNAIL = (400, 400)


class Media:
    def __init__(self, library: Library) -> None:
        self._library, self._folder = library, library.path / "media"
        self._converter = ThreadPoolExecutor(1)
        self._conversions: dict[str, Future[None]] = {}
        self.progress: dict[str, float] = {}
        self._closing = False

    def close(self) -> None:
        self._closing = True
        self._converter.shutdown(cancel_futures=True)

    def thumbnail(self, video: Video) -> Path:
        if not (path := self._folder / f"{video.id}.jpg").exists():
            t = min(video.duration / 3, 2.0)
            image = next(VideoFile(self._source(video)).between(t, t)).image
            image.thumbnail(_THUMBNAIL)
            image.save(buffer := io.BytesIO(), "JPEG", quality=80)
            write_whole(path, buffer.getvalue())
        return path

    def playable(self, video: Video, *, convert: bool) -> Path | None:
        """None while a copy is being made. With `convert`, one is made even of a usual format."""
        source, copy = self._source(video), self._folder / f"{video.id}.mp4"
        if copy.exists():
            return copy
        if not convert and VideoFile(source).plays_in_browsers():
            return source
        if video.id not in self._conversions:
            self._conversions[video.id] = self._converter.submit(self._convert, video, VideoFile(source), copy)
        elif self._conversions[video.id].done():
            self._conversions.pop(video.id).result()
        return None

    def _source(self, video: Video) -> Path:
        if (path := self._library.file(video)) is None:
            raise VideoNotFoundError(f"there is no video file for {video.name}")
        return path

    def _convert(self, video: Video, file: VideoFile, copy: Path) -> None:
        def frames() -> Iterator[Frame]:
            for frame in file.between(0, math.inf):
                if self._closing:
                    raise VqaError("the server stopped")
                self.progress[video.id] = frame.t / (video.duration or 1)
                yield frame

        self._folder.mkdir(exist_ok=True)
        write_mp4(copy, frames(), sound_of=file)
        try:
            self._library.video(video.id)
        except VideoNotFoundError:  # it was removed meanwhile
            copy.unlink(missing_ok=True)
