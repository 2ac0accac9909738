"""On-screen text as a viewer takes it in: lines that run on are one block, and blocks under one title are a screen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace

from vqa.graph.model import EventGraph
from vqa.graph.nodes import ONWARDS, Box, ScreenText
from vqa.graph.timeline import merged, span_iou

SURFACES = {"whiteboard", "television", "screen", "paper", "book", "picture"}  # what a detector takes a slide for

_TOGETHER = 0.55  # of the time that either of two lines is up
_TIGHT, _LOOSE, _SAME_SIZE = 0.12, 0.6, 1.5  # the gap between lines, in their height; their heights' ratio
_STANDING = 0.75  # of the video; a line that stays so long while others change is a logo or a footer
_TITLE_SIZE = 0.8  # of the tallest line
_UNPLACED: Box = (0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Block:
    line: ScreenText  # with the joined text, and the box and times of all its lines
    size: float  # a line's height, in 0..1
    is_standing: bool = False


@dataclass(frozen=True)
class Screen:
    """A slide, or a caption with what is shown beside it."""

    start: float
    end: float
    title: Block
    blocks: list[Block]  # in reading order, with the title


def box_of(line: ScreenText) -> Box:
    return line.box or _UNPLACED


def in_reading_order(found: list[Block]) -> list[Block]:
    return sorted(found, key=lambda block: (round(box_of(block.line)[1] * 40), box_of(block.line)[0]))


def blocks(graph: EventGraph) -> list[Block]:
    """In the order in which they appear."""
    lines, found = graph.screen_text, list[list[ScreenText]]()
    for stretch in _overlapping(lines):
        own: list[list[ScreenText]] = []
        for line in sorted(stretch, key=lambda line: (round(box_of(line)[1] * 40), box_of(line)[0])):
            if block := next((block for block in reversed(own) if _runs_on(block[-1], line)), None):
                block.append(line)
            else:
                own.append([line])
        found += own
    lasting = _STANDING * graph.video.duration
    others_change = sum(line.end - line.start < lasting for line in lines) > 1
    joined = [
        Block(line, size, ONWARDS in line.text or (others_change and line.end - line.start >= lasting))
        for line, size in map(_joined, found)
    ]
    return sorted(in_reading_order(joined), key=lambda block: block.line.start)


def screens(found: list[Block]) -> list[Screen]:
    pending = sorted((block for block in found if not block.is_standing), key=lambda block: -block.line.start)
    edges, shown = sorted({t for block in pending for t in (block.line.start, block.line.end)}), list[Block]()
    result: list[Screen] = []
    for start, end in pairwise(edges):
        while pending and pending[-1].line.start <= start:
            shown.append(pending.pop())
        if shown := in_reading_order([block for block in shown if block.line.end >= end]):
            tallest = max(block.size for block in shown)
            title = next(block for block in shown if block.size >= _TITLE_SIZE * tallest)
            if result and result[-1].title is title and result[-1].end == start:
                last = result.pop()
                both = [*{id(block): block for block in last.blocks + shown}.values()]
                result.append(Screen(last.start, end, title, in_reading_order(both)))
            else:
                result.append(Screen(start, end, title, list(shown)))
    return result


def _overlapping(lines: list[ScreenText]) -> Iterator[list[ScreenText]]:
    """Those that come up at about the same time, so that a long video's lines needn't all be compared."""
    row = 0
    for _, end in merged([(line.start, line.start) for line in lines], gap=1.1):
        first = row
        while row < len(lines) and lines[row].start <= end:
            row += 1
        yield lines[first:row]


def _runs_on(above: ScreenText, line: ScreenText) -> bool:
    (left, top, right, bottom), (x1, y1, x2, y2) = box_of(above), box_of(line)
    low, high = sorted((bottom - top, y2 - y1))
    if not 0 < high <= _SAME_SIZE * low or span_iou((above.start, above.end), (line.start, line.end)) < _TOGETHER:
        return False
    if abs(y1 - top) < low / 2:  # a row of a table
        return x1 > left and len(line.text.split()) < 4 and bool(re.search(r"\d", line.text))
    continues = line.text.split()[0].islower() or (above.text.isupper() and line.text.isupper())
    is_item = bool(re.match(r"[-*\u2022\u00b7]|\d+[.)] ", line.text)) or ":" in line.text
    return x1 < right and left < x2 and y1 - bottom < (_LOOSE if continues else _TIGHT) * low and not is_item


def _joined(lines: list[ScreenText]) -> tuple[ScreenText, float]:
    x1, y1, x2, y2 = zip(*map(box_of, lines), strict=True)
    whole = replace(
        lines[0],
        text=" ".join(line.text for line in lines),
        box=lines[0].box and (min(x1), min(y1), max(x2), max(y2)),
        score=min(line.score for line in lines),
        start=min(line.start for line in lines),
        end=max(line.end for line in lines),
    )
    return whole, max(bottom - top for top, bottom in zip(y1, y2, strict=True))
