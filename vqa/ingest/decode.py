"""Video files to upright RGB frames at regular times."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from vqa.errors import InputError, one_line
from vqa.ingest.hearing.subtitles import Cue, cues_of
from vqa.ingest.picture import Converter
from vqa.perception.frames import Frame

MAX_PIXELS = 8192 * 8192
MAX_DURATION = 24 * 3600  # seconds

# Only self-contained formats: a playlist dressed as a video would open other files and addresses.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,mxf,dv,yuv4mpegpipe"
_LIMITS = {"max_pixels": str(MAX_PIXELS)}
_FEWEST_SAMPLES = 4
_STEP = 0.2  # seconds between the frames in which motion is followed
_MOST_BETWEEN = 2  # such frames on either side of a sample
_NEAR = 2.5  # frames; one farther than this from every sample is decoded only if others depend on it
_LONGEST_LEAP = 10.0  # seconds; where streams are spliced, the clock jumps


class VideoFile:
    """One video on disk. `duration` is the file's own claim until it has been read to the end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as (container, stream):
            if stream.duration and stream.time_base:
                self.duration = float(stream.duration * stream.time_base)
            else:
                self.duration = (container.duration or 0) / av.time_base
            self.recorded_at = _recording_time(container.metadata)
            if not stream.cctx.format or stream.cctx.width * stream.cctx.height > MAX_PIXELS:
                raise InputError(f"{path}: its pictures can't be decoded, or have more than 8192 x 8192 pixels")
            self._check_length(0 if _may_be_spliced(container) else self.duration)

    def frames(self, interval: float, *, between: bool = False) -> Iterator[Frame]:
        """The picture on screen in the middle of each `interval` seconds; short clips get a few more.

        With `between`, also up to four that are no samples in each interval, so that motion can be followed.
        """
        interval = min(interval, max(self.duration / _FEWEST_SAMPLES, 0.1)) if self.duration else interval
        either_side = min(_MOST_BETWEEN, int(interval / _STEP) // 2) * between
        parts, taken = 2 * either_side + 1, 0
        interval /= parts
        with self._open() as (container, stream):
            upright = Converter(stream)
            for frame, until in self._shown(container, stream, interval):
                self._check_length(until)
                image = None
                while (t := (taken + 0.5) * interval) < until:
                    yield Frame(round(t, 3), image := image or upright(frame), taken % parts == either_side)
                    taken += 1
            self.duration = round(until, 3)
            if taken <= either_side:
                yield Frame(round(taken * interval, 3), upright(frame))

    def between(self, start: float, end: float) -> Iterator[Frame]:
        """Every frame on screen from `start` to `end`, with the time at which it comes."""
        with self._open() as (container, stream):
            upright, since = Converter(stream), 0.0
            for frame, until in self._shown(container, stream, seek=start):
                if until > start:
                    yield Frame(max(since, start), upright(frame))
                if (since := until) > end:
                    return

    def at(self, times: Iterable[float]) -> Iterator[Frame]:
        """The picture on screen at each time, earliest first. Times that lie far apart are reached by seeking."""
        pending = sorted(set(times), reverse=True)
        while pending:
            with self._open() as (container, stream):
                upright, seeks = Converter(stream), not _may_be_spliced(container)
                for frame, until in self._shown(container, stream, seek=(first := pending[-1])):
                    while pending and pending[-1] < until:
                        yield Frame(pending.pop(), upright(frame))
                    if not pending or (seeks and first < until < pending[-1] - _LONGEST_LEAP):
                        break
                else:  # the rest lie past the end
                    while pending:
                        yield Frame(pending.pop(), upright(frame))

    def sound(self, rate: int) -> Iterator[av.AudioFrame]:
        """The first sound track in stereo, on the pictures' clock. It ends where it can't be decoded."""
        with self._open() as (container, stream), suppress(av.FFmpegError):
            origin = float((stream.start_time or 0) * (stream.time_base or 0))
            resampler, reached = av.AudioResampler("fltp", "stereo", rate), 0
            for track in container.streams.audio[:1]:
                for piece in (piece for frame in container.decode(track) for piece in resampler.resample(frame)):
                    if (first := round(((piece.time or 0) - origin) * rate)) >= 0:
                        piece.pts, piece.time_base = max(first, reached), Fraction(1, rate)
                        reached = max(first, reached) + piece.samples
                        yield piece

    def subtitles(self) -> tuple[list[Cue], str | None]:
        """The cues of the first full subtitle track that is text, the default one first, and its language."""
        with self._open() as (container, stream):
            flags, origin = av.stream.Disposition, float((stream.start_time or 0) * (stream.time_base or 0))
            tracks = [s for s in container.streams.subtitles if s.cctx and s.cctx.codec.text_sub]
            tracks = [track for track in tracks if not track.disposition & flags.forced]
            for track in sorted(tracks, key=lambda track: not track.disposition & flags.default)[:1]:
                return list(cues_of(container, track, origin)), track.language
        return [], None

    def plays_in_browsers(self) -> bool:
        """Whether they show it as it is, with the times that `frames` gives."""
        with self._open() as (container, stream):
            usual = {"mov,mp4,m4a,3gp,3g2,mj2": ("h264",), "matroska,webm": ("vp8", "vp9")}.get(
                container.format.name, ()
            )
            return (
                stream.cctx.codec.name in usual
                and stream.cctx.pix_fmt in ("yuv420p", "yuvj420p")
                and not stream.start_time
            )

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_DURATION:
            raise InputError(f"{self.path}: longer than {MAX_DURATION // 3600} hours; split it")

    def _shown(
        self, container: InputContainer, stream: av.VideoStream, interval: float = 0.0, seek: float = 0.0
    ) -> Iterator[tuple[av.VideoFrame, float]]:
        """Frames with the times at which they leave the screen, counted from the first frame.

        With an `interval`, frames far from the samples may be missing. With `seek`, so may those before it.
        """
        decoder, usual = stream.cctx, 1 / float(stream.guessed_rate or 25)
        decoder.options, stream.cctx.thread_type = dict(_LIMITS), "AUTO"
        spliced = _may_be_spliced(container)
        steady = interval and not spliced and abs(float(stream.average_rate or 0) * usual - 1) < 0.01
        previous, origin, now, packets, reached = None, 0.0, 0.0, 0, 0.0
        if (seeks := seek > _LONGEST_LEAP and not spliced) and stream.time_base:
            origin = next((frame.time for frame in container.decode(stream)), None) or 0.0
            container.seek(int((origin + seek) / stream.time_base), stream=stream)
            packets = len(stream.index_entries)
        for packet in container.demux():
            begins = float((packet.pts or packet.dts or 0) * (packet.time_base or 0))
            reached = max(reached, begins + float((packet.duration or 0) * (packet.time_base or 0)))
            if packet.stream is not stream:
                continue
            if steady and previous is not None and packet.pts is not None:
                away = abs((begins - origin) % interval - interval / 2)
                decoder.skip_frame = "NONREF" if away > _NEAR * usual and begins < self.duration - 1 else "DEFAULT"
            packets += 1
            for frame in stream.decode(packet):
                if frame.is_corrupt and previous is not None and not spliced:
                    raise InputError(f"{self.path}: the file is damaged at {now:.1f} s")
                if previous is None:
                    origin = origin if seeks else frame.time or 0.0
                else:
                    if frame.time is None or (spliced and abs(frame.time - origin - now) > _LONGEST_LEAP):
                        origin = (frame.time or 0.0) - now - usual
                    now = max(now, (frame.time or 0.0) - origin)
                    yield previous, now
                previous = frame
        if previous is None:
            raise InputError(f"{self.path}: no frame can be decoded")
        if _is_cut_off(container, stream, packets, reached):
            raise InputError(f"{self.path}: the file is cut off after {now:.1f} s")
        now = max(now, (previous.time or 0.0) - origin)
        yield previous, now + (float(previous.duration * (previous.time_base or 0)) or usual)

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
        try:
            if not self.path.stat().st_size:
                raise InputError(f"{self.path}: the file is empty")
            with av.open(f"file:{self.path}", options=dict(_LIMITS), container_options=options) as container:
                cover_art = av.stream.Disposition.attached_pic
                streams = [s for s in container.streams.video if not s.disposition & cover_art]
                if not streams:
                    raise InputError(f"{self.path}: the file has no video stream")
                if streams[0].cctx is None:
                    raise InputError(f"{self.path}: there is no decoder for its video")
                yield container, streams[0]
        except (av.FFmpegError, OSError) as cause:
            raise InputError(f"{self.path}: can't be read as a video ({one_line(cause)})") from cause


def _may_be_spliced(container: InputContainer) -> bool:
    return container.format.name in ("mpegts", "mpeg")


def _is_cut_off(container: InputContainer, stream: av.VideoStream, packets: int, reached: float) -> bool:
    """Whether the header promises more than the file holds. An MP4's length can't tell: edit lists change it."""
    if "mov" in container.format.name:
        return packets <= len(stream.index_entries)  # the last packet only flushes the decoder
    promised = (container.duration or 0) / av.time_base
    if container.format.name == "avi":
        promised = stream.frames * float(stream.time_base or 0)
    return container.format.name in ("matroska,webm", "avi", "flv") and reached < 0.98 * promised - 1


def _recording_time(metadata: dict[str, str]) -> datetime | None:
    """Apple's tag comes first because it keeps the local offset; the common tag is in UTC."""
    tags = {key.lower(): value for key, value in metadata.items()}
    try:
        moment = datetime.fromisoformat(tags.get("com.apple.quicktime.creationdate") or tags["creation_time"])
    except KeyError, ValueError:
        return None
    # A camera whose clock was never set writes its epoch.
    return moment if 1970 < moment.year < 3000 else None
