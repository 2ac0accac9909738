"""The 720 freely worded story questions. Those that are answered wrongly today are listed, and no other may be."""

from pathlib import Path

import pytest

from vqa.evaluation.question_sets import read_question_set
from vqa.evaluation.report import evaluate

STORIES = Path(__file__).parents[2] / "benchmarks" / "stories"
KNOWN_WRONG = {
    "first": [
        "At what time is the man out for a run?",
        "Who's making all that barking noise?",
        "Did the woman hold a pen or a flowerpot?",
    ],
    "second": [],
    "third": [
        "who has their hand up at 0:41",
        "Where was the first minute filmed?",
        "Are the sandcastle building and the swimming ever going on at the same time?",
    ],
    "fourth": ["what is the boy doing with the broom"],
}


@pytest.mark.parametrize("name", KNOWN_WRONG)
def test_a_story_set(library, name):
    assert library.import_graph(*STORIES.glob(f"{name}/*.graph.json")).imported == 4
    result = evaluate(library, read_question_set(STORIES / name / "questions.jsonl"))
    assert len(result.outcomes) == 180
    assert {mistake["question"] for mistake in result.mistakes()} == set(KNOWN_WRONG[name])
