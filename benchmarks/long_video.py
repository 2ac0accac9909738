"""An hour of 1080p against six minutes of it, and questions about that hour against 30 seconds.

python -m benchmarks.long_video DATA WORK      WORK keeps the two videos and the libraries
"""

import argparse
import json
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

import av

from benchmarks.timing import command, each
from vqa import Library
from vqa.ingest.decode import VideoFile

_RATE = 25


def write_clips(sources: list[Path], path: Path, seconds: int) -> None:
    """The sources one after another, as 1080p."""

    def frames() -> Iterator[av.VideoFrame]:
        for source in sources:
            with av.open(str(source)) as container:
                if container.streams.video[0].cctx.width > container.streams.video[0].cctx.height:
                    yield from container.decode(video=0)

    with av.open(str(path), "w") as output:
        stream = output.add_stream("h264", _RATE, {"preset": "superfast"}, width=1920, height=1080)
        for number, frame in enumerate(islice(frames(), seconds * _RATE)):
            large = frame.reformat(1920, 1080, "yuv420p", interpolation="FAST_BILINEAR")
            large.pts, large.time_base, large.pict_type = number, 1 / stream.average_rate, 0
            output.mux(stream.encode(large))
        output.mux(stream.encode())


def write_repeated(source: Path, path: Path, times: int) -> None:
    with av.open(str(path), "w") as output:
        for repeat in range(times):
            with av.open(str(source)) as container:
                own = container.streams.video[0]
                stream = output.streams.video[0] if repeat else output.add_stream_from_template(own)
                for packet in (packet for packet in container.demux(own) if packet.dts is not None):
                    packet.pts, packet.dts = packet.pts + repeat * own.duration, packet.dts + repeat * own.duration
                    packet.stream = stream
                    output.mux(packet)


def time_questions(folder: Path, lines: list[dict[str, object]], model: str) -> float:
    """Mean seconds, with the video pulled and the phrases seen before."""
    with Library(folder) as library:
        [video] = library.videos()
        for _ in range(2):
            seconds = each(lambda q: library.ask(video.id, q["question"], q.get("choices"), model=model), lines)
    return fmean(seconds)


def main() -> None:
    os.environ["VQA_VLM"] = "none"  # benchmarks.looking times the questions that look
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    data, work = vars(parser.parse_args()).values()
    work.mkdir(exist_ok=True)
    if not (work / "hour.mp4").exists():
        write_clips(sorted((data / "charades" / "videos").iterdir()), work / "short.mp4", 30)
        write_clips(sorted((data / "charades" / "videos").iterdir()), work / "six.mp4", 360)
        write_repeated(work / "six.mp4", work / "hour.mp4", 10)
    for name in ("short", "six", "hour"):
        ran = command(work / name, "ingest", file := work / f"{name}.mp4")
        stored = sum(path.stat().st_size for path in (work / name).rglob("*") if path.is_file()) / 1e6
        length = VideoFile(file).duration
        print(
            f"{length:.0f} s: {ran.seconds:.0f} s, {ran.gigabytes:.2f} GB, {stored:.1f} MB stored; {ran.output}", end=""
        )
    lines = list(map(json.loads, (data / "charades" / "questions.jsonl").read_text().splitlines()))[::8]
    for model in ("auto", "hstt", "ghr"):
        short, hour = (time_questions(work / name, lines, model) for name in ("short", "hour"))
        print(f"{model}: {short * 1e3:.1f} ms about 30 s, {hour * 1e3:.1f} ms about the hour, {hour / short:.1f} times")


if __name__ == "__main__":
    main()
