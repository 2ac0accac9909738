"""The sentence under parse: matching words, pricing readings against the tree, remembering results."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, wraps
from operator import itemgetter
from typing import Any, Concatenate

import lemminflect

from vqa.files import load_table
from vqa.language.grammar import price
from vqa.language.labels import preposition_at
from vqa.language.lexicon import NOUNS, PREPOSITIONS, SENSES, can_be, noun, verb_lemma
from vqa.language.time_words import FUTURE, TIME_WORDS
from vqa.language.words import Word

type Parse[Meaning] = tuple[int, float, Meaning]  # where it ends, what it costs, what it means

_MOST_READINGS = 400_000
_KEPT_PER_END = 4
_COST_MARGIN = 2.5
_AGAINST_TREE = 0.25

_TABLE = load_table("language/grammar/phrases")
PHRASES = {name: "|".join(phrases) for name, phrases in _TABLE.items()}
BE = "is|are|was|were|am"
DO = "do|does|did"
HAVE = "has|have|had"
FUNCTION_WORDS = {
    *f"{BE}|{DO}|{HAVE}|{FUTURE}|be|been|being|could|might|may".split("|"),
    *"the a an some any his her their its my your our this that these those no every each all both".split(),
    *"either neither another he she it they him them i you we me someone somebody anyone anybody nobody".split(),
    *"something anything nothing everything everyone everybody somewhere anywhere there here else".split(),
    *"what which who whom whose where when why how and or but nor not never ever if whether than then".split(),
    *(TIME_WORDS - {"last", "following", "throughout"}),  # those can also be verbs or adverbs
    *"of up down out away also again".split(),
    *"second third longer longest shorter shortest more most less least twice".split(),
    *"earlier later together besides except still just only please , : ; - 's".split(),
    *(word for word in PREPOSITIONS if " " not in word),
}


class TooTangled(Exception):
    pass


class Sentence:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.texts = [word.text for word in words]
        self.memo: dict[Hashable, list[Parse[Any]]] = {}
        self._readings = 0

    def counted[Meaning](self, parses: Iterable[Parse[Meaning]]) -> Iterator[Parse[Meaning]]:
        """Passes readings on, and gives up on a sentence that has absurdly many."""
        for parse in parses:
            self._readings += 1
            if self._readings > _MOST_READINGS:
                raise TooTangled
            yield parse

    def __len__(self) -> int:
        return len(self.words)

    def at(self, i: int) -> str:
        return self.texts[i] if i < len(self.texts) else ""

    def match(self, i: int, phrases: str) -> list[int]:
        """Where each of the "a|b c" phrases that start at `i` ends."""
        candidates = _by_first_word(phrases).get(self.at(i), ())
        return [i + len(words) for words in candidates if self.texts[i : i + len(words)] == words]

    def optional(self, i: int, phrases: str) -> list[int]:
        return [i, *self.match(i, phrases)]

    def skip(self, i: int, phrases: str) -> int:
        while ends := self.match(i, phrases):
            i = max(ends)
        return i

    def text(self, start: int, end: int) -> str:
        return " ".join("/".join(word.options) for word in self.words[start:end]).replace(" 's", "'s")

    def preposition(self, i: int) -> tuple[str, int]:
        """Its meaning and where it ends, or ("", i)."""
        meaning, length = preposition_at(self.texts, i)
        return meaning, i + length

    def link(self, head: int, start: int, end: int) -> float:
        """The cost of hanging the words `start`..`end` on the word at `head`."""
        agrees = start <= self.words[head].head < end or any(word.head == head for word in self.words[start:end])
        return 0.0 if agrees else _AGAINST_TREE

    def noun_cost(self, i: int) -> float | None:
        """None when the word can't be a noun."""
        if not self._is_content(i):
            return None
        word = self.words[i]
        if word.text == "back" and self.at(i - 1) not in ("the", "his", "her", "their", "its"):
            return None
        possible = can_be(word.text)
        if word.pos in ("NOUN", "PROPN"):
            return 0.0 if "NOUN" in possible or not possible else price.DOUBTFUL_NOUN
        if noun(word.text) in NOUNS:
            return price.MISTAGGED_NOUN
        return (
            price.DOUBTFUL_NOUN
            if "NOUN" in possible or not possible
            else price.GERUND_AS_NOUN
            if word.text.endswith("ing")
            else None
        )

    def modifier_cost(self, i: int) -> float | None:
        """Likewise for an adjective, or a noun or participle before a noun."""
        if not self._is_content(i):
            return None
        word = self.words[i]
        if word.pos == "ADJ" or (word.dep == "amod" and word.head > i):
            return price.ADJECTIVE
        if "ADJ" in can_be(word.text):
            return price.MISTAGGED_ADJECTIVE
        as_noun = None if word.text in ("time", "moment") else self.noun_cost(i)
        return (
            None
            if as_noun is None
            else as_noun + (price.COMPOUND_NOUN if word.dep == "compound" else price.NOUN_AS_MODIFIER)
        )

    def verb(self, i: int) -> tuple[str, frozenset[str], float] | None:
        """The word as a verb: its plain form, the forms that it can be, and the cost."""
        if not self._is_content(i) and self.at(i) not in ("do", "does", "did", "has", "have", "had"):
            return None
        word = self.words[i]
        lemma = verb_lemma(word.text)
        if lemma is None and word.pos != "VERB" and can_be(word.text):
            return None
        cost = (
            0.0
            if word.pos in ("VERB", "AUX")
            else price.UNKNOWN_VERB
            if lemma is None
            else price.MISTAGGED_VERB
            if lemma in SENSES
            else price.MISTAGGED_RARE_VERB
        )
        return lemma or word.text, _forms(word.text, lemma or word.text), cost

    def _is_content(self, i: int) -> bool:
        return self.at(i)[:1].isalpha() and self.at(i) not in FUNCTION_WORDS


