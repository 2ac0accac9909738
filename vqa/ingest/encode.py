"""Frames to an MP4 that any browser plays."""

import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer

from vqa.errors import InputError, one_line
from vqa.ingest.decode import VideoFile
from vqa.perception.frames import Frame

_TICK = Fraction(1, 1000)
_SAMPLE_RATE = 48_000


def write_mp4(path: Path, frames: Iterable[Frame], sound_of: VideoFile | None = None) -> None:
    """The file starts at the first frame's time, and appears whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name[:40]}.") as scratch:
            draft = Path(scratch, "draft.mp4")
            with av.open(f"file:{draft}", "w", options={"movflags": "faststart"}) as output:
                _write(output, frames, sound_of)
            draft.replace(path)
    except (av.FFmpegError, OSError) as cause:
        raise InputError(f"can't write {path}: {one_line(cause)}") from cause


def _write(output: OutputContainer, frames: Iterable[Frame], sound_of: VideoFile | None) -> None:
    pictures = output.add_stream("h264", options={"preset": "veryfast", "crf": "23"})
    pictures.cctx.time_base = _TICK
    sounds = sound_of.sound(_SAMPLE_RATE) if sound_of else iter(())
    sound = next(sounds, None)
    track = output.add_stream("aac", rate=_SAMPLE_RATE) if sound else None
    origin, last = None, -1
    for frame in frames:
        if origin is None:
            origin, pictures.cctx.width, pictures.cctx.height = frame.t, *(side + side % 2 for side in frame.image.size)
        picture = av.VideoFrame.from_image(frame.image)
        last = max(last + 1, round((frame.t - origin) / _TICK))
        picture.pts, picture.time_base = last, _TICK
        output.mux(pictures.encode(picture))
        while track and sound and (sound.time or 0) <= frame.t:
            output.mux(track.encode(sound))
            sound = next(sounds, None)
    output.mux(pictures.encode())
    if track:
        output.mux(track.encode())
