"""What each word of a question or an answer could name in a graph, by the lexicon alone."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.language.labels import PARTICLES, preposition_at
from vqa.language.lexicon import NOUNS, SENSES, noun, sense, verb_lemma
from vqa.language.matching import near_verbs, nouns_for
from vqa.language.time_words import TIME_WORDS, relation_at
from vqa.language.words import split_words

Concept = tuple[str, str]  # ("verb", a sense), ("noun", a name) or ("position", a preposition)

MAIN, SECOND, BEFORE, AFTER, DURING = range(5)
CLAUSES = 5

# Chosen on the story sets and STAR from labels.
_CLAUSE_OF = {"before": BEFORE, "after": AFTER}  # any other relation opens `DURING`
_OPENERS = {*TIME_WORDS, "prior"} - {"first", "last", "next"}
_RESUMERS = {",", ";", "what", "which", "who", "did", "does"}
_DETERMINERS = set("a an the some their his her its any".split())
_EMPTY = _DETERMINERS | PARTICLES | _OPENERS | _RESUMERS
_EMPTY |= set(
    "do doing done be is are was were been being has have had will would can could not and or but than of it them they "
    "he she person people someone somebody anyone anybody something anything somewhere object thing video clip first "
    "last next 's".split()
)
_PARTICLE_REACH = 6
_WITHOUT_PARTICLE = 0.6


@dataclass(frozen=True, slots=True)
class Mention:
    concepts: tuple[tuple[Concept, float], ...]  # each with its strength; the word's plain meaning comes first
    clause: int
    needed: bool  # a preposition may go unmatched


@lru_cache(maxsize=50_000)
def mentions(text: str) -> tuple[Mention, ...]:
    options = split_words(text)
    words = [word[0] for word in options]
    clauses = _clauses(words)
    found, index = [], 0
    while index < len(words):
        preposition, length = preposition_at(words, index)
        concepts: dict[Concept, float] = {}
        if length:
            concepts = {("position", preposition): 1.0}
        elif (pair := " ".join(words[index : index + 2])) != words[index] and noun(pair) in NOUNS:
            concepts, length = {("noun", noun(pair)): 1.0}, 2
        elif words[index] not in _EMPTY:
            for word in options[index]:
                if index == 0 or words[index - 1] not in _DETERMINERS:
                    concepts |= _as_verb(word, words[index + 1 : index + _PARTICLE_REACH])
                concepts["noun", noun(word)] = 1.0
        if concepts:
            found.append(Mention(tuple(concepts.items()), clauses[index], needed=not preposition))
        index += length or 1
    return tuple(found)


def gist(text: str) -> frozenset[Concept]:
    """The same for "took the cups" and "picking up a cup"."""
    return frozenset(mention.concepts[0][0] for mention in mentions(text) if mention.needed)


def _clauses(words: list[str]) -> list[int]:
    """The part of the question that each word is in."""
    found: list[int] = []
    clause = MAIN
    while (index := len(found)) < len(words):
        word, (relation, length) = words[index], relation_at(words, index)
        if relation and (index, word) != (0, "when"):
            clause = _CLAUSE_OF.get(relation, DURING)
        elif word == "between":
            clause = AFTER
        elif word in _RESUMERS:
            clause = MAIN
        elif word in ("and", "or", "but", "than") and clause == MAIN:
            clause = SECOND
        elif word == "and" and "between" in words[:index]:
            clause = BEFORE
        found += [clause] * (length or 1)
    return found


def _as_verb(word: str, following: list[str]) -> dict[Concept, float]:
    lemma = verb_lemma(word)
    if lemma is None:
        return {}
    # The particle follows the verb, or closes its clause: "put the hat on".
    closing = [w for w, after in zip(following, [*following[1:], ","], strict=False) if after in (",", *_OPENERS)]
    particle = next((w for w in (*following[:1], *closing[:1]) if f"{lemma} {w}" in SENSES), "")
    meant = sense(lemma, particle)
    return {("verb", meant): 1.0} | {
        ("verb", other): strength
        for other, strength in {
            sense(lemma): _WITHOUT_PARTICLE,
            **near_verbs(meant),
            "lie": float(word == "lay"),
        }.items()
        if other != meant and strength
    }


class LabelIndex:
    """From a word of a question to the rows that it names, by the same lexicon rules as `Matcher`."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._named: dict[Concept, dict[int, float]] = defaultdict(dict)

    def add(self, row: int, concept: Concept) -> None:
        part, name = concept
        for word, fit in (nouns_for(name) if part == "noun" else {name: 1.0}).items():
            self._named[part, word][row] = max(fit, self._named[part, word].get(row, 0.0))

    def strengths(self, mention: Mention) -> Vectors:
        """(rows,)"""
        found = np.zeros(self._rows, np.float32)
        for concept, strength in mention.concepts:
            if named := self._named.get(concept):
                rows = list(named)
                found[rows] = np.maximum(found[rows], strength * np.fromiter(named.values(), np.float32))
        return found
