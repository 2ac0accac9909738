import json

import pytest
from typer.testing import CliRunner

from vqa import UsageError
from vqa.cli import app
from vqa.language.follow_ups import standalone

TALKS = [
    {
        "What did the woman open?": "cabinet",
        "when did she close it?": "0:06.0 to 0:08.0",
        "what did she do after that?": "painting a picture",
        "and then?": "putting down a paintbrush",
    },
    {"Who ate?": "boy", "what did he eat": "apple", "how long?": "6 seconds", "did he kick it?": "no"},
    {"What was the woman holding at 0:10?": "paintbrush", "and at 0:30?": None, "what about the boy?": "apple"},
    {"How many jars are there?": "2", "and cats?": "1"},
    {"Did she yawn?": "yes", "how many times?": "2", "and the boy?": "0"},
]


@pytest.mark.parametrize("talk", TALKS)
def test_the_prompt_takes_follow_ups(studio_library, talk):
    words = ["ask", "studio", "--json", f"--library={studio_library.path}"]
    result = CliRunner().invoke(app, words, input="\n\n".join(talk) + "\n")
    assert [json.loads(line)["answer"] for line in result.stdout.splitlines()] == list(talk.values())


def test_a_batch_line_carries_history_and_now(studio_library):
    lines = [
        {"question": "what did he eat", "history": [{"question": "Who ate?", "answer": "boy"}]},
        {"question": "and cats?", "history": [["How many jars are there?", "2"]]},
        {"question": "what is she doing now", "now": "0:12"},
        {"question": "what has she opened so far", "now": 4},
    ]
    batch = "\n".join(json.dumps(line | {"video": "studio"}) for line in lines)
    result = CliRunner().invoke(app, ["ask", "--batch=-", f"--library={studio_library.path}"], input=batch)
    answers = [json.loads(line)["answer"] for line in result.stdout.splitlines()]
    assert answers == ["apple", "1", "painting a picture", "cabinet"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("and her skirt?", "What colour is her skirt?"),
        ("is it striped", "Is the top striped?"),
        ("Is it raining?", "Is it raining?"),
        ("Does the dog bark when it sees her?", "Does the dog bark when it sees her?"),
    ],
)
def test_only_what_is_missing_is_filled_in(question, expected):
    assert standalone(question, [("what colour is her top", "red")], None) == expected


@pytest.mark.parametrize("wrong", [{"history": "Who ate?"}, {"history": [("", "a")]}, {"now": "soon"}])
def test_a_bad_history_or_time_is_refused(studio_library, wrong):
    with pytest.raises(UsageError):
        studio_library.ask("studio", "and then?", **wrong)
