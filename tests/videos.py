"""Writes small real video files."""

import av
import numpy as np

QUICK = {"vlm": "none", "speech": "none", "screen_text": False}  # settings, for tests of what surrounds the reading


def write_video(path, pictures, *, fps=10, codec="libx264", metadata=None, first_pts=0, options=None, **stream_fields):
    """`ticks` gives each picture's time in frames."""
    ticks = stream_fields.pop("ticks", range(len(pictures)))
    with av.open(str(path), "w", options=options) as container:
        container.metadata.update(metadata or {})
        stream = container.add_stream(codec, rate=fps)
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        if "rotation" in stream_fields:
            stream.set_display_rotation(stream_fields.pop("rotation"), hflip=stream_fields.pop("mirrored", False))
        for name, value in stream_fields.items():
            setattr(stream.cctx, name, value)
        for index, picture in zip(ticks, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts = first_pts + index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def ramp(frames, size=(48, 64)):
    """Each picture's brightness is four times its number."""
    return [np.full((*size, 3), 4 * index, np.uint8) for index in range(frames)]


def flat(path, shade, frames=20):
    """A clip that is quick to ingest, and differs from one of another shade or length."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, [np.full((48, 64, 3), shade, np.uint8)] * frames)
