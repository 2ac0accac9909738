"""One clip, saved in each form that cameras and editors use, gives the same pictures and answers."""

from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc
from PIL import Image

from vqa import Library
from vqa.ingest.decode import VideoFile

RATE = 5
FORMS = {
    "plain.mp4": {},
    "rotated.mov": {"rotation": 90},
    "upside down.mp4": {"rotation": 180},
    "anamorphic.mp4": {"squeeze": 2},
    "ten bit.mkv": {"pix_fmt": "yuv420p10le"},
    "pq.mp4": {"pix_fmt": "yuv420p10le", "transfer": ColorTrc.SMPTE2084},
    "hlg.mov": {"pix_fmt": "yuv420p10le", "transfer": ColorTrc.ARIB_STD_B67},
    "variable rate.mp4": {"drop_repeats": True},
    "late start.ts": {"first": 70},
    "edit list.mp4": {"first": -2 * RATE},
    "vp9.webm": {"codec": "libvpx-vp9"},
}


def hdr(rgb, transfer):
    """An SDR picture as BT.2100 signals, with its white at the reference level."""
    to_bt2020 = np.array([[0.627, 0.329, 0.043], [0.069, 0.920, 0.011], [0.016, 0.088, 0.896]])
    light = (rgb / 255) ** 2.4 @ to_bt2020.T
    if transfer == ColorTrc.SMPTE2084:
        power = (light * 203 / 10_000) ** 0.1593
        signal = ((0.8359 + 18.8516 * power) / (1 + 18.6875 * power)) ** 78.8438
    else:
        scene = (light * 0.203) ** (1 / 1.2)
        signal = np.where(
            scene < 1 / 12, np.sqrt(3 * scene), 0.1788 * np.log((12 * scene - 0.2847).clip(1e-9)) + 0.5599
        )
    return av.VideoFrame.from_ndarray((signal * 65535).astype(np.uint16), "rgb48le")


def save(path, pictures, *, codec="libx264", pix_fmt="yuv420p", rotation=0, squeeze=1, transfer=None, **timing):
    """A negative `first` puts black frames before the start, which an edit list then hides."""
    first = timing.get("first", 0)
    pictures = [Image.new("RGB", pictures[0].size)] * -first + pictures
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, RATE, {"preset": "ultrafast", "crf": "14", "cpu-used": "8"})
        stream.cctx.pix_fmt, stream.cctx.sample_aspect_ratio = pix_fmt, Fraction(squeeze)
        stream.set_display_rotation(rotation)
        if transfer:
            tags = stream.cctx
            tags.color_trc, tags.color_primaries, tags.colorspace = transfer, ColorPrimaries.BT2020, 9
        for number, picture in enumerate(pictures):
            if timing.get("drop_repeats") and 0 < number < len(pictures) - 2 and picture is pictures[number - 1]:
                continue
            stored = picture.resize((picture.width // squeeze, picture.height)).rotate(-rotation, expand=True)
            if number == 0:
                stream.cctx.width, stream.cctx.height = stored.size
            frame = av.VideoFrame.from_image(stored)
            if transfer:
                frame = hdr(np.asarray(stored), transfer).reformat(format=pix_fmt, dst_colorspace=Colorspace.BT2020)
            frame.pts = first + number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


@pytest.fixture(scope="module")
def forms(tmp_path_factory, bikes):
    """Two seconds of black, then two stills of the street clip for two seconds each."""
    folder, stills = tmp_path_factory.mktemp("forms"), [frame.image for frame in VideoFile(bikes).frames(1)]
    shots = [Image.new("RGB", stills[0].size), stills[8], stills[2]]
    for name, form in FORMS.items():
        save(folder / name, [shot for shot in shots for _ in range(2 * RATE)], **form)
    return folder


@pytest.mark.parametrize("name", list(FORMS)[1:])
def test_the_same_pictures_at_the_same_times(forms, name):
    plain, other = (list(VideoFile(forms / file).frames(1)) for file in ("plain.mp4", name))
    assert [(frame.t, frame.image.size) for frame in other] == [(frame.t, frame.image.size) for frame in plain]
    differences = [np.abs(one.thumbnail - two.thumbnail).mean() for one, two in zip(plain, other, strict=True)]
    assert max(differences) < (0.08 if "transfer" in FORMS[name] else 0.02)


@pytest.mark.slow
def test_the_same_answers(forms, tmp_path):
    with Library(tmp_path, vlm="none") as library:
        names = ("plain.mp4", "rotated.mov", "pq.mp4", "hlg.mov", "variable rate.mp4", "late start.ts")
        assert len(library.ingest(*(forms / name for name in names)).read) == len(names)
        for video in library.videos():
            answers = [library.ask(video.id, f"Is there a {thing}?") for thing in ("bicycle", "car", "sofa")]
            assert [answer.answer for answer in answers] == ["yes", "yes", "no"], video.name
            when = library.ask(video.id, "When is there a bicycle?").evidence[0]
            assert (when.start, when.end) == pytest.approx((2, 4), abs=1), video.name
