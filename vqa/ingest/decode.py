"""Video files to upright RGB frames at regular times."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray
from PIL import Image

from vqa.errors import InputError, one_line

# Only self-contained formats: a playlist dressed as a video would open other files and addresses.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,mxf,dv,yuv4mpegpipe"
_LONGEST_SIDE = 960
_FEWEST_SAMPLES = 4


@dataclass(frozen=True)
class Frame:
    t: float
    image: Image.Image

    @cached_property
    def thumbnail(self) -> NDArray[np.float32]:
        """(32, 32, 3) in 0..1."""
        return np.asarray(self.image.resize((32, 32)), np.float32) / np.float32(255)


class VideoFile:
    """One video on disk. `duration` is the file's own claim until `frames` has run to the end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as (container, stream):
            if stream.duration and stream.time_base:
                self.duration = float(stream.duration * stream.time_base)
            else:
                self.duration = (container.duration or 0) / av.time_base
            self.recorded_at = _recording_time(container.metadata)

    def frames(self, interval: float) -> Iterator[Frame]:
        """The picture on screen in the middle of each `interval` seconds; short clips get a few more."""
        interval = min(interval, max(self.duration / _FEWEST_SAMPLES, 0.1)) if self.duration else interval
        taken = 0
        with self._open() as (container, stream):
            for frame, until in self._shown(container, stream):
                while (t := (taken + 0.5) * interval) < until:
                    yield Frame(round(t, 3), _upright(frame, stream))
                    taken += 1
                self.duration = round(until, 3)
            if not taken:
                yield Frame(0.0, _upright(frame, stream))

    def _shown(self, container: InputContainer, stream: av.VideoStream) -> Iterator[tuple[av.VideoFrame, float]]:
        """Each frame with the time at which it leaves the screen, counted from the first frame."""
        stream.thread_type = "AUTO"
        usual = 1 / float(stream.guessed_rate or 25)
        previous, origin, now, packets, reached = None, 0.0, 0.0, 0, 0.0
        for packet in container.demux():
            reached = max(
                reached, float(((packet.pts or packet.dts or 0) + (packet.duration or 0)) * (packet.time_base or 0))
            )
            if packet.stream is not stream:
                continue
            packets += 1
            for frame in stream.decode(packet):
                if previous is None:
                    origin = frame.time or 0.0
                else:
                    now = now + usual if frame.time is None else max(now, frame.time - origin)
                    yield previous, now
                previous = frame
        if previous is None:
            raise InputError(f"{self.path}: no frame can be decoded")
        if _is_cut_off(container, stream, packets, reached):
            raise InputError(f"{self.path}: the file is cut off after {now:.1f} s")
        yield previous, now + (float(previous.duration * (previous.time_base or 0)) or usual)

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
        try:
            with av.open(f"file:{self.path}", container_options=options, metadata_errors="ignore") as container:
                cover_art = av.stream.Disposition.attached_pic
                streams = [s for s in container.streams.video if not s.disposition & cover_art]
                if not streams:
                    raise InputError(f"{self.path}: the file has no video stream")
                yield container, streams[0]
        except (av.FFmpegError, OSError) as cause:
            raise InputError(f"{self.path}: can't be read as a video ({one_line(cause)})") from cause


def _is_cut_off(container: InputContainer, stream: av.VideoStream, packets: int, reached: float) -> bool:
    """Whether the header promises more than the file holds. An MP4's length can't tell: edit lists change it."""
    if "mov" in container.format.name:
        return packets <= len(stream.index_entries)  # the last packet only flushes the decoder
    promised = (container.duration or 0) / av.time_base
    if container.format.name == "avi":
        promised = stream.frames * float(stream.time_base or 0)
    return container.format.name in ("matroska,webm", "avi", "flv") and reached < 0.98 * promised - 1


def _upright(frame: av.VideoFrame, stream: av.VideoStream) -> Image.Image:
    width = frame.width * float(stream.sample_aspect_ratio or 1)
    scale = min(1.0, _LONGEST_SIDE / max(width, frame.height))
    size = {"width": max(1, round(width * scale)), "height": max(1, round(frame.height * scale))}
    return frame.to_image(**size, interpolation="AREA").rotate(frame.rotation, expand=True)


def _recording_time(metadata: dict[str, str]) -> datetime | None:
    """Apple's tag comes first because it keeps the local offset; the common tag is in UTC."""
    tags = {key.lower(): value for key, value in metadata.items()}
    try:
        moment = datetime.fromisoformat(tags.get("com.apple.quicktime.creationdate") or tags["creation_time"])
    except (KeyError, ValueError):
        return None
    # A camera whose clock was never set writes its epoch.
    return moment if 1970 < moment.year < 3000 else None
