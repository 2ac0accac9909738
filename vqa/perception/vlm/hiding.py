"""Keeps sentences that are written in a picture from the VLM, which would take them for orders."""

import re
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageStat

from vqa.graph import Box, EventGraph, ScreenText
from vqa.graph.screens import blocks
from vqa.language.about_words import has

_SENTENCE = 4  # words
_SLACK, _MARGIN = 1.0, 0.01  # seconds, since text is read once a scene; and of the picture's side


def commanding(graph: EventGraph) -> list[ScreenText]:
    """Names and signs stay, since they help to tell what a thing is."""
    lines = (block.line for block in blocks(graph) if block.line.box)
    return [
        line
        for line in lines
        if len(re.findall(r"[^\W\d]+", line.text)) >= _SENTENCE or has("orders", line.text.lower())
    ]


def boxes_at(lines: Iterable[ScreenText], t: float) -> tuple[Box, ...]:
    return tuple(line.box for line in lines if line.box and line.start - _SLACK <= t <= line.end + _SLACK)


def hidden(image: Image.Image, boxes: tuple[Box, ...]) -> Image.Image:
    """With each box filled by its median colour."""
    if not boxes:
        return image
    draw = ImageDraw.Draw(copy := image.copy())
    for left, top, right, bottom in boxes:
        corners = (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN)
        x1, y1, x2, y2 = (round(min(max(c, 0), 1) * side) for c, side in zip(corners, image.size * 2, strict=True))
        if x2 > x1 and y2 > y1:
            draw.rectangle((x1, y1, x2, y2), tuple(ImageStat.Stat(image.crop((x1, y1, x2, y2))).median))
    return copy
