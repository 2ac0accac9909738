"""Speech as plain text, SubRip or WebVTT."""

import html
from collections.abc import Sequence
from typing import Literal

from vqa.graph.nodes import Speech
from vqa.graph.wording import plain

Style = Literal["text", "srt", "vtt"]


def formatted(lines: Sequence[Speech], style: Style) -> str:
    """Empty where nobody speaks. No word can open a tag or start a cue."""
    cues = [(line, plain(line.text)) for line in lines]
    if style == "text" or not cues:
        return "".join(f"{text}\n" for _, text in cues)
    if style == "vtt":
        return "WEBVTT\n" + "".join(f"\n{_span(line, '.')}\n{html.escape(text, quote=False)}\n" for line, text in cues)
    untagged = str.maketrans("<>{}", "\u2039\u203a()")  # SubRip has no escapes
    return "\n".join(f"{n}\n{_span(line, ',')}\n{text.translate(untagged)}\n" for n, (line, text) in enumerate(cues, 1))


def _span(line: Speech, point: str) -> str:
    def stamp(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{thousandths:03}"

    return f"{stamp(line.start)} --> {stamp(line.end)}"
