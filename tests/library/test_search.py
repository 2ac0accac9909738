import pytest

from tests.stories import story, studio
from vqa import UsageError
from vqa.graph import EventGraph, Shot, Video


def kitchen(name, label):
    return story(name, 20, {"man": "man", "f": "refrigerator"}, [(label, label.split()[0][:-3], "man", "f", 6, 9)])


def test_moments_are_found_in_other_words_and_the_index_follows_the_library(any_library):
    assert any_library.search("anything") == []
    any_library.import_graph(
        studio(), kitchen("shuts", "closing a refrigerator"), kitchen("opens", "opening a refrigerator")
    )
    best, second, *_ = any_library.search("someone opens a fridge")
    assert (best.video, best.start, best.end, best.label) == ("opens", 6, 9, "man opening a refrigerator")
    assert best.score > 1.3 * second.score
    assert [(found.video, found.start) for found in any_library.search("a kid kicks a ball", 1)] == [("studio", 45)]
    any_library.remove("opens")
    any_library.import_graph(kitchen("shuts", "washing a refrigerator"))
    assert {(found.video, found.label) for found in any_library.search("fridge washed", 1)} == {
        ("shuts", "man washing a refrigerator")
    }
    assert "opens" not in {found.video for found in any_library.search("someone opens a fridge")}


@pytest.mark.slow
def test_pictures_find_what_no_label_names(street):
    assert street.search("a taxi in city traffic")[0].start < 5
    assert street.search("Taxi") == street.search("taxi") != []
    for absent in ("a volcano erupting", "asdfghjkl", "a dog", "someone surfing"):
        assert street.search(absent) == []


def test_an_empty_search_is_refused(library):
    with pytest.raises(UsageError, match="empty"):
        library.search(" ")


def test_a_caption_is_found_in_other_words_but_not_for_what_it_lacks(library):
    shots = [Shot("A man cooking in a kitchen", 0, start=0, end=5)]
    library.import_graph(EventGraph(video=Video("chef", 5), signals={"shots": shots}))
    assert [found.matched for found in library.search("a guy cooks in the kitchen")] == ["caption"]
    assert library.search("a man playing the trumpet in a kitchen") == []
