"""What a question that looks costs, beside SmolVLM2-500M alone on four frames.

python -m benchmarks.looking [VIDEO...]      by default on the sample clip; each also padded to an hour
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from fastapi.testclient import TestClient

from benchmarks.speed import with_own_cache
from benchmarks.timing import command, each, module
from scripts.sample_clip import sample_clip
from vqa import Library
from vqa.ingest.decode import VideoFile
from vqa.ingest.encode import write_mp4
from vqa.perception.frames import Frame
from vqa.web.app import create_app

FIRST = ["what is in the background", "is it sunny?", "what kind of place is this"]
# About one frame, so that a further question is sure to be about the same frames.
FURTHER = [
    f"{text} at 0:01"
    for text in ("what is this", "is it dark", "indoors or outdoors", "is anyone smiling", "is it raining")
]


def an_hour_long(video: Path, path: Path) -> Path:
    frames = list(VideoFile(video).frames(0.5))
    write_mp4(path, [*frames, *(Frame(t, frames[-1].image) for t in range(round(frames[-1].t) + 1, 3600))])
    return path


def measure(scratch: Path, video: Path, *, against_peer: bool) -> None:
    library = scratch / "library"
    command(library, "ingest", video)
    ours, again = [], []
    for question in FIRST:
        shutil.rmtree(library / "media", ignore_errors=True)
        ours.append(command(library, "ask", video.stem, f"{question}{' here' * (not against_peer)}"))
        again.append(command(library, "ask", video.stem, f"{question}{' here' * (not against_peer)}").seconds)
    print(f"{video.name}: a new process {median(ran.seconds for ran in ours):.1f} s, {ours[0].gigabytes:.1f} GB")
    print(f"  with its frames encoded before {median(again):.1f} s")
    with Library(library) as opened, TestClient(create_app(opened), base_url="http://127.0.0.1") as client:
        python = each(lambda text: opened.ask(video.stem, text), FURTHER)[1:]
        lines = [{"video": video.stem, "question": text.replace(" at ", " or not at ")} for text in FURTHER[1:]]
        http = each(lambda line: client.post("/api/ask", json=line).raise_for_status(), lines)
    print(f"  a further question {median(python):.2f} s in Python, {median(http):.2f} s over HTTP")
    if against_peer:
        fresh = median(module("benchmarks.four_frames", "--ask", video, question).seconds for question in FIRST)
        further = json.loads(module("benchmarks.four_frames", "--ask", video, *FURTHER).output)[1:]
        print(f"  the peer: a new process {fresh:.1f} s, a further question {median(s for _, s in further):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        command(scratch / "first", "ask", sample_clip(), "indoors or outdoors?")  # downloads and exports
        with_own_cache(scratch)
        command(scratch / "second", "ask", sample_clip(), "indoors or outdoors?")  # encodes the vocabulary
        for video in map(Path, sys.argv[1:] or [sample_clip()]):
            measure(scratch, video, against_peer=True)
            measure(scratch, an_hour_long(video, scratch / f"{video.stem}-hour.mp4"), against_peer=False)


if __name__ == "__main__":
    main()
