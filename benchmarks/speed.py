"""Ingest and the program against a video language model, in one run: speed, peak memory and accuracy.

python -m benchmarks.speed                            on the sample clip
python -m benchmarks.speed --data DIR [--videos N]    on Charades videos
"""

import argparse
import json
import os
import shutil
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from benchmarks.timing import command, each, module
from scripts.sample_clip import sample_clip
from tests.videos import ramp, write_video
from vqa import Library, Question
from vqa.evaluation.question_sets import read_question_set
from vqa.evaluation.scoring import is_right
from vqa.ingest.decode import VideoFile
from vqa.settings import cache_folder


def with_own_cache(scratch: Path) -> None:
    """The exported models are shared, but no phrase of an earlier run counts as seen."""
    shared, own = cache_folder(), scratch / "cache"
    own.mkdir()
    for folder in filter(Path.is_dir, shared.iterdir()):
        (own / folder.name).symlink_to(folder)
    os.environ["VQA_CACHE"] = str(own)


def ask_all(library: Path, questions: list[Question]) -> tuple[float, dict[object, str | None]]:
    """Mean seconds, and the replies. The first question loads the models, and isn't counted."""
    replies = {}
    with Library(library) as opened:
        opened.ask(questions[0].video, "Is someone juggling with torches?")

        def ask(line: Question) -> None:
            replies[line.id] = opened.ask(line.video, line.question, line.choices).answer

        return fmean(each(ask, questions)), replies


def compare(scratch: Path, videos: list[Path], lines: list[str]) -> None:
    (file := scratch / "questions.jsonl").write_text("\n".join(lines))
    examples, library = read_question_set(file).examples, scratch / "library"
    questions = [example.question for example in examples]
    (scratch / "videos").mkdir()
    for video in videos:
        shutil.copy(video, scratch / "videos")
    command(scratch / "first", "ask", sample_clip(), "Is someone juggling?")  # downloads and exports
    with_own_cache(scratch)
    command(scratch / "second", "ingest", sample_clip())  # encodes the vocabulary
    module("benchmarks.peer", file, write_video(scratch / "ramp.mp4", ramp(20)))  # downloads

    began = time.time()
    their = module("benchmarks.peer", file, *videos)
    peer = json.loads(their.output)
    ingest = command(library, "ingest", scratch / "videos")
    first = next(line for line in questions if line.video == videos[0].stem)
    words = ["ask", first.video, first.question, *(f"--choice={choice}" for choice in first.choices or ())]
    fresh = [command(library, *words) for _ in range(4)]
    unseen, replies = ask_all(library, questions)
    batch = command(library, "ask", "--batch", file).seconds - median(ran.seconds for ran in fresh[1:])
    rows = [
        ("reading", sum(peer["reading"]), ingest.seconds),
        ("first answer, new phrases", peer["first_answer_at"] - began, fresh[0].seconds),
        ("first answer", peer["first_answer_at"] - began, median(ran.seconds for ran in fresh[1:])),
        ("one more, new phrases", fmean(peer["asking"]), unseen),
        ("one more, in a batch", fmean(peer["asking"]), batch / len(questions)),
        ("one more, in Python", fmean(peer["asking"]), ask_all(library, questions)[0]),
    ]
    length = sum(VideoFile(video).duration for video in videos)
    print(f"{len(videos)} videos, {length:.0f} s in all; {len(questions)} questions\n{'':28}{'peer':>10}{'vqa':>10}")
    for name, theirs, ours in rows:
        print(f"{name:28}{theirs:8.3f} s{ours:8.3f} s{theirs / ours:8.1f} times as fast")
    print(f"{'peak memory':28}{their.gigabytes:7.1f} GB{ingest.gigabytes:7.1f} GB; {fresh[0].gigabytes:.1f} GB to ask")
    right = [fmean(is_right(e, said[e.question.id], None) for e in examples) for said in (peer["replies"], replies)]
    print(f"{'right, from pixels':28}{right[0]:10.1%}{right[1]:10.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder with charades/")
    parser.add_argument("--videos", type=int, default=4)
    arguments = parser.parse_args()
    os.environ["VQA_VLM"] = "none"  # benchmarks.looking times the questions that look
    videos, file = [sample_clip()], Path(__file__).with_name("bikes.jsonl")
    if arguments.data:
        videos = sorted((arguments.data / "charades" / "videos").iterdir())[: arguments.videos]
        file = arguments.data / "charades" / "questions.jsonl"
    names = {video.stem for video in videos}
    # The peer gives no times, so "when" questions are left out.
    lines = [
        line for line in file.read_text().splitlines() if (q := json.loads(line))["video"] in names and "answer" in q
    ]
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), videos, lines)


if __name__ == "__main__":
    main()
