"""A file's packets on one steady clock, with a record of what is missing from it."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction

import av
from av.container import InputContainer

from vqa.ingest.containers import may_be_spliced

LONGEST_STILLNESS = 600.0  # seconds without any packet; beyond this, the clock has leapt or recording had stopped

_STEP_BACK = 1.0  # seconds; less is only the order of decoding
_IN_STEP = 3.0  # seconds between tracks that have one clock
_MOST_FAILURES = 200  # in a row
_PACKED = ("matroska,webm", "flv", "dhav")  # whose packets lie back to back, and whose demuxers skip damage silently
_FRAMING, _OVERHEAD = 4096, 0.1  # what may lie between two packets: bytes, and a share of the first
_TRAILER = 0.1  # the most of a fragmented file that follows its last packet
_ZEROS = re.compile(rb"\0{512,}")  # which H.264 and HEVC never have within a picture


class Packets:
    """Where a clock goes back, or leaps in a file that may be spliced, what follows is moved to join what came before.

    Times are on the picture track's first clock.
    """

    def __init__(self, container: InputContainer, pictures: av.VideoStream) -> None:
        self._container, self._pictures, self._may_leap = container, pictures, may_be_spliced(container)
        self.frame_time = 1 / float(pictures.guessed_rate or 25)
        self.count = 0  # of picture packets
        self.claimed = 0.0  # the latest time that any packet has itself
        self.damage: list[float] = []  # the times at which bytes were lost
        self.skips: list[float] = []  # those at which bytes were passed over, which may only be padding
        self.zeroed: list[tuple[float, int]] = []  # in a stream with no clock: when, and how many bytes
        self.is_broken_off = False
        self.heard: set[int] = set()  # the whole seconds that have sound
        self.next_byte = 0
        self._shifts: dict[int, float] = {}  # by track
        self._stamps: dict[int, float] = {}  # of its latest packet
        self._ends: dict[int, float] = {}

    def __iter__(self) -> Iterator[av.Packet]:
        """Those of the picture and sound tracks."""
        is_packed, largest = self._container.format.name in _PACKED, 0
        is_bare = self._container.format.name in ("h264", "hevc")
        for packet in self._demuxed():
            is_picture, skipped = packet.stream is self._pictures, (packet.pos or 0) - (self.next_byte or math.inf)
            self.next_byte = max(self.next_byte, (packet.pos or 0) + packet.size)
            if is_picture and packet.is_corrupt:
                self.damage.append(self.latest)
            elif skipped > _FRAMING + _OVERHEAD * largest:
                (self.damage if is_packed else self.skips).append(self.latest)
            largest = max(packet.size, largest * (not is_picture))  # since the last picture
            if is_bare and (runs := _ZEROS.findall(packet)):
                self.zeroed.append((self.reached, sum(map(len, runs))))
            if packet.stream and (is_picture or packet.stream.type == "audio"):
                self._steady(packet, packet.stream.index, is_sound=not is_picture)
                self.count += is_picture
                yield packet
            elif packet.pts is not None:
                self.claimed = max(self.claimed, float((packet.pts + (packet.duration or 0)) * (packet.time_base or 0)))

    @property
    def latest(self) -> float:
        """The time of the latest picture packet."""
        return self._stamps.get(self._pictures.index, 0.0)

    @property
    def reached(self) -> float:
        """Its end."""
        return self._ends.get(self._pictures.index, 0.0)

    def _demuxed(self) -> Iterator[av.Packet]:
        failures = 0
        while failures < _MOST_FAILURES:
            try:
                for packet in self._container.demux():
                    if packet.size:
                        failures, self.is_broken_off = 0, False
                        yield packet
                return
            except av.FFmpegError as cause:
                if isinstance(cause, OSError) and not self.count:
                    raise
                self.damage += [self.latest] * (not failures)
                failures, self.is_broken_off = failures + 1, True

    def _steady(self, packet: av.Packet, track: int, *, is_sound: bool) -> None:
        tick = packet.time_base or Fraction(1)
        length = float((packet.duration or 0) * tick) or self.frame_time * (not is_sound)
        if (stamp := packet.pts if packet.dts is None else packet.dts) is None:
            self._stamps[track] = self._ends.get(track, 0.0)
            self._ends[track] = self._stamps[track] + length
            return
        own = float(stamp * tick)
        self.claimed = max(self.claimed, own + length)
        shift = self._shifts[track] = self._shift(track, own, is_sound=is_sound)
        if ticks := round(shift / tick):
            packet.pts, packet.dts = (None if time is None else time + ticks for time in (packet.pts, packet.dts))
        self._stamps[track], self._ends[track] = own + shift, own + shift + length
        if is_sound:
            self.heard.add(int(own + shift))

    def _shift(self, track: int, own: float, *, is_sound: bool) -> float:
        shift, end = self._shifts.get(track, 0.0), self._ends.get(track)
        leaps = own + shift > max(self._ends.values(), default=own) + LONGEST_STILLNESS
        if end is None:
            start = float((self._pictures.start_time or 0) * (self._pictures.time_base or 0))
            return start - own if is_sound and leaps else 0.0
        if own + shift > self._stamps[track] - max(_STEP_BACK, 4 * self.frame_time) and not (leaps and self._may_leap):
            return shift
        self.damage = [t for t in self.damage if t < self.latest - _STEP_BACK]  # a seam only looks like damage
        # Another track may have met the same splice already.
        return next((other for other in self._shifts.values() if 0 <= own + other - end < _IN_STEP), end - own)

    def missing_at_the_end(self) -> float | None:
        """The seconds that the header promises and the file lacks, once all is read. None for a whole file."""
        container, pictures = self._container, self._pictures
        promised, tick = (container.duration or 0) / av.time_base, float(pictures.time_base or 0)
        if "mov" in container.format.name:  # its length can't tell, because edit lists change it
            entries = pictures.index_entries
            is_cut = len(entries) > 0 and entries[-1].pos + entries[-1].size > (container.size or 0)
            if (
                not pictures.frames
                and (unread := ((container.size or 0) - _FRAMING) / (self.next_byte or 1) - 1) > _TRAILER
            ):
                return self.claimed * unread  # in fragments, of which the next can't be found
        else:
            promised = pictures.frames * tick if container.format.name == "avi" else promised
            is_cut = not self._may_leap and self.claimed < promised - max(1.0, 3 * self.frame_time)
        return max(0.0, promised - self.claimed) if is_cut or self.is_broken_off else None
