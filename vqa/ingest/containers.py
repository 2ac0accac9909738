"""Opening a file with FFmpeg, and choosing its picture track."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import av
from av.container import InputContainer
from av.format import ContainerFormat, Flags
from av.stream import Disposition

from vqa.errors import InputError, one_line

MAX_PIXELS = 8192 * 8192
LIMITS = {"max_pixels": str(MAX_PIXELS)}

_OPENS_OTHERS = "concat dash hls imf mlv rtp rtsp sap sdp vobsub webm_dash_manifest".split()  # files or addresses
_NO_FOOTAGE = "adf bin ico idf image2pipe jpeg_mpf tty xbin".split()  # photos, and text drawn as a picture
JPEGS = "jpeg_pipe"  # a photo, or a network camera's run of them


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """With the track that a player would show."""
    options = {"format_whitelist": _formats(), "protocol_whitelist": "file"}
    options["fflags"] = "+sortdts"  # an AVI is then read by its index, so that damage doesn't shift what follows
    try:
        if not path.stat().st_size:
            raise InputError(f"{path}: the file is empty")
        with av.open(f"file:{path}", options=dict(LIMITS), container_options=options) as container:
            if not (tracks := picture_tracks(container)):
                raise InputError(f"{path}: the file has no video stream")
            if tracks[0].cctx is None:
                raise InputError(f"{path}: there is no decoder for its video")
            yield container, tracks[0]
    except (av.FFmpegError, OSError) as cause:
        raise InputError(f"{path}: can't be read as a video ({one_line(cause)})") from cause


def picture_tracks(container: InputContainer) -> list[av.VideoStream]:
    """The default one first, and else the largest. Cover art and stills beside a film are left out."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    tracks = [track for track in container.streams.video if not track.disposition & stills]
    tracks = [track for track in tracks if track.frames != 1] or tracks

    def rank(track: av.VideoStream) -> tuple[bool, int]:
        codec, is_default = track.cctx, bool(track.disposition & Disposition.default)
        return (is_default, 0 if is_default else codec.width * codec.height) if codec else (False, -1)

    return sorted(tracks, key=rank, reverse=True)


def may_be_spliced(container: InputContainer) -> bool:
    """Such files can be joined end to end, so their headers know no length, and a time is no place to seek to."""
    loose = Flags.ts_discont.value | Flags.no_timestamps.value
    return bool(container.format.flags & loose) or not container.duration


@cache
def _formats() -> str:
    formats = (ContainerFormat(name, "r") for name in av.formats_available if ContainerFormat(name).is_input)
    names = {one.name for one in formats if not one.no_file and not one.name.endswith("_pipe")}
    return ",".join(sorted(names.difference(_OPENS_OTHERS, _NO_FOOTAGE) | {JPEGS}))
