import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqa.language.follow_ups import standalone
from vqa.language.form import form_of
from vqa.reasoning.limits import beyond_pictures


@pytest.mark.parametrize(
    ("question", "kind", "options"),
    [
        ("Is he in shorts or long pants?", "either", ("shorts", "long pants")),
        ("is the plane landing or taking off", "either", ("landing", "taking off")),
        ("what comes first, the cat, the dog or the bird", "either", ("the cat", "the dog", "the bird")),
        ("does he have a beard or is he clean shaven", "either", ("have a beard", "clean shaven")),
        ("is the door open, or is it closed?", "either", ("open", "closed")),
        ("does she eat or drink anything", "yes or no", ()),
        ("is there a cat or a dog", "yes or no", ()),
        ("anyone there?", "yes or no", ()),
        ("when he sits, is he smiling", "yes or no", ()),
        ("hey, can you tell me what breed this is", "open", ()),
        ("mug color?", "open", ()),
        ("how long is her hair", "open", ()),
        ("how many snakes r there", "count", ()),
        ("at what point does she leave", "when", ()),
        ("which part of the clip shows the garden", "when", ()),
    ],
)
def test_the_kind(question, kind, options):
    assert (form_of(question).kind, form_of(question).options) == (kind, options)


def test_clock_times_leave_the_words_and_definite_things_are_marked():
    form = form_of("what was the second delivery guy holding by a red door at 0:19")
    assert form.text == "What was the second delivery guy holding by a red door?"
    assert [(clock.start, clock.end) for clock in form.clocks] == [(19, 19)]
    assert [(t.text, t.definite, t.pick) for t in form.things] == [("delivery guy", True, 2), ("red door", False, None)]


@pytest.mark.parametrize(
    "question",
    [
        "who is this man?",
        "what's the woman's name",
        "is he asian",
        "what ethnicity is she",
        "is she pregnant?",
        "does he look drunk",
        "is there any music",
        "what are they talking about",
        "how much does the car cost",
    ],
)
def test_what_is_declined(question):
    assert beyond_pictures(form_of(question))


@pytest.mark.parametrize(
    "question",
    [
        "who is holding the cup",
        "what does the sign say",
        "who wins the race",
        "is the car black or white",
        "is he talking",
        "what is the name of the shop",
        "what was drunk from the cup",
    ],
)
def test_what_is_not(question):
    assert not beyond_pictures(form_of(question))


WORDS = (
    "and or , ? the his 's what about it that then after at 0:05 now is first very many of dog sitting who how".split()
)
texts = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))


@given(texts, texts, st.one_of(st.none(), texts))
def test_any_text_has_a_form_and_can_follow_any_other(question, earlier, answer):
    assert form_of(question).text.endswith("?")
    assert standalone(question, [], None) == question
    assert form_of(standalone(question, [(earlier, answer)], 3.0)).text.endswith("?")
