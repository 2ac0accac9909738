"""What is said, and when there is any sound."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from vqa.encoders.loading import absolute
from vqa.encoders.whisper import RATE, Whisper
from vqa.graph import EventGraph, Signal, Sound
from vqa.ingest.decode import VideoFile
from vqa.ingest.hearing.sentences import transcribe
from vqa.ingest.hearing.subtitles import as_speech, read_sidecar, sidecar_bytes, sidecar_of
from vqa.ingest.hearing.voice import Stretch, blocks, examine
from vqa.ingest.stage import Stage


class SpeechStage(Stage[None]):
    name = "speech"
    signals = ("speech", "sounds")

    def settings(self) -> dict[str, object] | None:
        return None if (model := self.resources.settings.speech) == "none" else {"model": absolute(model)}

    def inputs(self, path: Path) -> dict[str, object]:
        sidecar = sidecar_of(path)
        return {"subtitles": hashlib.sha256(sidecar_bytes(sidecar[0])).hexdigest()[:16]} if sidecar else {}

    @cached_property
    def _whisper(self) -> Whisper:
        return Whisper(absolute(self.resources.settings.speech))

    def listen(self, graph: EventGraph, file: VideoFile, progress: Callable[[float], None]) -> None:
        sounds, video = list[Sound](), graph.video

        def voiced() -> Iterator[Stretch]:
            for block in blocks(file.sound(RATE), video.duration):
                progress(block.start)
                audible, stretches = examine(block)
                sounds.extend(audible)
                yield from stretches

        sidecar = sidecar_of(file.path)
        lines = as_speech(read_sidecar(sidecar[0]), sidecar[1], video.duration) if sidecar else []
        if lines := lines or as_speech(*file.subtitles(), video.duration):
            for _ in voiced():
                pass
        else:
            lines = list(transcribe(voiced(), self._whisper))
        # A talk may go on after its last picture.
        video.duration = max([video.duration, *(line.end for line in lines if line.end > video.duration + 1)])
        graph.signals |= {"speech": _within(lines, video.duration), "sounds": _within(sounds, video.duration)}


def _within(nodes: Sequence[Signal], duration: float) -> list[Signal]:
    return [replace(node, end=min(node.end, duration)) for node in nodes if node.start < duration]
