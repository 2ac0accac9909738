from datetime import date, datetime

import pytest

from tests.stories import story, studio


@pytest.fixture
def home(any_library):
    def porch(name, recorded, **more):
        things = {"man": ("man", 5, 20), "door": "door", **more}
        moment = datetime.fromisoformat(f"2026-03-01T{recorded}+02:00")
        return story(name, 20, things, [], [("man", "next to", "door", 6, 9)], recorded_at=moment)

    any_library.import_graph(porch("noon", "12:00:00", dog="puppy"), porch("late", "21:59:58"), studio())
    return any_library


def test_questions_about_the_library(home):
    expected = {
        "Which videos show someone at the door?": ("late, noon", ["late", "noon"]),
        "How many have a dog?": ("1", ["noon"]),
        "how many clips contain an animal": ("2", ["noon", "studio"]),
        "Which videos don't have a door?": ("studio", ["studio"]),
        "In which videos does someone eat?": ("studio", ["studio"]),
        "Which videos have a giraffe?": ("none", []),
        "Did anyone come in after 10 pm?": ("yes", ["late"]),
        "Did anyone come in between 2 and 4 pm?": (None, []),  # the boy does, in a video with no time
        "Did anyone come in after 22:00?": ("yes", ["late"]),
        "Did anyone come in on Sunday?": ("yes", ["late", "noon"]),
        "Did anyone come in on Monday?": (None, []),
        "Which videos show yawning?": ("studio", ["studio"]),
        "Do all videos have a door?": ("no", ["late", "noon"]),
        "Is there a person in every video?": ("yes", ["late", "noon", "studio"]),
        "Who kicked a ball?": ("boy", ["studio"]),
        "How many jars are there?": ("2", ["studio"]),
    }
    answers = {question: home.ask_all(question) for question in expected}
    assert {question: (answer.answer, sorted(answer.videos)) for question, answer in answers.items()} == expected
    assert [(item.video, item.start) for item in answers["Did anyone come in after 10 pm?"].evidence] == [("late", 5)]
    assert home.ask_all("What is the capital of Peru?").answer is None
    assert home.ask_all("Which video is the longest?").answer == "studio"
    most = home.ask_all("Which video has the most people?")
    assert (most.answer, most.videos) == ("studio", ["studio", "late", "noon"])
    assert home.ask_all("Which video has the fewest jars?").answer == "late, noon"
    home.set("studio", recorded_at="2026-03-01T09:00+02:00")
    assert home.ask_all("Did anyone come in on Monday?").answer == "no"


def test_candidates_are_narrowed_before_any_graph_is_pulled(home):
    assert home.ask_all("Which videos have a dog?", explain=True).explanation.steps[0].nodes == ["noon"]


def test_since_and_until_go_by_the_recording_time(home):
    def seen(**limits):
        moments = {name: datetime.fromisoformat(f"2026-03-01T{time}+02:00") for name, time in limits.items()}
        return home.ask_all("Which videos show a man?", **moments).videos

    assert len(home.ask_all("Which videos show a man?", since="2026-02-20", until=date(2026, 3, 9)).videos) == 2
    assert seen(since="18:00") == ["late"]
    assert seen(until="22:00") == ["noon"]  # the late man comes three seconds after
