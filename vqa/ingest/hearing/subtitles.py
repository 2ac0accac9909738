"""Subtitles, from a track or from a file beside the video, as speech."""

import glob
import io
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import charset_normalizer
from av.container import InputContainer
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from vqa.errors import InputError, one_line
from vqa.graph import Speech
from vqa.graph.nodes import LONGEST_LABEL
from vqa.graph.wording import plain

MAX_MEGABYTES = 20

_FORMATS = {".srt": "srt", ".vtt": "webvtt"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "gb18030", "cp932"]  # more would be mistaken for each other
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,4})?(?:\.(?:sdh|cc))?")  # "en", "pt-BR", "eng.sdh"
_NOT_SPEECH = re.compile(r"\[[^\]]*\]|^\([^)]*\)$|[\u266a\u266b]")  # "[Music]", "(applause)"
_MOST_DIGITS = 0.25  # drones and dash cameras log their position as subtitles
_FEWEST_LOGGED = 4


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def sidecar_of(video: Path) -> tuple[Path, str | None] | None:
    """`talk.srt` or `talk.mp4.srt`, else `talk.en.srt`, else one in another language; with that language."""
    found = []
    for file in video.parent.glob(f"{glob.escape(video.stem)}.*"):
        tag = file.stem.removeprefix(video.name).removeprefix(video.stem).lstrip(".").lower()
        if file.suffix.lower() in _FORMATS and ((named := _LANGUAGE.fullmatch(tag)) or not tag) and file.is_file():
            found.append((file, named[1] if named else None))
    return min(found, key=lambda pair: (bool(pair[1]), pair[1] not in ("en", "eng"), pair[0]), default=None)


def sidecar_bytes(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_MEGABYTES * 10**6:
            raise InputError(f"{file}: larger than {MAX_MEGABYTES} MB; move it away, and the sound is used")
        return file.read_bytes()
    except OSError as cause:
        raise InputError(f"{file}: {one_line(cause)}") from cause


def read_sidecar(file: Path) -> list[Cue]:
    text = charset_normalizer.from_bytes(sidecar_bytes(file), cp_isolation=_ENCODINGS).best()
    if text is None:
        raise InputError(f"{file}: not text in a known encoding; save it as UTF-8, or move it away")
    try:
        with av.open(io.BytesIO(str(text).encode()), "r", format=_FORMATS[file.suffix.lower()]) as container:
            return list(cues_of(container, container.streams.subtitles[0]))
    except av.FFmpegError as cause:
        raise InputError(f"{file}: can't be read as subtitles; mend it, or move it away") from cause


def cues_of(container: InputContainer, track: SubtitleStream, origin: float = 0.0) -> Iterator[Cue]:
    for packet in container.demux(track):
        if packet.pts is not None and packet.time_base:
            start, length = float(packet.pts * packet.time_base) - origin, (packet.duration or 0) * packet.time_base
            parts = (part.dialogue for part in track.decode(packet) if isinstance(part, AssSubtitle))
            yield Cue(start, start + float(length), b"\n".join(parts).decode(errors="replace"))


def as_speech(cues: list[Cue], language: str | None, duration: float) -> list[Speech]:
    """Nothing where they are a log of numbers. Rolling captions repeat each line, which is kept once."""
    marks = re.findall(r"\w", "".join(cue.text for cue in cues))
    if len(cues) >= _FEWEST_LOGGED and sum(map(str.isdigit, marks)) > _MOST_DIGITS * len(marks):
        return []
    found, before = [], Cue(0, -1, "")
    for cue in sorted(cues):
        rows = cue.text.splitlines()
        rolls = cue.start <= before.end + 0.05 and max(len(rows), len(before.text.splitlines())) > 1
        new = (row for row in rows if not (rolls and row in before.text.splitlines()))
        text, before = plain(_NOT_SPEECH.sub("", plain(" ".join(new)))), cue
        start, end = (round(min(max(t, 0.0), duration), 3) for t in (cue.start, max(cue.start, cue.end)))
        if re.search(r"\w", text) and cue.start < duration and cue.end > 0:
            known = None if language == "und" else language
            found += [Speech(part, known, start=start, end=end) for part in textwrap.wrap(text, LONGEST_LABEL)]
    return found
