import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from vqa.language.keywords import keywords, tokens


@given(st.integers(0, 999_999))
def test_a_number_is_the_same_in_words_and_in_digits(number):
    assert tokens(num2words(number)) == tokens(f"{number:,}") == [str(number)]


@pytest.mark.parametrize(
    ("one", "other"),
    [("She kept the couches", "keep sofa"), ("4tbsps", "four tablespoons"), ("CAFÉ", "cafe"), ("costs", "price")],
)
def test_spellings_meet(one, other):
    assert keywords(one) == keywords(other)


def test_a_word_is_found_in_a_script_without_spaces():
    assert set(tokens("東京")) <= set(tokens("私は東京に行きます"))
