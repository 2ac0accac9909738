"""One pass of decoding: each frame with its time on screen, and the gaps that have no pictures to trust."""

from collections.abc import Iterator
from typing import NamedTuple

import av
from av.container import InputContainer

from vqa.encoders.device import cores
from vqa.graph import Gap
from vqa.graph.timeline import Span, merged
from vqa.ingest.containers import LIMITS, may_be_spliced
from vqa.ingest.packets import LONGEST_STILLNESS, Packets

_NEAR = 2.5  # frames; one farther than this from every sample is decoded only if others depend on it
_BRIEF = 1.0  # seconds for which the last picture may stand in for missing ones
_PAUSE = 3.0  # seconds without sound or pictures that mean that recording had stopped


class Shown(NamedTuple):
    frame: av.VideoFrame
    until: float  # when it leaves the screen, counted from the first frame
    true_until: float  # earlier, where a gap follows it


class Playback:
    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container, self._stream, self._packets = container, stream, Packets(container, stream)
        self._origin: float | None = None
        self._damaged: list[Span] = []
        self._paused: list[Span] = []
        self._end = 0.0
        decoder = stream.cctx
        decoder.options, decoder.thread_type, decoder.thread_count = dict(LIMITS), "AUTO", cores() + 1

    def seek(self, t: float) -> None:
        """Frames before `t` may then be missing."""
        if self._stream.time_base and not may_be_spliced(self._container):
            first = next(self._decoded(), None)
            self._origin = (first and first.time) or 0.0
            self._container.seek(int((self._origin + t) / self._stream.time_base), stream=self._stream)
            self._packets = Packets(self._container, self._stream)

    def frames(self, interval: float = 0.0, duration: float = 0.0) -> Iterator[Shown]:
        """With an `interval`, frames that are far from its middles and from the end at `duration` may be missing."""
        previous, now, usual = None, 0.0, self._packets.frame_time
        for frame in self._decoded(interval, duration):
            self._origin = (frame.time or 0.0) if self._origin is None else self._origin
            since, unstamped = now, round(now + usual * (previous is not None), 9)
            now = unstamped if frame.time is None else max(now, frame.time - self._origin)
            if previous is not None:
                yield Shown(previous, now, since + usual if self._is_gap(since + usual, now, previous, frame) else now)
            self._damaged += [(now, now + usual)] * frame.is_corrupt
            previous = frame
        if previous is not None:
            length = float(previous.duration * (previous.time_base or 0)) * (not may_be_spliced(self._container))
            if length > _BRIEF:  # a demuxer may have guessed it from the average
                length = min(length, max(usual, (self._container.duration or 0) / av.time_base - now))
            self._end = now + (length or usual)
            yield Shown(previous, self._end, self._end)

    def gaps(self) -> list[Gap]:
        """Once all frames have been taken."""
        end, usual, origin = self._end, self._packets.frame_time, self._origin or 0.0
        missing = self._packets.missing_at_the_end()
        lost = [(t - origin, t - origin + usual) for t in self._packets.damage]
        if late := [until for _, until in lost if until > end - usual]:  # nothing could be decoded from there on
            missing = (missing or 0.0) + max(usual, max(late) - end)
        spans = {"damaged": merged(self._damaged + lost, 1.5 * usual), "not recorded": self._paused}
        found = [
            _gap(max(0.0, start), min(until, end), cause, min(until, end) - max(0.0, start))
            for cause, own in spans.items()
            for start, until in own
            if start < end - 2 * usual * (missing is not None)
        ]
        # A stream with no clock closes up around what is lost.
        rate = self._packets.reached / max(1, self._packets.next_byte - sum(size for _, size in self._packets.zeroed))
        found += [_gap(min(t, end), min(t, end), "damaged", size * rate) for t, size in self._packets.zeroed]
        if may_be_spliced(self._container) and (dropped := self._packets.reached - origin - end) > _BRIEF:
            found.append(_gap(end, end, "damaged", dropped))
        return found + ([] if missing is None else [_gap(end, end, "cut off", missing)])

    def _is_gap(self, start: float, end: float, *around: av.VideoFrame) -> bool:
        """A picture that stays on screen is stillness, unless bytes were lost or the sound stops too."""
        if end - start < _BRIEF:
            return False
        packets, origin = self._packets, self._origin or 0.0
        is_heard = int(origin + (start + end) / 2) in packets.heard
        was_heard = not packets.heard.isdisjoint(range(int(origin + start) - 1, int(origin + start) + 1))
        signs = packets.damage + packets.skips * (not is_heard)
        if any(start - _BRIEF <= t - origin <= end + _BRIEF for t in signs) or any(
            frame.is_corrupt for frame in around
        ):
            self._damaged.append((start, end))
        elif not is_heard and end - start > (_PAUSE if was_heard else LONGEST_STILLNESS):
            self._paused.append((start, end))
        else:
            return False
        return True

    def _decoded(self, interval: float = 0.0, duration: float = 0.0) -> Iterator[av.VideoFrame]:
        stream, packets, usual = self._stream, self._packets, self._packets.frame_time
        is_steady = interval and abs(float(stream.average_rate or 0) * usual - 1) < 0.01
        is_steady = is_steady and not may_be_spliced(self._container)
        for packet in packets:
            if packet.stream is stream:
                if is_steady and self._origin is not None and packet.pts is not None:
                    t = float(packet.pts * (packet.time_base or 0)) - self._origin
                    is_far = abs(t % interval - interval / 2) > _NEAR * usual and t < duration - 1
                    stream.cctx.skip_frame = "NONREF" if is_far else "DEFAULT"
                yield from self._decode(packet)
        flush = av.Packet()
        flush.time_base = stream.time_base
        yield from self._decode(flush)

    def _decode(self, packet: av.Packet) -> list[av.VideoFrame]:
        try:
            return list(self._stream.decode(packet))
        except av.FFmpegError:
            if self._origin is not None:  # a recording may begin between key frames
                self._packets.damage.append(self._packets.latest)
            return []


def _gap(start: float, end: float, cause: str, missing: float) -> Gap:
    return Gap(cause, round(min(missing, 1e7), 3), start=round(start, 3), end=round(end, 3))
