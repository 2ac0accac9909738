"""The pictures of a stored video, for whatever wants to look at them."""

from vqa.errors import InputError
from vqa.graph import Video
from vqa.library.catalog import Catalog
from vqa.perception.frames import Frame, NoFrames


def frames_at(catalog: Catalog, video: Video, times: list[float]) -> list[Frame]:
    from vqa.ingest.decode import VideoFile  # most questions need no decoder

    if video.source != "pixels":
        raise NoFrames("an imported graph has no pictures")
    try:
        if file := catalog.file(video):
            return list(VideoFile(file).at(times))
    except InputError as cause:
        raise NoFrames(str(cause)) from cause
    raise NoFrames("the video's file has moved, changed or gone offline")
