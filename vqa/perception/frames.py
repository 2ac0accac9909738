"""One picture of a video, with its time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_BLANK_SPREAD = 0.005


@dataclass(frozen=True)
class Frame:
    t: float
    image: Image.Image

    @cached_property
    def thumbnail(self) -> NDArray[np.float32]:
        """(32, 32, 3) in 0..1."""
        return np.asarray(self.image.resize((32, 32), Image.Resampling.BOX), np.float32) / np.float32(255)

    @cached_property
    def is_blank(self) -> bool:
        return bool(self.thumbnail.std(axis=(0, 1)).max() < _BLANK_SPREAD)
