"""A question's words, with spaCy's tags and dependency tree."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from vqa.encoders.english import english
from vqa.language.labels import alternatives
from vqa.language.lexicon import NOUNS, kinds, noun
from vqa.language.time_words import AHEAD, TIME_WORDS

_WORD = re.compile(r"\d+(?:[:.]\d+)*(?:st|nd|rd|th)?|'s\b|[^\W\d_]+(?:[-/][^\W\d_]+)*|[,:;]|(?<=\d)-(?=\d)")
_PEOPLE = "person|visitor|man|woman|boy|girl|child"
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"\bcan'?t\b|\bcannot\b": "can not",
        r"\bwon't\b": "will not",
        r"\b(do|does|did|is|are|was|were|has|have|had|could|would)n'?t\b": r"\1 not",
        r"\b(what|who|where|when|there|how)'?s\b|\b(he|she|it|that)'s\b": r"\1\2 is",
        r"\b(what|which) (colou?r|time|size)'s\b": r"\1 \2 is",
        r"\b(wom[ae]n|m[ae]n|child)s\b": r"\1's",
        r"'re\b": " are",
        r"'ve\b": " have",
        r"\b(he|she|they)'d\b": r"\1 had",
        r"\bup to\b(?! (the|a|an|his|her|him|them|\d+)\b)": "doing",
        r"\b(wat|wht|wut|waht)\b": "what",
        r"\b(wats|whts)\b": "what is",
        r"\b(wen|whn)\b": "when",
        r"\b(wher|wheer)\b": "where",
        r"\b(pls|plz)\b": "please",
        r"\bvid\b": "video",
        r"\bppl\b": "people",
        r"\br\b": "are",
        r"\bu\b": "you",
        # As `vqa show` numbers them.
        rf"(?<!the )(?<!a )(?<!this )(?<!that )\b(?:{_PEOPLE})[ -](?:#|number )?(\d+)\b(?![:.]\d)": r"the \1th person",
        r"\b(the (?:first|second|third|fourth|fifth|sixth|last)) one(?= (?:wear|wore|carr|hold|do))": r"\1 person",
        r"\b(get|gets|got|getting|stand|stands|stood|standing) back up\b": r"\1 up",
        r"\bi'd\b": "i would",
        r"\b(has|have) got\b": r"\1",
        r"(?<=[a-z]{2})[.!] +(?=[a-z])": "; ",
        r"\b(comes?|came|coming) into (view|frame|shot|sight|the frame|the picture)\b": r"\1",
        r"\b(located|situated|positioned) ": "",
        r"\bwithout (?=ever [a-z]+ing\b)": "but not ",
        r"\bwithout (?=[a-z]+ing\b)": "but not simultaneously ",
        r"^(is|was) (this|it) at night\W*$": "is it nighttime",
        r"\bseated\b": "sitting",
        r"\b(keeps?|kept|keeping) hold of\b": r"\1 holding",
        r"\bbusy (with|doing)\b": "doing",
        r"\b(rather than|instead of)\b": "but not",
        r"'ll\b": " will",
        r"\b(what|who|where|when)'d\b": r"\1 did",
        r"(?<=\d) ?([ap])\.m\b\.?": r" \1m",
        r"\bo'clock\b": "",
        r"\bno[ -]one\b": "nobody",
        r"&": " and ",
        r"[\u2013\u2014]| - ": "-",
        r"(?<=\D)-(?=\s)": ",",
    }.items()
]
_LEVELS = {"NOUN": "object", "PROPN": "object", "PRON": "object", "ADP": "relation", "VERB": "action"}


@dataclass(frozen=True, slots=True)
class Word:
    text: str  # lower case; for "cup/glass", the first alternative
    options: tuple[str, ...]  # all the alternatives
    pos: str
    dep: str
    head: int

    @property
    def level(self) -> str | None:
        """The level of the graph that the word speaks of."""
        if self.text in TIME_WORDS or (noun(self.text) in NOUNS and "place" in kinds(self.text)):
            return "scene"
        return _LEVELS.get(self.pos)


def levels(words: list[Word]) -> list[tuple[str, str | None]]:
    return [("/".join(word.options), word.level) for word in words]


def split_words(text: str) -> list[tuple[str, ...]]:
    """Each word in lower case and plain spelling, with its alternatives."""
    text = unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'")
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    return [alternatives(word) or (word,) for word in _WORD.findall(text)]


def asks_ahead(question: str) -> bool:
    """Whether it may be about what hasn't happened yet, for a reasoner that doesn't parse it."""
    return bool(AHEAD.search(" ".join(word[0] for word in split_words(question))))


def read_words(text: str, *, closing: str = "?") -> list[Word]:
    return read_many([text], closing=closing)[0]


def read_many(texts: Sequence[str], *, closing: str = "?", tree: bool = True) -> list[list[Word]]:
    """spaCy sees each text with a capital and a closing mark, so typing habits can't change the parse."""
    from spacy.tokens import Doc

    split = [split_words(text) for text in texts]
    shown = ([word[0] if n else word[0].capitalize() for n, word in enumerate(words)] + [closing] for words in split)
    docs = english().pipe((Doc(english().vocab, words=words) for words in shown), disable=() if tree else ["parser"])
    return [
        [Word(word[0], word, t.pos_, t.dep_, t.head.i) for word, t in zip(words, doc, strict=False)]
        for words, doc in zip(split, docs, strict=True)
    ]