@cache
def _by_first_word(phrases: str) -> dict[str, list[list[str]]]:
    index = defaultdict(list)
    for words in map(str.split, phrases.split("|")):
        index[words[0]].append(words)
    return dict(index)


@cache
def _forms(text: str, lemma: str) -> frozenset[str]:
    if text != lemma and text.endswith("ing"):
        return frozenset({"ing"})
    if text != lemma:
        return frozenset({"finite"} if text.endswith("s") else {"finite", "participle"})
    unchanged = text in lemminflect.getInflection(lemma, "VBN")  # "put", "cut"
    return frozenset({"base", "finite", "participle"} if unchanged else {"base", "finite"})


def rule[**P, Meaning](
    function: Callable[Concatenate[Sentence, P], Iterator[Parse[Meaning]]],
) -> Callable[Concatenate[Sentence, P], list[Parse[Meaning]]]:
    """Run a rule once per position, and keep its few cheapest readings for each end."""

    @wraps(function)
    def remembered(sentence: Sentence, /, *args: P.args, **kwargs: P.kwargs) -> list[Parse[Meaning]]:
        key = (function, *args, *kwargs.values())
        if key not in sentence.memo:
            sentence.memo[key] = cheapest(sentence.counted(function(sentence, *args, **kwargs)))
        return sentence.memo[key]

    return remembered


def priced[Meaning](parses: Iterable[Parse[Meaning]], extra: float) -> Iterator[Parse[Meaning]]:
    return ((end, cost + extra, meaning) for end, cost, meaning in parses)


def cheapest[Meaning](parses: Iterable[Parse[Meaning]]) -> list[Parse[Meaning]]:
    by_end: dict[int, dict[Meaning, Parse[Meaning]]] = defaultdict(dict)
    for parse in sorted(parses, key=itemgetter(1)):
        kept = by_end[parse[0]]
        if not kept or (len(kept) < _KEPT_PER_END and parse[1] <= next(iter(kept.values()))[1] + _COST_MARGIN):
            kept.setdefault(parse[2], parse)
    return [parse for kept in by_end.values() for parse in kept.values()]
