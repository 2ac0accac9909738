"""Writes small real video files."""

import av
import numpy as np


def write_video(path, pictures, *, fps=10, codec="libx264", metadata=None, first_pts=0, options=None, **stream_fields):
    with av.open(str(path), "w", options=options) as container:
        container.metadata.update(metadata or {})
        stream = container.add_stream(codec, rate=fps)
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        if "rotation" in stream_fields:
            stream.set_display_rotation(stream_fields.pop("rotation"))
        for name, value in stream_fields.items():
            setattr(stream.cctx, name, value)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts = first_pts + index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def ramp(frames, size=(48, 64)):
    """Each picture's brightness is four times its number."""
    return [np.full((*size, 3), 4 * index, np.uint8) for index in range(frames)]
