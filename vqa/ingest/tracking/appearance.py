"""Cheap descriptions of a box's pixels, which tell one person from another and whether a thing is still there."""

import numpy as np
from PIL import Image

from vqa.encoders.vectors import Vectors
from vqa.perception.boxes import crop

# Chosen on the Charades videos and two fixed-camera clips.
_LEVELS = 4  # of each of red, green and blue
_TRUNK = np.array([0.25, 0.2, 0.75, 0.6], np.float32)  # within a person's box
_GAMMA = 0.7


def clothes(image: Image.Image, box: Vectors) -> Vectors:
    """(levels ** 3,): the square root of a colour histogram of a person's trunk. Two compare by their dot product."""
    trunk = np.tile(box[:2], 2) + np.tile(box[2:] - box[:2], 2) * _TRUNK
    pixels = patch(image, trunk.astype(np.float32)).reshape(-1, 3, 1) ** _GAMMA
    red, green, blue = (1 - np.abs(pixels * (_LEVELS - 1) - np.arange(_LEVELS))).clip(0).transpose(1, 0, 2)
    return np.sqrt(np.einsum("nr,ng,nb->rgb", red, green, blue).ravel() / len(pixels)).astype(np.float32)


def patch(image: Image.Image, box: Vectors) -> Vectors:
    """(12, 12, 3) in 0..1."""
    return np.asarray(crop(image, box).resize((12, 12), Image.Resampling.BOX), np.float32) / np.float32(255)


def likeness(one: Vectors, other: Vectors) -> float:
    """The correlation of two patches."""
    one, other = one - one.mean(), other - other.mean()
    return float(((one * other).mean() + 1e-4) / (one.std() * other.std() + 1e-4))
