"""Geometry of boxes given as (..., 4) arrays of x1, y1, x2, y2 in 0..1."""

import numpy as np
from PIL import Image

from vqa.encoders.vectors import Vectors
from vqa.graph import Box

# Chosen on the Charades videos.
_LEAST_WIDTHS = 1.3
_MOST_WIDTHS = 1.8
_LEAST_PICTURE_SHARE = 0.4
_CENTRE_BELOW_TOP = 0.47
_SQUARE_REACH = 0.58
_CONTEXT, _LEAST_SIDE = 0.25, 0.3


def area(boxes: Vectors) -> Vectors:
    return np.maximum((boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1]), np.float32(1e-6))


def intersection(one: Vectors, other: Vectors) -> Vectors:
    sides = np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])
    return np.asarray(sides.clip(0).prod(axis=-1))


def iou(one: Vectors, other: Vectors) -> Vectors:
    shared = intersection(one, other)
    return np.asarray(shared / (area(one) + area(other) - shared))


def inside(part: Vectors, whole: Vectors) -> Vectors:
    """The share of `part` that lies in `whole`."""
    return intersection(part, whole) / area(part)


def centre(boxes: Vectors) -> Vectors:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def grown(boxes: Vectors, share: float) -> Vectors:
    margin = (boxes[..., 2:] - boxes[..., :2]) * np.float32(share)
    return np.concatenate([boxes[..., :2] - margin, boxes[..., 2:] + margin], axis=-1)


def crop(image: Image.Image, box: Vectors) -> Image.Image:
    x1, y1, x2, y2 = (round(float(edge)) for edge in box.clip(0, 1) * np.array(image.size * 2))
    x1, y1 = min(x1, image.width - 1), min(y1, image.height - 1)
    return image.crop((x1, y1, max(x2, x1 + 1), max(y2, y1 + 1)))


def upper_body(image: Image.Image, box: Vectors) -> Image.Image:
    """A square around a person's head, hands and what they reach: where an action shows."""
    size = np.array(image.size * 2, np.float32)
    left, top, right, bottom = box * size
    width, height = right - left, bottom - top
    side = max(_LEAST_WIDTHS * width, min(height, _MOST_WIDTHS * width), _LEAST_PICTURE_SHARE * min(image.size))
    x, y = (left + right) / 2, min((top + bottom) / 2, top + _CENTRE_BELOW_TOP * side)
    return crop(image, np.array([x - side / 2, y - side / 2, x + side / 2, y + side / 2], np.float32) / size)


def square_around(image: Image.Image, boxes: Vectors) -> Image.Image:
    """All of the (N, 4) boxes in one crop."""
    size = np.array(image.size, np.float32)
    low, high = boxes[:, :2].min(axis=0) * size, boxes[:, 2:].max(axis=0) * size
    middle, half = (low + high) / 2, (high - low).max() * _SQUARE_REACH
    return crop(image, np.concatenate([(middle - half) / size, (middle + half) / size]))


def with_context(box: Vectors) -> Box:
    """Enough around a thing to tell what it is."""
    box = grown(box, _CONTEXT)
    extra = np.maximum(_LEAST_SIDE - (box[2:] - box[:2]), 0) / 2
    x1, y1, x2, y2 = (round(float(edge), 2) for edge in np.concatenate([box[:2] - extra, box[2:] + extra]).clip(0, 1))
    return x1, y1, x2, y2
