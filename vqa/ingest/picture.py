"""A decoded frame as the picture that a viewer would see: upright, with square pixels and ordinary colours."""

import math
import struct

import av
from av.sidedata.sidedata import Type
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter
from PIL import Image, ImageOps

_LONGEST_SIDE = 960
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


class Converter:
    """One for each stream, because setting up a conversion costs more than running it."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._pixel_shape = float(stream.sample_aspect_ratio or 1)
        self._scaler = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Image.Image:
        width = frame.width * self._pixel_shape
        scale = min(1.0, _LONGEST_SIDE / max(width, frame.height))
        size = max(1, round(width * scale)), max(1, round(frame.height * scale))
        colours = {"dst_color_trc": ColorTrc.BT709, "dst_color_primaries": ColorPrimaries.BT709}
        shown = self._scaler.reformat(
            frame, *size, "rgb24", interpolation="AREA", threads=1, **colours if frame.color_trc in _HDR else {}
        )
        return _upright(Image.fromarray(shown.to_ndarray()), frame)


def _upright(image: Image.Image, frame: av.VideoFrame) -> Image.Image:
    """A display matrix turns the picture, and mirrors it too where its determinant is negative."""
    if (matrix := frame.side_data.get(Type.DISPLAYMATRIX)) is None:
        return image
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    if a * d - b * c < 0:
        image, a, b = ImageOps.mirror(image), -a, -b
    return image.rotate(-round(math.degrees(math.atan2(b, a))), expand=True)
