import pytest

from tests.stories import story, studio


def routine(name, then):
    things = {"man": "man", "kettle": "kettle", "cup": "cup", "window": "window"}
    return story(name, 12, things, [("filling a kettle", "fill", "man", "kettle", 1, 5), (*then, 7, 10)])


WASH = ("washing a cup", "wash", "man", "cup")
OPEN = ("opening a window", "open", "man", "window")


@pytest.mark.parametrize(("usual", "own"), [(WASH, OPEN), (OPEN, WASH)])
def test_what_comes_next_is_what_other_videos_show_and_never_its_own_future(any_library, usual, own):
    any_library.import_graph(routine("asked", own), routine("one", usual), routine("two", usual))
    for end in (5, 6):
        assert any_library.ask("asked", "What will he do next?", end=end).answer == usual[0]
    assert any_library.ask("asked", "What is he going to do?", [WASH[0], OPEN[0]], end=6).answer == usual[0]


def test_with_nothing_to_go_on_there_is_no_prediction(library):
    library.import_graph(routine("asked", WASH))
    assert library.ask("asked", "What will he do next?", end=6).answer is None


@pytest.mark.parametrize(
    ("question", "end", "expected"),
    [
        ("Can she close the cabinet?", 5.5, "yes"),
        ("Can she close the cabinet?", 12, "no"),
        ("Can she put down the paintbrush at 0:02?", None, "no"),
        ("What can she put down?", 12, "paintbrush"),
        ("Is she able to kick a ball?", 12, "no"),
        ("What will she close next?", 5.5, "cabinet"),
    ],
)
def test_what_is_possible_follows_from_the_state_of_things(library, question, end, expected):
    library.import_graph(studio())
    assert library.ask("studio", question, end=end).answer == expected


@pytest.mark.parametrize("model", ["program", "hstt", "ghr"])
@pytest.mark.parametrize(("question", "end"), [("What will he do next?", 7.5), ("What can he do next?", 8.4)])
def test_an_action_that_lies_mostly_after_the_window_is_not_seen(library, model, question, end):
    answers = []
    for own in (WASH, OPEN):
        library.import_graph(routine("asked", own), routine("one", WASH))
        answers.append(library.ask("asked", question, [WASH[0], OPEN[0]], end=end, model=model))
    assert answers[0] == answers[1]
    assert library.ask("asked", "Did he open the window?", end=end).answer == "yes"


def test_nor_is_one_that_lies_mostly_after_the_time_named(library):
    library.import_graph(routine("asked", OPEN), routine("one", WASH))
    assert library.ask("asked", "What will he do next at 7.5 seconds?", end=8).answer == WASH[0]
