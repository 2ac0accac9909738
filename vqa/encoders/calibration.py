"""Made-up pictures on which to measure a convolutional network's ranges, so that int8 needs no data set."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

_SIZE = 480, 320
_LEAVES = 1500
_SMALLEST, _RAREST, _POWER = 3, 0.0005, 0.6  # radii follow a power law, as things in photographs do
_MOST_BLUR = 1.5


def dead_leaves(count: int) -> list[NDArray[np.uint8]]:
    """(1, H, W, 3) each: piles of shapes with the statistics of natural pictures (Lee, Mumford and Huang, 2001)."""
    random, pictures = np.random.default_rng(0), []
    for _ in range(count):
        image, saturation = Image.new("RGB", _SIZE), random.random()
        draw = ImageDraw.Draw(image)
        for _ in range(_LEAVES):
            centre = random.random(2) * _SIZE
            radii = _SMALLEST / random.uniform(_RAREST, 1) ** _POWER * random.uniform(0.3, 2, 2)
            colour = 255 * (random.random() * (1 - saturation) + saturation * random.random(3))
            shape = draw.ellipse if random.random() < 0.5 else draw.rectangle
            shape((*(centre - radii), *(centre + radii)), fill=tuple(colour.astype(int).tolist()))
        pictures.append(np.asarray(image.filter(ImageFilter.GaussianBlur(random.uniform(0, _MOST_BLUR))))[None])
    return pictures
