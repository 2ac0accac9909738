"""Draws HSTT's attention from words to nodes."""

from PIL import Image, ImageDraw, ImageFont

from vqa.reasoning.answer import AttentionMap

_CELL, _MARGIN = 20, 12
_INK = (20, 70, 170)


def draw_attention(attention: AttentionMap) -> Image.Image:
    """A row for each node and a column for each word; the darker a cell, the more attention."""
    font = ImageFont.load_default(13)
    left, top = (
        2 * _MARGIN + int(max(map(font.getlength, texts), default=0)) for texts in (attention.nodes, attention.words)
    )
    size = (left + _CELL * len(attention.words) + _MARGIN, top + _CELL * len(attention.nodes) + _MARGIN)
    heading = Image.new("RGB", (top, size[0]), "white")
    for column, word in enumerate(attention.words):
        ImageDraw.Draw(heading).text((_MARGIN, left + _CELL * (column + 0.5)), word, "black", font, anchor="lm")
    picture = Image.new("RGB", size, "white")
    picture.paste(heading.rotate(90, expand=True))
    pen, peak = ImageDraw.Draw(picture), max((max(row) for row in attention.weights), default=0) or 1
    for row, node in enumerate(attention.nodes):
        y = top + _CELL * row
        pen.text((_MARGIN, y + _CELL / 2), node, "black", font, anchor="lm")
        for column, weights in enumerate(attention.weights):
            x, share = left + _CELL * column, weights[row] / peak
            colour = tuple(round(245 + share * (ink - 245)) for ink in _INK)
            pen.rectangle((x, y, x + _CELL - 2, y + _CELL - 2), colour)
    return picture
