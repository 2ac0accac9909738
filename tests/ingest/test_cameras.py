"""Files as cameras and recorders write them: odd clocks, damage, and recording times."""

from datetime import datetime
from zoneinfo import ZoneInfo

import av
import numpy as np
import pytest

from tests.videos import ramp, write_video
from vqa import InputError
from vqa.ingest.decode import VideoFile
from vqa.ingest.recorded import recording_time

NOISE = list(np.random.default_rng(0).integers(0, 255, (100, 48, 64, 3), np.uint8))


def read(path):
    """Each sample's time and the number of the ramp's picture that it shows; the length; the gaps."""
    file = VideoFile(path)
    shown = {frame.t: np.asarray(frame.image).mean() / 4 for frame in file.frames(1)}
    return shown, file.duration, file.gaps


def as_a_clean_file():
    return pytest.approx({t + 0.5: 10 * t + 5 for t in range(6)}, abs=1.3), pytest.approx(6), []


@pytest.mark.parametrize(("name", "codec"), [("a.h264", "libx264"), ("a.hevc", "libx265"), ("a.nut", "ffv1")])
def test_bare_streams_and_rare_containers(tmp_path, name, codec):
    assert read(write_video(tmp_path / name, ramp(60), codec=codec)) == as_a_clean_file()


@pytest.mark.parametrize("second_clock", [0, 40_000])
def test_joined_transport_streams_play_in_turn(tmp_path, second_clock):
    one = write_video(tmp_path / "1.ts", ramp(60)[:30], first_pts=5)
    two = write_video(tmp_path / "2.ts", ramp(60)[30:], first_pts=5 + second_clock)
    (tmp_path / "a.ts").write_bytes(one.read_bytes() + two.read_bytes())
    assert read(tmp_path / "a.ts") == as_a_clean_file()


@pytest.mark.parametrize("suffix", ["ts", "mp4"])
def test_stillness_keeps_its_seconds(tmp_path, suffix):
    path = write_video(tmp_path / f"a.{suffix}", ramp(60), ticks=[*range(30), *range(180, 210)])
    shown, duration, gaps = read(path)
    assert (shown[10.5], shown[18.5], duration, gaps) == (*(pytest.approx(n, abs=1.2) for n in (29, 35, 21)), [])


def test_an_hour_without_frames_is_a_gap_and_gets_no_scenes(tmp_path):
    shown, _, [gap] = read(write_video(tmp_path / "a.mkv", ramp(60), ticks=[*range(30), *range(36_030, 36_060)]))
    assert (list(shown), round(gap.start), gap.end) == ([0.5, 1.5, 2.5, 3603.5, 3604.5, 3605.5], 3, 3603)


def test_a_sound_track_with_a_clock_of_its_own(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as out, av.open(write_video(tmp_path / "a.mp4", ramp(60))) as source:
        pictures, sound = out.add_stream_from_template(source.streams.video[0]), out.add_stream("pcm_s16le", rate=8000)
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = pictures
            out.mux(packet)
        for second in range(6):
            frame = av.AudioFrame.from_ndarray(np.ones((1, 16_000), np.int16), layout="stereo")
            frame.rate, frame.pts = 8000, 8000 * (100_000 + second)
            out.mux(sound.encode(frame))
    assert read(tmp_path / "a.mkv") == as_a_clean_file()
    assert next(VideoFile(tmp_path / "a.mkv").sound(8000)).time == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_mirroring_display_matrix(tmp_path, rotation):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :16] = 255
    file = VideoFile(write_video(tmp_path / "a.mp4", [picture] * 3, rotation=rotation, mirrored=True))
    expected = np.rot90(picture, rotation // 90)[:, ::-1]
    assert np.abs(np.asarray(next(file.frames(1)).image, int) - expected).mean() < 3


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.flv"])
def test_a_cut_off_file_is_read_as_far_as_it_goes(tmp_path, name):
    options = {"movflags": "faststart"} if name == "a.mp4" else None
    path = write_video(tmp_path / name, NOISE, options=options)
    assert read(path)[2] == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    _, duration, gaps = read(path)
    assert (duration, gaps[-1].cause, gaps[-1].missing) == (pytest.approx(5, abs=1), "cut off", pytest.approx(5, abs=1))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
def test_damage_is_a_gap_and_what_follows_keeps_its_time(tmp_path, name):
    path = write_video(tmp_path / name, NOISE, gop_size=5, max_b_frames=0)
    data, fifth = path.read_bytes(), path.stat().st_size // 5
    path.write_bytes(data[: 2 * fifth] + bytes(fifth) + data[3 * fifth :])
    shown, duration, gaps = read(path)
    assert (duration, gaps[0].start, gaps[-1].end) == pytest.approx((10, 4, 6), abs=0.8)
    assert {4.5, 5.5}.isdisjoint(shown) and {2.5, 7.5} <= shown.keys()


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.h264", {}),
        ("a.mpg", {"codec": "mpeg2video", "fps": 25}),
        ("a.wmv", {"codec": "wmv2"}),
        ("a.mp4", {"options": {"movflags": "frag_keyframe+empty_moov"}}),
    ],
)
def test_a_loss_that_raises_no_error_is_still_a_gap(tmp_path, name, form):
    path = write_video(tmp_path / name, NOISE * 2, gop_size=5, **form)
    assert read(path)[2] == []
    data, third = path.read_bytes(), path.stat().st_size // 3
    path.write_bytes(data[:third] + bytes(third) + data[2 * third :])
    assert sum(gap.missing for gap in read(path)[2]) > 2


