"""Accuracy on labelled graphs.

python -m benchmarks.labels                   the stories
python -m benchmarks.labels DATA LIBRARY      also STAR and AGQA; Charades is imported into LIBRARY if it is empty
"""

import argparse
import re
import tempfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from msgspec import structs

from benchmarks.timing import command
from vqa import Library
from vqa.evaluation.question_sets import QuestionSet, read_question_set
from vqa.evaluation.report import evaluate

STORIES = Path(__file__).parent / "stories"
# AGQA's words for relations, which graphs of actions alone can't answer.
RELATION_WORDS = re.compile(
    r"\b(lean|touch|wear|carry|interact|contact|behind|in front of|side of|beneath|above|st(and|anding|ood) on"
    r"|covered by|were in\b)"
)


def report(name: str, library: Library, questions: QuestionSet, model: str = "auto") -> None:
    result = evaluate(library, questions, model=model)
    right, scores = sum(outcome.right for outcome in result.outcomes), result.scores()
    print(f"{name}, {model}, from {result.source}: {right} of {len(result.outcomes)} right", flush=True)
    for row in scores:
        if len(scores) < 8 or row.grouping == "mean":
            print(f"  {row.name:12} {row.accuracy:5.1f} ({row.low:.1f}-{row.high:.1f})  blind {row.blind:.1f}")


def about_other_videos(library: Library, questions: QuestionSet) -> QuestionSet:
    """Every fourth question, put to the next longer video so that its window still fits."""
    names = sorted({example.question.video for example in questions.examples}, key=lambda v: library.video(v).duration)
    other = dict(pairwise(names))
    moved = [
        replace(example, question=structs.replace(example.question, video=other[example.question.video]))
        for example in questions.examples[::4]
        if example.question.video in other
    ]
    return replace(questions, examples=moved)


def measure_data(data: Path, library: Library) -> None:
    if not library.videos():
        charades, genome = data / "charades", data / "action_genome" / "object_bbox_and_relationship.pkl.gz"
        ran = command(
            library.path, "import", "charades", charades, "--action-genome", genome, "--fps", charades / "fps.json"
        )
        print(f"import of Charades with Action Genome: {ran.seconds:.0f} s, {ran.gigabytes:.1f} GB")
    agqa = read_question_set(data / "agqa" / "questions.jsonl")
    agqa.examples = [item for item in agqa.examples if not RELATION_WORDS.search(item.question.question)]
    report("AGQA", library, agqa)
    star = read_question_set(data / "star" / "STAR_val_part.json")
    with patch("vqa.reasoning.program.answers.comparisons._value", lambda _, hit: hit.value):
        report("STAR without the rule that the choice which fills the window wins", library, star)
    for model in ("auto", "hstt", "ghr"):
        report("STAR with another video's graph", library, about_other_videos(library, star), model)
        report("STAR", library, star, model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("library", type=Path, nargs="?")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        with Library(Path(scratch, "stories")) as library:
            library.import_graph(*STORIES.glob("*/*.graph.json"))
            for questions in sorted(STORIES.glob("*/questions.jsonl")):
                report(questions.parent.name, library, read_question_set(questions))
        if arguments.data:
            with Library(arguments.library or Path(scratch, "charades")) as library:
                measure_data(arguments.data, library)


if __name__ == "__main__":
    main()
