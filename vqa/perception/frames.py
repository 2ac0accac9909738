"""One picture of a video, with its time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_GREY = 0.02  # the most that a channel differs from its pixel's mean
_BLANK_SPREAD = 0.005


@dataclass(frozen=True)
class Frame:
    t: float
    image: Image.Image
    is_sample: bool = True  # else it lies between two scenes

    @cached_property
    def thumbnail(self) -> NDArray[np.float32]:
        """(32, 32, 3) in 0..1."""
        return np.asarray(self.image.resize((32, 32), Image.Resampling.BOX), np.float32) / np.float32(255)

    @cached_property
    def is_greyscale(self) -> bool:
        """A logo in colour doesn't count against it."""
        chroma = self.thumbnail - self.thumbnail.mean(axis=2, keepdims=True)
        return bool(np.quantile(np.abs(chroma).max(axis=2), 0.97) < _GREY)

    @cached_property
    def is_blank(self) -> bool:
        return bool(self.thumbnail.std(axis=(0, 1)).max() < _BLANK_SPREAD)


class NoFrames(Exception):
    """The video's pictures can't be had; the message says why."""
