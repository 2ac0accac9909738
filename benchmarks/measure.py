"""Reproduces the figures in docs/measurements.md.

python -m benchmarks.measure               the stories, and timings on a sample clip
python -m benchmarks.measure --data DIR    also Charades, STAR and AGQA; takes about 45 minutes
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from scripts.sample_clip import sample_clip
from vqa import Library
from vqa.training.evaluation import evaluate
from vqa.training.question_sets import read_question_set

STORIES = Path(__file__).parent / "stories"
# AGQA's words for relations, which graphs of actions alone can't answer.
RELATION_WORDS = re.compile(
    r"\b(lean|touch|wear|carry|interact|contact|behind|in front of|side of|beneath|above|st(and|anding|ood) on"
    r"|covered by|were in\b)"
)


def command(library: Path, *words: object) -> float:
    """Seconds that a new `vqa` process takes."""
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "vqa", "--library", library, *map(str, words)], check=True, capture_output=True
    )
    return time.perf_counter() - began


def report(library: Path, questions: Path, *, by_type: bool = False, without: re.Pattern[str] | None = None) -> None:
    question_set = read_question_set(questions)
    if without:
        question_set.examples = [item for item in question_set.examples if not without.search(item.question.question)]
    with Library(library) as opened:
        result = evaluate(opened, question_set)
    right = sum(outcome.right for outcome in result.outcomes)
    print(f"{questions.parent.name}/{questions.name}, from {result.source}: {right} of {len(result.outcomes)} right")
    for row in result.scores():
        if by_type or row.grouping == "mean":
            print(f"  {row.name:12} {row.accuracy:5.1f} ({row.low:.1f}-{row.high:.1f})  blind {row.blind:.1f}")


def time_questions(library: Path, questions: list[tuple[str, str]]) -> None:
    """Call this before the same questions are evaluated, because parses are remembered."""
    fresh = median(command(library, "ask", *questions[0]) for _ in range(3))
    with Library(library) as opened:
        opened.ask(*questions[0])
        seconds = []
        for video, question in questions[1:]:
            began = time.perf_counter()
            opened.ask(video, question)
            seconds.append(time.perf_counter() - began)
    typical, mean = median(seconds) * 1e3, fmean(seconds) * 1e3
    print(f"  ask: {fresh:.1f} s in a new process; then median {typical:.0f} ms, mean {mean:.0f} ms")


def questions_in(path: Path) -> list[tuple[str, str]]:
    return [(row["video"], row["question"]) for row in map(json.loads, path.read_text().splitlines())]


def measure_own(scratch: Path) -> None:
    command(scratch / "stories", "import", "graph", *STORIES.glob("*/*.graph.json"))
    time_questions(scratch / "stories", questions_in(STORIES / "first" / "questions.jsonl"))
    for questions in sorted(STORIES.glob("*/questions.jsonl")):
        report(scratch / "stories", questions)
    command(scratch / "clip", "ingest", sample_clip())  # downloads the models, and encodes the vocabulary
    print(f"ingest of the 10 s sample clip: {command(scratch / 'clip', 'ingest', '--force', sample_clip()):.1f} s")
    print(f"vqa --help: {command(scratch / 'clip', '--help'):.2f} s")


def measure_data(scratch: Path, data: Path) -> None:
    labels, pixels, charades = scratch / "labels", scratch / "pixels", data / "charades"
    genome = data / "action_genome" / "object_bbox_and_relationship.pkl.gz"
    seconds = command(labels, "import", "charades", charades, "--action-genome", genome, "--fps", charades / "fps.json")
    print(f"import of Charades with Action Genome: {seconds:.0f} s")
    report(labels, data / "star" / "STAR_val_part.json", by_type=True)
    report(labels, data / "agqa" / "questions.jsonl", without=RELATION_WORDS)
    print(f"ask --all: {command(labels, 'ask', '--all', 'Which videos show someone opening a fridge?'):.1f} s")
    command(labels, "import", "graph", data / "story" / "kitchen.graph.json")
    report(labels, data / "story" / "kitchen.questions.jsonl")
    print(f"ingest of the Charades videos: {command(pixels, 'ingest', charades / 'videos'):.0f} s")
    time_questions(pixels, questions_in(charades / "questions.jsonl"))
    report(pixels, charades / "questions.jsonl", by_type=True)
    report(pixels, charades / "hard_questions.jsonl", by_type=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder with charades/, action_genome/, star/, agqa/ and story/")
    data = parser.parse_args().data
    os.environ.pop("NEO4J_URI", None)  # never write to someone's own database
    with tempfile.TemporaryDirectory() as scratch:
        measure_own(Path(scratch))
        if data:
            measure_data(Path(scratch), data)


if __name__ == "__main__":
    main()
