"""Accuracy from pixels. The library is kept in the work folder, so a second run reads no video.

python -m benchmarks.pixels DATA WORK [SET...]
"""

import argparse
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from benchmarks.graph_truth import print_graph_scores
from vqa import Answer, Library
from vqa.evaluation.question_sets import read_question_set
from vqa.evaluation.report import Evaluation, Outcome, evaluate

# Each set's questions and videos.
SETS = {
    "charades": ("charades/questions.jsonl", ["charades/videos"]),
    "hard": ("charades/hard_questions.jsonl", ["charades/videos"]),
    "star": ("star/pixel_questions.jsonl", ["charades/videos", "star/clips"]),
    "msrvtt": ("msrvtt/questions.jsonl", ["msrvtt/videos"]),
    "free": ("free/questions.jsonl", ["msvd/videos", "nextqa/videos", "msrvtt/videos", "other"]),
    "avsd": ("avsd/questions.jsonl", ["charades/videos"]),
    "nextqa": ("nextqa/questions.jsonl", ["nextqa/videos"]),
    "motion": ("motion/questions.jsonl", ["motion/videos"]),
    "other": ("other/questions.jsonl", ["other"]),
    "speech": ("speech/bees.questions.jsonl", ["speech"]),
}


def is_for_tuning(video: str) -> bool:
    return zlib.crc32(video.encode()) % 2 == 1


def videos_of(data: Path, sets: Iterable[str]) -> list[Path]:
    folders = {data / folder for name in sets for folder in SETS[name][1]}
    return sorted(file for folder in folders for file in folder.iterdir() if file.suffix in (".mp4", ".avi"))


def build_library(files: list[Path], work: Path) -> Path:
    """Only the stages that have changed since the last run are run again."""
    with Library(work / "library") as library:
        if errors := library.ingest(*files).errors:
            raise SystemExit(errors[0])
        return library.path


def calibration_error(outcomes: list[Outcome], bins: int = 10) -> float:
    answered = [(o.result.confidence, o.right) for o in outcomes if isinstance(o.result, Answer) and o.result.answer]
    groups = ([pair for pair in answered if min(int(pair[0] * bins), bins - 1) == n] for n in range(bins))
    return sum(abs(sum(confidence - right for confidence, right in group)) for group in groups) / len(answered)


def report(name: str, result: Evaluation) -> None:
    for part, wanted in {"all": (True, False), "tuning": (True,), "rest": (False,)}.items():
        if outcomes := [o for o in result.outcomes if is_for_tuning(o.example.question.video) in wanted]:
            types = [row for row in Evaluation("pixels", outcomes).scores() if row.grouping == "type"]
            line = " ".join(f"{row.name} {row.accuracy:.1f}" for row in types)
            mean = fmean(row.accuracy for row in types if row.name != "when")
            right = sum(outcome.right for outcome in outcomes)
            overall = f"{right}/{len(outcomes)} = {100 * right / len(outcomes):.1f}"
            error = calibration_error(outcomes)
            sure = [o.right for o in outcomes if isinstance(o.result, Answer) and o.result.confidence >= 0.8]
            trust = f"ECE {error:.3f} | {len(sure) - sum(sure)} wrong of {len(sure)} at 0.8 or more"
            print(f"{name:9}{part:7}{line} | mean without when {mean:.1f} | {overall} | {trust}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--model", default="auto")
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    with Library(build_library(videos_of(data, arguments.sets), work)) as library:
        for name in arguments.sets:
            result = evaluate(library, read_question_set(data / SETS[name][0]), model=arguments.model)
            (work / f"{name}.wrong.jsonl").write_text("".join(f"{json.dumps(item)}\n" for item in result.mistakes()))
            report(name, result)
        if "charades" in arguments.sets:
            print_graph_scores(library, data, work)


if __name__ == "__main__":
    main()
