"""Video files to upright RGB frames at regular times."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from vqa.errors import InputError
from vqa.graph import Gap
from vqa.ingest.containers import JPEGS, LIMITS, MAX_PIXELS, may_be_spliced, opened, picture_tracks
from vqa.ingest.hearing.subtitles import Cue, cues_of
from vqa.ingest.packets import Packets
from vqa.ingest.picture import Converter
from vqa.ingest.playback import Playback, Shown
from vqa.perception.frames import Frame

MAX_DURATION = 24 * 3600  # seconds

_FEWEST_SAMPLES = 4
_STEP = 0.2  # seconds between the frames in which motion is followed
_MOST_BETWEEN = 2  # such frames on either side of a sample
_WORTH_SEEKING = 10.0  # seconds
_SAME_PICTURE = 0.03  # the mean difference between the thumbnails of a track and of its smaller copy


class VideoFile:
    """One video on disk. `duration` is an estimate, and `gaps` is empty, until `frames` has been read to the end."""

    def __init__(self, path: Path) -> None:
        self.path, self.gaps = path, list[Gap]()
        self._duration: float | None = None
        with opened(path) as (container, stream):
            if not stream.cctx.format or stream.cctx.width * stream.cctx.height > MAX_PIXELS:
                raise InputError(f"{path}: its pictures can't be decoded, or have more than 8192 x 8192 pixels")
            if container.format.name == JPEGS and len(list(islice(Packets(container, stream), 3))) < 3:
                raise InputError(f"{path}: a photo, not a video")
            claimed = float((stream.duration or 0) * (stream.time_base or 0))
            claimed = claimed or (container.duration or 0) / av.time_base
            if not may_be_spliced(container) and (claimed <= MAX_DURATION or len(container.streams) == 1):
                self.duration = claimed

    @property
    def duration(self) -> float:
        """Where the header can't be trusted, the packets are counted."""
        if self._duration is None:
            with opened(self.path) as (container, stream):
                packets, first = Packets(container, stream), math.inf
                for _ in (packet for packet in packets if packet.stream is stream):
                    first = min(first, packets.latest)
                    self.duration = round(packets.reached - first, 3)
        return self._duration or 0.0

    @duration.setter
    def duration(self, seconds: float) -> None:
        self._check_length(seconds)
        self._duration = seconds

    def frames(self, interval: float, *, between: bool = False) -> Iterator[Frame]:
        """The picture on screen in the middle of each `interval` seconds; short clips get a few more, and gaps none.

        With `between`, also up to four that are no samples in each interval, so that motion can be followed.
        """
        interval = min(interval, max(self.duration / _FEWEST_SAMPLES, 0.1)) if self.duration else interval
        either_side = min(_MOST_BETWEEN, int(interval / _STEP) // 2) * between
        parts, taken, has_sample = 2 * either_side + 1, 0, False
        interval /= parts
        with opened(self.path) as (container, stream):
            upright, playback = Converter(stream), Playback(container, stream)
            for frame, until, true_until in self._some(playback.frames(interval, self.duration)):
                self._check_length(until)
                image = None
                while (t := (taken + 0.5) * interval) < until:
                    if t < true_until:
                        has_sample |= (is_sample := taken % parts == either_side)
                        yield Frame(round(t, 3), image := image or upright(frame), is_sample)
                    taken += 1
            self.duration, self.gaps = round(until, 3), playback.gaps()
            if not has_sample:
                yield Frame(round(taken * interval, 3), upright(frame))
        self.gaps += [Gap(f"picture track {n} isn't read", until, start=0, end=self.duration) for n in self._unread()]

    def between(self, start: float, end: float) -> Iterator[Frame]:
        """Every frame on screen from `start` to `end`, with the time at which it comes."""
        with opened(self.path) as (container, stream):
            upright, since = Converter(stream), 0.0
            for frame, until, _ in self._from(start, container, stream):
                if until > start:
                    yield Frame(max(since, start), upright(frame))
                if (since := until) > end:
                    return

    def at(self, times: Iterable[float]) -> Iterator[Frame]:
        """The picture on screen at each time, earliest first. Times that lie far apart are reached by seeking."""
        pending = sorted(set(times), reverse=True)
        while pending:
            with opened(self.path) as (container, stream):
                upright, seeks = Converter(stream), not may_be_spliced(container)
                for frame, until, _ in self._from(first := pending[-1], container, stream):
                    while pending and pending[-1] < until:
                        yield Frame(pending.pop(), upright(frame))
                    if not pending or (seeks and first < until < pending[-1] - _WORTH_SEEKING):
                        break
                else:  # the rest lie past the end
                    while pending:
                        yield Frame(pending.pop(), upright(frame))

    def sound(self, rate: int) -> Iterator[av.AudioFrame]:
        """The default sound track in stereo, on the pictures' clock, without what can't be decoded."""
        with opened(self.path) as (container, stream):
            origin = float((stream.start_time or 0) * (stream.time_base or 0))
            resampler, form, reached = av.AudioResampler(), None, 0
            for frame in _sounds(container, stream):
                if form != (form := (frame.format.name, frame.layout.name, frame.rate)):  # a broadcast may change it
                    resampler = av.AudioResampler("fltp", "stereo", rate)
                for piece in resampler.resample(frame):
                    if (first := round(((piece.time or 0) - origin) * rate)) >= 0:
                        piece.pts, piece.time_base = max(first, reached), Fraction(1, rate)
                        reached = max(first, reached) + piece.samples
                        yield piece

    def subtitles(self) -> tuple[list[Cue], str | None]:
        """The cues of the first full subtitle track that is text, the default one first, and its language."""
        with opened(self.path) as (container, stream):
            flags, origin = av.stream.Disposition, float((stream.start_time or 0) * (stream.time_base or 0))
            tracks = [s for s in container.streams.subtitles if s.cctx and s.cctx.codec.text_sub]
            tracks = [track for track in tracks if not track.disposition & flags.forced]
            cues: list[Cue] = []
            for track in sorted(tracks, key=lambda track: not track.disposition & flags.default)[:1]:
                with suppress(av.FFmpegError):
                    cues.extend(cues_of(container, track, origin))
                return cues, track.language
        return [], None

    def plays_in_browsers(self) -> bool:
        """Whether they show it as it is, with the times that `frames` gives."""
        with opened(self.path) as (container, stream):
            usual = {"mov,mp4,m4a,3gp,3g2,mj2": ("h264",), "matroska,webm": ("vp8", "vp9")}
            return (
                stream.cctx.codec.name in usual.get(container.format.name, ())
                and stream.cctx.pix_fmt in ("yuv420p", "yuvj420p")
                and not stream.start_time
                and stream is container.streams.video[0]
            )

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_DURATION:
            raise InputError(f"{self.path}: longer than {MAX_DURATION // 3600} hours; split it")

    def _from(self, start: float, container: InputContainer, stream: av.VideoStream) -> Iterator[Shown]:
        playback, shown = Playback(container, stream), None
        if start > _WORTH_SEEKING:
            with suppress(av.FFmpegError):
                playback.seek(start)
        for shown in playback.frames():
            yield shown
        if shown is None:  # the seek landed in damage that lasts to the end
            with opened(self.path) as whole:
                yield from self._some(Playback(*whole).frames())

    def _some(self, frames: Iterator[Shown]) -> Iterator[Shown]:
        if (first := next(frames, None)) is None:
            raise InputError(f"{self.path}: no frame can be decoded")
        yield first
        yield from frames

    def _unread(self) -> list[int]:
        """The numbers of the other picture tracks, apart from previews of the one that is read."""
        with opened(self.path) as (container, _):
            tracks = [track for track in picture_tracks(container) if track.cctx]
            numbers = [container.streams.video.index(track) + 1 for track in tracks]
            areas = [track.cctx.width * track.cctx.height for track in tracks]
        if len(tracks) == 1:
            return []
        own, *others = map(self._first_thumbnail, numbers)
        return [
            number
            for number, area, other in zip(numbers[1:], areas[1:], others, strict=True)
            if other is not None and (area == areas[0] or own is None or np.abs(own - other).mean() > _SAME_PICTURE)
        ]

    def _first_thumbnail(self, number: int) -> np.ndarray | None:
        with opened(self.path) as (container, _), suppress(av.FFmpegError):
            track = container.streams.video[number - 1]
            track.cctx.options = dict(LIMITS)
            for frame in container.decode(track):
                return Frame(0, Converter(track)(frame)).thumbnail
        return None


def _sounds(container: InputContainer, pictures: av.VideoStream) -> Iterator[av.AudioFrame]:
    tracks = [track for track in container.streams.audio if track.cctx]
    for track in sorted(tracks, key=lambda track: not track.disposition & av.stream.Disposition.default)[:1]:
        for packet in Packets(container, pictures):
            with suppress(av.FFmpegError):
                yield from track.decode(packet) if packet.stream is track else ()
