import json

import pytest

from vqa import Question
from vqa.evaluation.question_sets import Example, read_question_set
from vqa.evaluation.report import evaluate
from vqa.evaluation.scoring import blind_results, is_right, wilson


def example(answer, video="v", **more):
    return Example(Question(video=video, question="Did it?"), (("type", "t"),), answer, **more)


@pytest.mark.parametrize(
    ("expected", "reply", "right"),
    [
        ("The Cup.", "cup", True),
        ("cup", "red cup", False),
        (["cup"], "a red cup", True),
        (["cup"], "cupboard", False),
        (["cup"], "cup or book", False),
        (["cup"], "he was holding a big red cup", False),
        (["no"], "no idea", False),
        (["5"], "2.5 seconds", False),
        (["2"], "2.5 seconds", False),
        (None, None, True),
        (None, "no", False),
        ("no", None, False),
    ],
)
def test_scoring(expected, reply, right):
    assert is_right(example(expected), reply, None) is right


def test_a_span_is_right_from_half_overlap():
    assert [is_right(example(None, span=(0, 10)), "then", (0, end)) for end in (4.9, 5)] == [False, True]


def test_wilson_interval():
    assert wilson(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)


def test_the_blind_baseline_learns_only_from_other_videos():
    assert blind_results([example("yes", "a")] * 3 + [example("no", "b")]) == [False] * 4
    assert blind_results([example("yes", "a"), example("yes", "b")]) == [True] * 2


def scores(library, path, content):
    path.write_text(content)
    result = evaluate(library, read_question_set(path))
    return result, {(row.grouping, row.name): (row.questions, row.accuracy) for row in result.scores()}


def test_json_lines_and_the_mean_over_types(studio_library, tmp_path):
    lines = [
        {"type": "who", "question": "Who yawned?", "answer": ["woman"]},
        {"type": "who", "question": "Who ate?", "answer": "cat"},
        {"type": "when", "question": "When did he eat?", "span": [28, 33]},
    ]
    result, found = scores(
        studio_library, tmp_path / "q.jsonl", "\n".join(json.dumps(x | {"video": "studio"}) for x in lines)
    )
    assert found == {("type", "who"): (2, 50), ("type", "when"): (1, 100), ("mean", "of types"): (3, 75)}
    assert [(item["expected"], item["got"]["answer"]) for item in result.mistakes()] == [("cat", "boy")]
    assert result.source == "labels"


@pytest.mark.parametrize("answer", [{"answer": "The apple."}, {}])
def test_star_with_and_without_answers(studio_library, tmp_path, answer):
    choices = [{"choice_id": n, "choice": text} for n, text in enumerate(["The ball.", "The apple."])]
    row = {
        "question_id": "Interaction_T1_7",
        "question": "Which object was eaten?",
        "video_id": "studio",
        "start": 20,
        "end": 40,
    }
    result, found = scores(studio_library, tmp_path / "star.json", json.dumps([row | answer | {"choices": choices}]))
    assert found.get(("type", "Interaction")) == ((1, 100) if answer else None)
    assert result.star_submission() == {"Interaction": [{"question_id": "Interaction_T1_7", "answer": 1}]}


def test_agqa_groups(studio_library, tmp_path):
    row = {
        "question": "Did they kick a ball?",
        "answer": "Yes",
        "video_id": "studio",
        "global": ["exists", "obj-rel"],
    }
    row |= {
        "semantic": "object",
        "structural": "verify",
        "ans_type": "binary",
        "novel_comp": 1,
        "more_steps": 0,
    }
    _, found = scores(
        studio_library,
        tmp_path / "agqa.txt",
        json.dumps({"a": row, "b": row | {"video_id": "gone", "novel_comp": 0, "more_steps": 1}}),
    )
    assert (found["split", "novel composition"], found["split", "more steps"]) == ((1, 100), (1, 0))
    groups = [
        ("type", "binary"),
        ("reasoning", "exists"),
        ("reasoning", "obj-rel"),
        ("semantic", "object"),
        ("structural", "verify"),
    ]
    assert {found[group] for group in groups} == {(2, 50)}
