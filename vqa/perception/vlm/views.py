"""From views to the pictures that the VLM gets."""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from vqa.perception.boxes import crop
from vqa.perception.frames import Frame
from vqa.perception.vlm.base import View
from vqa.perception.vlm.hiding import hidden


def load(frames: Callable[[tuple[float, ...]], list[Frame]], views: Sequence[View]) -> list[Image.Image]:
    """`frames` decodes the times that it is given, which are in order."""
    times = tuple(sorted({view.t for view in views}))
    images = {t: frame.image for t, frame in zip(times, frames(times), strict=True)}
    whole = ((hidden(images[view.t], view.hidden), view.box) for view in views)
    return [crop(image, np.array(box, np.float32)) if box else image for image, box in whole]
