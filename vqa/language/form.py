"""What any question asks for, about when, and what it takes for granted, whether or not the grammar reads it whole."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from vqa.files import load_table
from vqa.language.grammar import times
from vqa.language.grammar.chart import BE, DO, FUNCTION_WORDS, HAVE, PHRASES, Sentence, TooTangled
from vqa.language.grammar.numbers import ORDINALS, clock
from vqa.language.lexicon import COLOURS, NOUNS, can_be, kinds, noun, verb_lemma
from vqa.language.syntax import Clock, Relative
from vqa.language.time_words import FUTURE, POSSIBLE, relation_at
from vqa.language.words import read_words

Kind = Literal["yes or no", "either", "count", "when", "duration", "open"]

TABLE = {name: "|".join(words) for name, words in load_table("language/form").items()}
_NOT_THINGS = set(TABLE["not_things"].split("|"))
_OF_VIDEOS = {"video", "clip", "footage", "recording", "show", "contain", "many"}
WH_WORDS = {"what", "which", "who", "whom", "whose", "where", "when", "why", "how"}
AUXILIARIES = set(f"{BE}|{DO}|{HAVE}|{FUTURE}|{POSSIBLE}|should".split("|"))
_DEFINITE = {"the", "his", "her", "their", "its", "this", "that", "these", "those", "my", "our", "'s"}
_DETERMINERS = _DEFINITE | {"a", "an", "any", "some", "many"}
_EDGES = {"first_moment": Clock(0, 0, "share"), "last_moment": Clock(1, 1, "share")}


@dataclass(frozen=True)
class NounPhrase:
    name: str  # "coffee cup"
    adjectives: tuple[str, ...]
    start: int  # of its words, with the determiner
    end: int
    definite: bool
    pick: int | None  # 2 for "the second ..."

    @property
    def text(self) -> str:
        return " ".join((*self.adjectives, self.name))

    @property
    def is_person(self) -> bool:
        return "person" in kinds(self.name)


@dataclass(frozen=True)
class Form:
    kind: Kind
    words: tuple[str, ...]  # without what only leads up to the question, and without clock times
    options: tuple[str, ...]  # of "A or B?"
    clocks: tuple[Clock, ...]
    relatives: tuple[Relative, ...]
    things: tuple[NounPhrase, ...]
    verbs: tuple[str, ...]  # in their plain form
    timed_words: tuple[str, ...]  # as `words`, with the clock times

    @property
    def text(self) -> str:
        return as_question(self.words)

    @property
    def gist(self) -> str:
        """The words that say what a picture would show."""
        return " ".join(w for w in self.words if w not in FUNCTION_WORDS and noun(w) not in _OF_VIDEOS) or "something"

    @property
    def is_english(self) -> bool:
        known = [word in FUNCTION_WORDS or bool(can_be(word)) for word in self.words if word[0].isalpha()]
        return sum(known) > len(known) / 3

    def is_subject(self, thing: NounPhrase) -> bool:
        """Of a yes/no question: whether it follows the opening "is" or "does"."""
        return self.has(rf"^({'|'.join(AUXILIARIES)}) \w+ {re.escape(thing.text)}")

    def has(self, phrases: str) -> bool:
        """Whether one of the "a|b c" phrases is among its words."""
        return bool(re.search(rf"(?<![\w-])({phrases})(?![\w-])", " ".join(self.words)))


def as_question(words: tuple[str, ...] | list[str]) -> str:
    text = re.sub(r" (?=[,;:]|'s\b)", "", " ".join(words)).strip(",;: ")
    return f"{text[:1].upper()}{text[1:]}?"


@lru_cache(maxsize=4096)
def form_of(question: str) -> Form:
    s = Sentence(read_words(question))
    first = _opening(s)
    clocks, timed = _clocks(s, first)
    kept = [i for i in range(first, len(s)) if i not in timed]
    words = tuple(s.text(i, i + 1) for i in kept)
    words += ("shown",) * bool(timed and words and words[-1] in BE.split("|"))  # "what food is in the first shot"
    things = tuple(thing for thing in noun_phrases(s) if thing.start >= first and thing.start not in timed)
    named = {i for thing in things for i in range(thing.start, thing.end)}
    verbs = (verb_lemma(s.at(i)) for i in kept if i not in named and _is_verb(s, i))
    options = _options(s, kept)
    kind = _kind(s, kept[0] if kept else 0, options)
    relatives = tuple(_relatives(s, kept[:-1] if kind != "when" else kept[1:-1]))
    options, timed_words = options * (kind == "either"), tuple(s.text(i, i + 1) for i in range(first, len(s)))
    return Form(kind, words, options, clocks, relatives, things, tuple(filter(None, verbs)), timed_words)


def _opening(s: Sentence) -> int:
    """Where the question starts, after such words as "hi, could you tell me"."""
    i = s.skip(0, TABLE["lead_ins"])
    return 0 if i >= len(s) else i


def _clocks(s: Sentence, first: int) -> tuple[tuple[Clock, ...], set[int]]:
    """The clock times, and the places of their words."""
    found, used, i = [], set[int](), first
    while i < len(s):
        readings = [*clock(s, i), *((end, edge) for name, edge in _EDGES.items() for end in s.match(i, TABLE[name]))]
        end, limit = max(readings, key=lambda reading: reading[0], default=(i + 1, None))
        is_bare_number = end == i + 2 and s.at(i + 1).isdigit()  # "about 3 dogs"
        if limit and not (is_bare_number and end < len(s)) and s.at(end) != "of":
            found.append(limit)
            used.update(range(i, end))
        i = end
    return tuple(found), used


def _relatives(s: Sentence, places: list[int]) -> Iterator[Relative]:
    """The first limit such as "after she sits", read as far as the grammar can."""
    with suppress(TooTangled, RecursionError):
        for i in (i for i in places if relation_at(s.texts, i)[0] and s.at(i) not in ("as", "once", "throughout")):
            if readings := times.time_phrase(s, i):
                limits = min(readings, key=lambda reading: (-reading[0], reading[1]))[2]
                yield from (limit for limit in limits if isinstance(limit, Relative))
                return


def _kind(s: Sentence, i: int, options: tuple[str, ...]) -> Kind:
    if s.match(i, PHRASES["duration"]) and not s.match(i + 2, "is his|is her|are his|are her"):
        return "duration"
    if s.match(i, PHRASES["when"]) and not s.match(i, "what time of") and "," not in s.texts[i:]:
        return "when"
    if any(s.match(j, "how many|how may|number of") for j in range(i, len(s))) or s.at(i) == "count":
        return "count"
    if options:
        return "either"
    words = s.texts[i:]
    after_comma = words[len(words) - words[::-1].index(",") :][:1] if "," in words else []
    asks = (words[:1] if words[:1] != ["when"] and not relation_at(words, 0)[0] else []) + after_comma
    if not WH_WORDS.isdisjoint(asks) or s.match(i, TABLE["requests"]) or not WH_WORDS.isdisjoint(words[-1:]):
        return "open"
    if AUXILIARIES.intersection(asks) or s.match(i, "any|anyone|anybody|anything|if|whether"):
        return "yes or no"
    # A statement has a verb: "he is sitting?". "Mug color?" has none.
    has_verb = any(word.pos in ("VERB", "AUX") for word in s.words[i + 1 :])
    return "yes or no" if has_verb and WH_WORDS.isdisjoint(words) else "open"


def _options(s: Sentence, kept: list[int]) -> tuple[str, ...]:
    """Of "A or B?". The first option is taken to be built like the last."""
    words = [s.at(i) for i in kept]
    if "or" not in words[1:-1] or set(TABLE["inclusive"].split("|")).intersection(words[1:]) or words[0] == "any":
        return ()
    at = words.index("or", 1)
    if words[at + 1] in AUXILIARIES:  # "does he have a beard or is he shaven"
        asked = [_predicate(s, places) for places in (kept[:at], kept[at + 1 :])]
        return tuple(asked) if all(asked) else ()
    right = words[at + 1 :]
    right = right[: next((n for n, word in enumerate(right) if n and word in ("of", "in", "on", ",")), len(right))]
    left = words[: at - (words[at - 1] == ",")]
    if not left:
        return ()
    marks = [n for n, word in enumerate(left) if word in (",", ":", ";")]
    if marks:
        return (*re.split(" [,:;] ", " ".join(left[marks[0] + 1 :])), " ".join(right))
    alike = (n for n in reversed(range(len(left))) if left[n] == right[0] or {left[n][-3:], right[0][-3:]} == {"ing"})
    start = next(alike, len(left) - 1)
    return " ".join(left[start if start >= len(left) - 4 else -1 :]), " ".join(right)


def _predicate(s: Sentence, places: list[int]) -> str:
    """What a yes/no question asks of its subject. Empty for any other question."""
    if len(places) < 3 or s.at(places[0]) not in AUXILIARIES:
        return ""
    end = next((thing.end for thing in noun_phrases(s) if thing.start == places[1]), places[1] + 1)
    return " ".join(s.at(i) for i in places if i >= end).strip(", ")


def _is_verb(s: Sentence, i: int) -> bool:
    word = s.words[i]
    return word.text not in FUNCTION_WORDS and (word.pos == "VERB" or word.text.endswith("ing"))


def noun_phrases(s: Sentence) -> Iterator[NounPhrase]:
    """The things that could be in a picture."""
    i = 0
    while i < len(s):
        first = i + (s.at(i) in _DETERMINERS)
        first += first > i and s.at(first) == "very"
        pick = ORDINALS.get(s.at(first)) if first > i else None
        first += bool(pick)
        head = _head(s, first, is_marked=first > i)
        last = -1 if head is None else head
        while last >= first and _is_no_thing(s, last):  # "mug colour"
            last -= 1
        if last >= first and (last == head or noun(s.at(last)) in NOUNS or can_be(s.at(last)) <= {"NOUN"}):
            name = next(n for n in range(first, last + 1) if n == last or _starts_name(s, n, last))
            adjectives = tuple(s.texts[first:name])
            yield NounPhrase(s.text(name, last + 1), adjectives, i, last + 1, s.at(i) in _DEFINITE, pick)
        i = i + 1 if head is None else head + 1


def _is_a_top(s: Sentence, i: int) -> bool:
    """The garment."""
    return s.at(i) == "top" and i > 0 and s.at(i - 1) not in ("the", "on", "at", "up", "very")


def _is_no_thing(s: Sentence, i: int) -> bool:
    return not _is_a_top(s, i) and not {s.at(i), noun(s.at(i))}.isdisjoint(_NOT_THINGS)


def _starts_name(s: Sentence, i: int, last: int) -> bool:
    return noun(s.text(i, last + 1)) in NOUNS or not (can_be(s.at(i)) & {"ADJ", "ADV"} or s.at(i).endswith("s"))


def _is_only_a_verb(text: str) -> bool:
    """In its plain form; "the parked car" has a participle."""
    return can_be(text) == {"VERB"} and verb_lemma(text) == text and noun(text) not in NOUNS


def _head(s: Sentence, first: int, *, is_marked: bool) -> int | None:
    """The last noun of a phrase. spaCy takes many verbs for nouns, so the lexicon has a say."""
    last = None
    for i in range(first, len(s)):
        text, is_tagged = s.at(i), s.words[i].pos in ("NOUN", "PROPN")
        if not text[0].isalpha() or (text in FUNCTION_WORDS and text != "back") or _is_only_a_verb(text):
            break
        joins = (i > first and noun(s.text(i - 1, i + 1)) in NOUNS) or _is_a_top(s, i)
        is_known = joins or (noun(text) in NOUNS and text not in COLOURS)
        may_be_verb = verb_lemma(text) is not None and not (is_known and is_tagged) and not joins
        if may_be_verb and (last is not None or not (is_marked or (is_tagged and not text.endswith("ing")))):
            break
        if is_known or can_be(text) == {"NOUN"} or (is_tagged and "ADJ" not in can_be(text)):
            last = i
        elif last is not None or not is_marked:
            break
    return last
