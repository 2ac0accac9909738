"""The words that place one event against another, or in the future. Every reader of questions takes them from here."""

import re
from collections.abc import Sequence
from typing import Literal

TimeRelation = Literal["before", "after", "while", "before or after", "before and after"]

RELATIONS: dict[TimeRelation, str] = {
    "before": "before|prior to|until|till|by the time|earlier than|sooner than|ahead of",
    "after": "after|once|since|following|later than|as soon as|upon",
    "while": "while|whilst|when|as|during|whenever|throughout|the moment|the whole time|at the same time as"
    "|at the same time that|at the time|at the time when|at the time that|at the moment|at the moment when",
    "before or after": "before or after|after or before",
    "before and after": "before and after|both before and after",
}
FUTURE = "will|would|shall"
POSSIBLE = "can|could|might|may"
BE_FUTURE = "going to|about to|likely to|expected to"
BE_POSSIBLE = "able to|possible to"
NEXT = "next|after that|after this"

_RELATION_OF = {tuple(phrase.split()): name for name, phrases in RELATIONS.items() for phrase in phrases.split("|")}
TIME_WORDS = {phrase[0] for phrase in _RELATION_OF if len(phrase) == 1} | {"between", "first", "last", "next"}

AHEAD = re.compile(rf"\b(({FUTURE}|{POSSIBLE})(?! you\b)|{BE_FUTURE}|{BE_POSSIBLE}|possible for|({NEXT})(?! to\b))\b")
_LONGEST_PHRASE = 5


def relation_at(words: Sequence[str], index: int) -> tuple[TimeRelation | None, int]:
    """The relation that the longest phrase at `index` names, and that phrase's length."""
    for length in range(min(_LONGEST_PHRASE, len(words) - index), 0, -1):
        if relation := _RELATION_OF.get(tuple(words[index : index + length])):
            return relation, length
    return None, 0
