"""From a question's words to its program."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from vqa.language.grammar import clauses, nouns, options, questions, times
from vqa.language.grammar.chart import FUNCTION_WORDS, PHRASES, Parse, Sentence, TooTangled
from vqa.language.grammar.compose import ACTION, IMPLIED, with_subject
from vqa.language.rewrite.choices import choose
from vqa.language.rewrite.simplify import ANYTHING, simplify
from vqa.language.syntax import (
    Ask,
    Choice,
    Described,
    Option,
    Query,
    Thing,
    gap_of,
)
from vqa.language.time_words import TIME_WORDS
from vqa.language.words import Word, read_words

NOT_UNDERSTOOD = "I can't read that as a question about what the video shows"

_SHORT = 25  # words
_QUESTION_WORDS = {"what", "which", "who", "when", "where", "how", "whether", "if"}
_NEEDED = {
    *TIME_WORDS,
    *"not never no only without except why whose up down out away together".split(),
    *"longer more most less least twice again earlier later ago than almost nearly".split(),
    *"instead will would can could nobody nothing".split(),
    *_QUESTION_WORDS,
}
_DISPENSABLE = {*FUNCTION_WORDS, *PHRASES["chatter"].split("|"), *PHRASES["idle"].split("|")} - _NEEDED
_ABOUT_THE_VIDEO = set(
    """please can could would you give show make write me us a an the this that it its video clip footage recording
    film scene of in here short brief briefly quick quickly whole main all is are was tell ,""".split()
)
_OVERVIEW = re.compile(
    r"(describe|summari[sz]e|sum up|recap|summary|overview|timeline|description|rundown|(list|what) (events|actions)"
    r"|what( about| does| do see| see| shown| be seen)?|walk through)"
    r"( (events|actions|(what )?(happens|happened|happening|going on)))?"
)
_AS_GOOD = 0.8  # a reading this close to the cheapest is tried when that one fails on the graph
_MOST_COST_PER_WORD = 0.9  # past this, a reading is a guess
_MOST_READINGS = 3


@lru_cache(maxsize=4096)
def parse(question: str) -> tuple[list[Word], list[Query]]:
    """The words, and the few programs that they may well mean, best first."""
    words = read_words(question)
    gist = " ".join(word.text for word in words if word.text not in _ABOUT_THE_VIDEO)
    queries: list[Query] = [Ask("timeline", ANYTHING)] if _OVERVIEW.fullmatch(gist) else []
    with suppress(TooTangled, RecursionError):
        queries += map(simplify, _read_leniently(words))
    return words, list(dict.fromkeys(queries))


def _read_leniently(words: list[Word]) -> list[Query]:
    readings = _read(words)
    if not readings and len(words) <= _SHORT:
        shorter = (read_words(" ".join(w.text for w in words[:start] + words[end:])) for start, end in _asides(words))
        readings = next(filter(None, map(_read, shorter)), [])
    return readings


def _read(words: list[Word]) -> list[Query]:
    sentence = Sentence(words)
    for i in reversed(range(_SHORT, len(sentence))):  # from the right, so that deep nesting needs no deep recursion
        nouns.phrase(sentence, i)
    closers = f",|:|{PHRASES['idle']}"
    return _whole(
        sentence, [(sentence.skip(end, closers), cost, query) for end, cost, query in questions.question(sentence, 0)]
    )


def _asides(words: list[Word]) -> Iterator[tuple[int, int]]:
    """Short stretches that a question can do without, as they hold only function words and chatter."""
    texts = [word.text for word in words]
    telling = [text not in _DISPENSABLE for text in texts]
    opening = next((n for n, text in enumerate(texts) if text in _QUESTION_WORDS), 0)
    if opening and not any(telling[:opening]):  # "I was curious when ..."
        yield 0, opening
    for comma in (n for n, text in enumerate(texts) if text in (",", ";", ":")):
        yield from (span for span in ((0, comma + 1), (comma, len(words))) if not any(telling[slice(*span)]))
    idle = [word.pos in ("ADV", "INTJ", "DET", "PUNCT", "PRON", "AUX") and word.text in _DISPENSABLE for word in words]
    for length in (1, 2, 3):
        yield from (
            (start, start + length) for start in range(len(words) - length + 1) if all(idle[start : start + length])
        )


def with_choices(query: Query, choices: list[str]) -> Query:
    """The program that tries each choice in the place of what is asked for."""
    if isinstance(query, Ask) and query.what in ("where", "place"):
        return replace(query, options=tuple(Option(text, _choice(text, False)) for text in choices))
    if not isinstance(query, Ask) or query.what not in ("gap", "timeline") or not (gap := gap_of(query.condition)):
        return query
    return choose(query.condition, tuple(Option(text, _choice(text, gap.head == ACTION)) for text in choices))


@lru_cache(maxsize=4096)
def _choice(text: str, is_action: bool) -> Choice:
    with suppress(TooTangled, RecursionError):
        if meaning := _read_choice(text, is_action):
            return meaning
    return Described(text) if is_action else Thing((text.lower().strip(". ") or text,), text=text)


def _read_choice(text: str, is_action: bool) -> Choice | None:
    sentence = Sentence(read_words(text, closing="."))
    if not is_action:
        readings = [*nouns.phrase(sentence, 0), *options.position(sentence, 0)]
        return _best_whole(sentence, readings)
    # A lone verb phrase parses better after a subject.
    led = Sentence(read_words(f"he {'is ' if sentence.at(0).endswith('ing') else ''}{text}", closing="."))
    said = _best_whole(led, clauses.predicate(led, 1, "finite"))
    whole = [*clauses.clause(sentence, 0), *times.deed(sentence, 0)]
    return (said and with_subject(said, IMPLIED)) or _best_whole(sentence, whole)


def _whole[Meaning](sentence: Sentence, readings: Sequence[Parse[Meaning]]) -> list[Meaning]:
    """The meanings of the cheapest readings that use every word."""
    whole = sorted((parse for parse in readings if parse[0] == len(sentence)), key=lambda parse: parse[1])
    limit = min([2 + _MOST_COST_PER_WORD * len(sentence), *(cost + _AS_GOOD for _, cost, _ in whole[:1])])
    return [meaning for _, cost, meaning in whole[:_MOST_READINGS] if cost <= limit]


def _best_whole[Meaning](sentence: Sentence, readings: Sequence[Parse[Meaning]]) -> Meaning | None:
    return next(iter(_whole(sentence, readings)), None)
