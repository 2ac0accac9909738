"""From a question's words to its program."""

from functools import lru_cache
from typing import Any

from vqa.reasoning.program.grammar import clauses, nouns, questions, times, verbs
from vqa.reasoning.program.grammar.chart import Parse, Sentence
from vqa.reasoning.program.grammar.compose import ACTION, IMPLIED, with_subject
from vqa.reasoning.program.nodes import Ask, Described, Option, Query, Thing, gap_of
from vqa.reasoning.program.rewrite import choose, simplify
from vqa.reasoning.words import Word, read_words

_MOST_COST_PER_WORD = 0.9  # past this, a reading is a guess


@lru_cache(maxsize=4096)
def parse(question: str) -> tuple[list[Word], Query | None]:
    sentence = Sentence(read_words(question))
    closers = f",|:|{verbs.IDLE_WORDS}"
    readings = [(sentence.skip(end, closers), cost, query) for end, cost, query in questions.question(sentence, 0)]
    query = _best_whole(sentence, readings)
    return sentence.words, query and simplify(query)


def with_choices(query: Query, choices: list[str]) -> Query:
    """The program that tries each choice in the place of what is asked for."""
    if not isinstance(query, Ask) or query.what != "gap" or not (gap := gap_of(query.condition)):
        return query
    return choose(query.condition, tuple(Option(text, _choice(text, gap.head == ACTION)) for text in choices))


@lru_cache(maxsize=4096)
def _choice(text: str, is_action: bool) -> Any:
    sentence = Sentence(read_words(text, closing="."))
    if not is_action:
        start = sentence.preposition(0)[1]
        return _best_whole(sentence, nouns.phrase(sentence, start)) or Thing((text.lower().strip(". "),), text=text)
    # A lone verb phrase parses better after a subject.
    led = Sentence(read_words(f"he {'is ' if sentence.at(0).endswith('ing') else ''}{text}", closing="."))
    said = _best_whole(led, clauses.predicate(led, 1, "finite"))
    whole = [*clauses.clause(sentence, 0), *times.deed(sentence, 0)]
    return (said and with_subject(said, IMPLIED)) or _best_whole(sentence, whole) or Described(text)


def _best_whole(sentence: Sentence, readings: list[Parse]) -> Any:
    limit = 2 + _MOST_COST_PER_WORD * len(sentence)
    whole = [(cost, meaning) for end, cost, meaning in readings if end == len(sentence) and cost <= limit]
    return min(whole, key=lambda reading: reading[0])[1] if whole else None
