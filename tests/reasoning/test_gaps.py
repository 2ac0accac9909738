"""No "no" about footage that couldn't be read, or that can't be placed in the period."""

from datetime import datetime

import pytest

from tests.stories import story
from vqa import Library
from vqa.graph import Gap


def porch(name, *gaps, recorded_at=None):
    graph = story(name, 100, {"a": "man", "b": "cup"}, [("holding a cup", "hold", "a", "b", 0, 5)])
    graph.signals |= {"gaps": list(gaps)} if gaps else {}
    graph.video.recorded_at = recorded_at and datetime.fromisoformat(recorded_at)
    return graph


@pytest.fixture(scope="module")
def gappy(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("gaps")) as library:
        library.import_graph(
            porch("hole", Gap("damaged", 20, start=40, end=60), recorded_at="2026-05-01T10:00"),
            porch("glitch", Gap("damaged", 0.1, start=40, end=40.1), recorded_at="2026-05-02T10:00"),
            porch("cut", Gap("cut off", 30, start=100, end=100), recorded_at="2026-05-03T10:00"),
        )
        yield library


@pytest.mark.parametrize(
    ("video", "question", "window", "expected"),
    [
        ("hole", "Is there a dog?", {}, None),
        ("hole", "How many dogs are there?", {}, None),
        ("hole", "Is there a man at 0:50?", {}, None),
        ("hole", "Is there a dog?", {"start": 30, "end": 45}, None),
        ("hole", "Is there a dog?", {"end": 30}, "no"),
        ("hole", "Is there a dog in the first 10 seconds?", {}, "no"),
        ("hole", "Does the man hold a cup?", {}, "yes"),
        ("glitch", "Is there a dog?", {}, "no"),
        ("cut", "Is there a dog?", {}, None),
        ("cut", "Is there a dog?", {"end": 90}, "no"),
    ],
)
def test_one_video(gappy, video, question, window, expected):
    answer = gappy.ask(video, question, **window)
    assert answer.answer == expected
    assert expected or "0:40.0-" in answer.reason or "cut off after 1:40.0" in answer.reason


def test_across_videos_with_gaps(gappy):
    answer = gappy.ask_all("Is there a dog?")
    assert (answer.answer, "cut, hole" in answer.reason) == (None, True)
    assert gappy.ask_all("Is there a dog?", since="2026-05-02", until="2026-05-02").answer == "no"
    assert gappy.ask_all("Is there a cup?").answer == "yes"


def test_undated_videos_are_counted_and_forbid_a_no(any_library):
    any_library.import_graph(porch("dated", recorded_at="2026-05-01T10:00"), porch("one"), porch("two"))
    for question, since in [
        ("Is there a dog?", "2026-05-01"),
        ("did anyone come in?", "yesterday"),
        ("Is there a cup after 10 pm?", None),
    ]:
        answer = any_library.ask_all(question, since=since)
        assert (answer.answer, "2 of 3 videos were left out" in answer.reason) == (None, True)
    answer = any_library.ask_all("Is there a cup?", since="2026-05-01")
    assert (answer.answer, answer.videos, "2 of 3" in answer.reason) == ("yes", ["dated"], True)
    any_library.set("one", recorded_at="2026-05-02T09:00")
    any_library.set("two", recorded_at="2026-05-02")
    assert any_library.ask_all("Is there a dog?", since="2026-05-02").answer == "no"
    assert "1 of 3" in any_library.ask_all("Is there a dog?", since="2026-05-02T08:00").reason
