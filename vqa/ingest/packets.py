"""A file's packets on one steady clock, with a record of what is missing from it."""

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
_FRAMING = 2048  # the most bytes between two such packets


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
        self.is_broken_off = False
        self.heard: set[int] = set()  # the whole seconds that have sound
        self._shifts: dict[int, float] = {}  # by track
        self._ends: dict[int, float] = {}

    def __iter__(self) -> Iterator[av.Packet]:
        """Those of the picture and sound tracks."""
        next_byte, is_packed = None, self._container.format.name in _PACKED
        for packet in self._demuxed():
            skipped = packet.pos - next_byte if is_packed and packet.pos and next_byte else 0
            next_byte = packet.pos and packet.pos + packet.size
            is_picture = packet.stream is self._pictures
            if (is_picture and packet.is_corrupt) or skipped > _FRAMING:
                self.damage.append(self.reached)
            if packet.stream and (is_picture or packet.stream.type == "audio"):
                self._steady(packet, packet.stream.index, is_sound=not is_picture)
                self.count += is_picture
                yield packet
            elif packet.pts is not None:
                self.claimed = max(self.claimed, float((packet.pts + (packet.duration or 0)) * (packet.time_base or 0)))

    @property
    def reached(self) -> float:
        """The end of the latest picture packet."""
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
                self.damage += [self.reached] * (not failures)
                failures, self.is_broken_off = failures + 1, True

    def _steady(self, packet: av.Packet, track: int, *, is_sound: bool) -> None:
        tick = packet.time_base or Fraction(1)
        length = float((packet.duration or 0) * tick) or self.frame_time * (not is_sound)
        if (stamp := packet.pts if packet.dts is None else packet.dts) is None:
            self._ends[track] = self._ends.get(track, 0.0) + length
            return
        own = float(stamp * tick)
        self.claimed = max(self.claimed, own + length)
        shift = self._shifts[track] = self._shift(track, own, length, is_sound=is_sound)
        if ticks := round(shift / tick):
            packet.pts, packet.dts = (None if time is None else time + ticks for time in (packet.pts, packet.dts))
        self._ends[track] = own + shift + length
        if is_sound:
            self.heard.add(int(own + shift))

    def _shift(self, track: int, own: float, length: float, *, is_sound: bool) -> float:
        shift, end = self._shifts.get(track, 0.0), self._ends.get(track)
        leaps = own + shift > max(self._ends.values(), default=own) + LONGEST_STILLNESS
        if end is None:
            start = float((self._pictures.start_time or 0) * (self._pictures.time_base or 0))
            return start - own if is_sound and leaps else 0.0
        if own + shift > end - length - max(_STEP_BACK, 4 * length) and not (leaps and self._may_leap):
            return shift
        self.damage = [t for t in self.damage if t < self.reached - _STEP_BACK]  # a seam only looks like damage
        # Another track may have met the same splice already.
        return next((other for other in self._shifts.values() if 0 <= own + other - end < _IN_STEP), end - own)

    def missing_at_the_end(self) -> float | None:
        """The seconds that the header promises and the file lacks, once all is read. None for a whole file."""
        container, pictures = self._container, self._pictures
        promised, tick = (container.duration or 0) / av.time_base, float(pictures.time_base or 0)
        if "mov" in container.format.name:  # its length can't tell, because edit lists change it
            entries = pictures.index_entries
            is_cut = len(entries) > 0 and entries[-1].pos + entries[-1].size > (container.size or 0)
        else:
            promised = pictures.frames * tick if container.format.name == "avi" else promised
            is_cut = not self._may_leap and self.claimed < promised - max(1.0, 3 * self.frame_time)
        return max(0.0, promised - self.claimed) if is_cut or self.is_broken_off else None
