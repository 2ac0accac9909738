"""Text in the picture."""

from functools import cached_property

from vqa.encoders.ocr import MODELS, Ocr
from vqa.graph import EventGraph
from vqa.ingest.stage import Stage
from vqa.ingest.writing.lines import lines_of
from vqa.ingest.writing.scanner import Scanner


class ScreenTextStage(Stage[Scanner]):
    name = "screen_text"
    signals = ("screen_text",)

    def settings(self) -> dict[str, object] | None:
        settings = self.resources.settings
        return {"model": MODELS["Rec"], "sample_interval": settings.sample_interval} if settings.screen_text else None

    @cached_property
    def _ocr(self) -> Ocr:
        return Ocr()

    def observer(self) -> Scanner:
        return Scanner(self._ocr)

    def write(self, graph: EventGraph, seen: Scanner) -> None:
        graph.signals["screen_text"] = [*lines_of(seen.finish(), graph.video.duration)]