@pytest.mark.parametrize(("other_size", "is_preview"), [(64, False), (32, True)])
def test_the_default_track_is_read_and_another_is_named_unless_it_is_a_preview(tmp_path, other_size, is_preview):
    with av.open(tmp_path / "a.mkv", "w") as out:
        tracks = [out.add_stream("libx264", rate=10) for _ in range(2)]
        for track, size, is_default in zip(tracks, (other_size, 64), (False, True), strict=True):
            track.cctx.width = track.cctx.height = size
            track.disposition = av.stream.Disposition.default * is_default
        for picture in ramp(60):
            for track, shown in zip(tracks, (picture if is_preview else 255 - picture, picture), strict=True):
                out.mux(track.encode(av.VideoFrame.from_ndarray(shown, "rgb24")))
        out.mux([packet for track in tracks for packet in track.encode()])
    shown, _, gaps = read(tmp_path / "a.mkv")
    assert shown == as_a_clean_file()[0]
    assert [gap.cause for gap in gaps] == ["picture track 1 isn't read"] * (not is_preview)


def test_a_photo_is_no_video(tmp_path):
    next(VideoFile(write_video(tmp_path / "a.mp4", ramp(3))).frames(1)).image.save(tmp_path / "a.jpg")
    with pytest.raises(InputError, match=r"a\.jpg"):
        VideoFile(tmp_path / "a.jpg")


UTC_TAG, ANDROID = {"creation_time": "2026-05-01T13:15:06Z"}, {"com.android.version": "14"}


@pytest.mark.parametrize(
    ("name", "tags", "zone", "expected"),
    [
        ("a", UTC_TAG, None, "2026-05-01 13:15:06+00:00"),
        ("a", UTC_TAG, "Asia/Tokyo", "2026-05-01 13:15:06+09:00"),
        ("a", UTC_TAG | ANDROID, "Asia/Tokyo", "2026-05-01 22:15:00+09:00"),
        ("a", UTC_TAG | ANDROID | {"com.samsung.android.utc_offset": "+0900"}, None, "2026-05-01 22:15:00+09:00"),
        ("VID_20260501_151500", UTC_TAG | ANDROID, None, "2026-05-01 15:15:00+02:00"),
        ("a", {"com.apple.quicktime.creationdate": "2026-05-01T22:15:00-0700"}, "UTC", "2026-05-01 22:15:00-07:00"),
        ("2026_0501_131506_001", UTC_TAG, None, "2026-05-01 13:15:06"),
        ("20260501_221500_porch", {}, None, "2026-05-01 22:15:00"),
        ("ch01_20260501221500_20260501223000", {}, "Europe/Berlin", "2026-05-01 22:15:00+02:00"),
        ("PXL_20260501_221500123", {}, "Asia/Tokyo", "2026-05-01 22:15:00+00:00"),
        ("WhatsApp Video 2026-05-01 at 22.15.00", {}, None, "2026-05-01 22:15:00"),
        ("Screen Recording 2026-05-01 at 9.15.00\u202fPM", {}, None, "2026-05-01 21:15:00"),
        ("20260501_221500 amsterdam", {}, None, "2026-05-01 22:15:00"),
        ("2026-05-01 a las 10.15.00 p. m.", {}, None, "2026-05-01 22:15:00"),
        ("2026-05-01T22-15-00+0900", {}, "UTC", "2026-05-01 22:15:00+09:00"),
        ("2026-05-01/22.15.00", {}, None, "2026-05-01 22:15:00"),
        ("VID-20260501-WA0007", {}, None, "2026-05-01 00:00:00 day"),
        ("20261341_221500", {"creation_time": "1970-01-01T00:00:01Z"}, None, "None"),
        ("2012345678", {}, None, "None"),
    ],
)
def test_the_recording_time_from_tags_and_names(tmp_path, name, tags, zone, expected):
    (path := tmp_path / f"{name}.mp4").parent.mkdir(exist_ok=True)
    write_video(path, ramp(2), metadata=tags, options={"movflags": "use_metadata_tags"})
    moment, dating = recording_time(path, 6, zone and ZoneInfo(zone))
    assert f"{moment}{' day' * (dating == 'day')}" == expected


def test_the_recording_time_in_dv_and_avchd_streams(tmp_path):
    tags, when = {"creation_time": "2019-04-24T22:00:01Z"}, datetime(2019, 4, 24, 22, 0, 1)
    dv = write_video(tmp_path / "a.dv", ramp(3, (576, 720)), fps=25, codec="dvvideo", metadata=tags)
    assert recording_time(dv, 0)[0] == when
    message = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM\x02"
    message += bytes.fromhex("18 02 2019 04  19 24 22 00 01")
    bare = write_video(tmp_path / "a.h264", ramp(5))
    bare.write_bytes(b"\0\0\0\1\x06\x05" + bytes([len(message)]) + message + b"\x80" + bare.read_bytes())
    assert recording_time(bare, 0)[0] == when
