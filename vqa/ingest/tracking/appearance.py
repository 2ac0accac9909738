"""Cheap descriptions of a box's pixels, which tell one person from another and whether a thing is still there."""

import numpy as np
from PIL import Image

from vqa.encoders.vectors import Vectors
from vqa.perception.boxes import crop

# Chosen on the Charades videos and two fixed-camera clips.
_LEVELS = 4  # of each of red, green and blue
_SIDE = 16
_PARTS = (0, 3, 9, 16)  # rows at which the head, the trunk and the legs begin and end
_GAMMA = 0.7
_MIDDLE = np.exp(-0.5 * (np.linspace(-1, 1, _SIDE) / 0.4) ** 2).astype(np.float32)  # the sides are mostly background


def outfit(pixels: Vectors) -> Vectors:
    """(3, levels ** 3) from a person's patch: the square roots of colour histograms of head, trunk and legs."""
    near = (1 - np.abs(pixels[..., None] ** _GAMMA * (_LEVELS - 1) - np.arange(_LEVELS, dtype=np.float32))).clip(0)
    red, green, blue = near.transpose(2, 0, 1, 3)
    cells = red[..., :, None, None] * green[..., None, :, None] * blue[..., None, None, :]
    parts = np.add.reduceat(_MIDDLE @ cells.reshape(_SIDE, _SIDE, -1), _PARTS[:-1])
    return np.sqrt(parts / parts.sum(axis=1, keepdims=True))


def same_outfit(one: Vectors, other: Vectors) -> Vectors:
    """From 0 to 1, for outfits (..., 3, levels ** 3). The trunk shows most often, so it counts double."""
    return np.asarray((one * other).sum(axis=-1) @ np.array([0.25, 0.5, 0.25], np.float32))


def patch(image: Image.Image, box: Vectors) -> Vectors:
    """(16, 16, 3) in 0..1."""
    return np.asarray(crop(image, box).resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32) / np.float32(255)


def likeness(one: Vectors, other: Vectors) -> float:
    """The correlation of two patches."""
    one, other = one - one.mean(), other - other.mean()
    return float(((one * other).mean() + 1e-4) / (one.std() * other.std() + 1e-4))
