"""Evidence as files: for each piece, a frame and a clip with its boxes and its label drawn in."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from PIL import ImageDraw, ImageFont

from vqa.errors import InputError, one_line
from vqa.graph import EventGraph
from vqa.graph.timeline import clock
from vqa.ingest.decode import VideoFile
from vqa.ingest.encode import write_mp4
from vqa.perception.frames import Frame
from vqa.reasoning.answer import Evidence

_LONGEST_CLIP = 60.0  # seconds
_COLOUR = (255, 196, 0)


def save_evidence(path: Path, graph: EventGraph, evidence: Sequence[Evidence], folder: Path) -> list[Path]:
    """Files are numbered on from those in `folder`, so none is overwritten."""
    file, written = VideoFile(path), []
    numbers = (n for n in count(1) if not any(folder.glob(f"evidence-{n:02}.*")))
    for item, number in zip(evidence, numbers, strict=False):
        still, clip = (folder / f"evidence-{number:02}.{suffix}" for suffix in ("jpg", "mp4"))
        start = max(0.0, min(item.start, graph.video.duration - 0.5))
        end = min(max(item.end, start + 0.5), start + _LONGEST_CLIP)
        t = item.boxes[0].t if item.boxes else (start + end) / 2
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for frame in file.between(t, t):
                _annotated(frame, item, graph).image.save(still, quality=90)
        except OSError as cause:
            raise InputError(f"can't write to {folder}: {one_line(cause)}") from cause
        write_mp4(clip, (_annotated(frame, item, graph) for frame in file.between(start, end)))
        written += [still, clip]
    return written


def _annotated(frame: Frame, item: Evidence, graph: EventGraph) -> Frame:
    """The boxes are those of the evidence's participants in the nearest scene."""
    image = frame.image.copy()
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(max(11, image.height // 26))
    entities = {sighting.entity: sighting.label for sighting in item.boxes}
    index = bisect_left(graph.scenes, frame.t, key=lambda scene: scene.t)
    scene = min(graph.scenes[max(0, index - 1) : index + 1], key=lambda scene: abs(scene.t - frame.t), default=None)
    for shown in scene.objects if scene else ():
        if shown.box and shown.entity in entities:
            box = [edge * side for edge, side in zip(shown.box, image.size * 2, strict=True)]
            pen.rectangle(box, outline=_COLOUR, width=max(2, image.height // 180))
            _caption(pen, (box[0] + 4, box[1] + 4), entities[shown.entity], font, "lt")
    _caption(pen, (6, image.height - 6), f"{clock(frame.t)}  {item.label}", font, "lb")
    return Frame(frame.t, image)


def _caption(pen: ImageDraw.ImageDraw, corner: tuple[float, float], text: str, font: Any, anchor: str) -> None:
    pen.text(corner, " ".join(text.split()), _COLOUR, font, anchor, stroke_width=2, stroke_fill="black")
