import pytest

from vqa.language.mentions import AFTER, BEFORE, DURING, MAIN, mentions
from vqa.language.time_words import RELATIONS


@pytest.mark.parametrize(("relation", "clause"), [("before", BEFORE), ("after", AFTER), ("while", DURING)])
def test_the_networks_know_every_time_word_of_the_grammar(relation, clause):
    for words in RELATIONS[relation].split("|"):
        found = mentions(f"Did he yawn {words} she sneezed?")
        assert (found[0].clause, found[-1].clause) == (MAIN, clause), words
