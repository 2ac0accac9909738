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
