from fractions import Fraction

import numpy as np
import pytest

from tests.videos import ramp, write_video
from vqa import InputError
from vqa.ingest.decode import VideoFile


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("late.ts", {"first_pts": 70}),
        ("a.webm", {"codec": "libvpx-vp9"}),
        ("a:b 'c'.avi", {"codec": "mpeg4"}),
    ],
)
def test_samples_are_the_frames_shown_at_their_times(tmp_path, name, options):
    video = VideoFile(write_video(tmp_path / name, ramp(50), **options))
    frames = list(video.frames(1.0))
    assert [frame.t for frame in frames] == [0.5, 1.5, 2.5, 3.5, 4.5]
    assert [np.asarray(frame.image).mean() / 4 for frame in frames] == pytest.approx([5, 15, 25, 35, 45], abs=1.2)
    assert video.duration == pytest.approx(5)


def test_pictures_are_upright_with_square_pixels(tmp_path):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, 32:] = 255
    turned = next(VideoFile(write_video(tmp_path / "a.mp4", [picture] * 3, rotation=90)).frames(1)).image
    assert turned.size == (48, 64)
    assert np.asarray(turned)[:20].mean() > 240  # a quarter turn to the left puts the right side on top
    wide = write_video(tmp_path / "b.mp4", [picture] * 3, sample_aspect_ratio=Fraction(2))
    assert next(VideoFile(wide).frames(1)).image.size == (128, 48)


def test_a_single_frame_is_one_sample(tmp_path):
    assert len(list(VideoFile(write_video(tmp_path / "a.mp4", ramp(1))).frames(1))) == 1


@pytest.mark.parametrize("content", ["", "not a video", "ffconcat version 1.0\nfile real.mp4\n"])
def test_what_is_no_video_is_refused(tmp_path, content):
    write_video(tmp_path / "real.mp4", ramp(5))
    (tmp_path / "fake.mp4").write_text(content)
    with pytest.raises(InputError, match=r"fake\.mp4"):
        VideoFile(tmp_path / "fake.mp4")


@pytest.mark.parametrize("suffix", ["mp4", "ts"])
def test_frames_at_scattered_times_are_those_that_ingest_sampled(tmp_path, suffix):
    file = VideoFile(
        write_video(tmp_path / f"long.{suffix}", [np.full((48, 64, 3), n % 250, np.uint8) for n in range(600)])
    )
    sampled = {frame.t: frame.image for frame in file.frames(1)}
    times = [58.5, 0.5, 13.5, 14.5, 40.5]
    assert [(frame.t, frame.image) for frame in file.at(times)] == [(t, sampled[t]) for t in sorted(times)]
    assert [frame.t for frame in file.at([999])] == [999]
