"""Reads the parts of a question that are about speech, sound or writing. The patterns are in about_words.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from vqa.files import load_table
from vqa.language.grammar.numbers import NUMBERS, ORDINALS
from vqa.language.time_words import TimeRelation, relation_at

_QUOTED = re.compile(r"\"([^\"]+)\"|\u201c([^\u201d]+)\u201d|(?<!\w)['\u2018](\w.*?)['\u2019](?!\w)")
_QUOTES = ("quotea", "quoteb", "quotec")  # each stands for a quotation while the rest is read
_PICKS = ORDINALS | {"opening": 1, "title": 1, "closing": -1, "second to last": -2, "next to last": -2}


@dataclass(frozen=True)
class Reference:
    """Some words of a video: "she mentions August", "the last slide"."""

    source: Literal["speech", "text"] | None  # None for either
    topic: str
    is_literal: bool = False  # these very words, and no others for the same thing
    is_loose: bool = False  # "talks about", which any words of that meaning bear out
    is_slide: bool = False
    pick: int | None = None  # 2 for the second slide, and -1 for the last
    may_be_a_thing: bool = False  # "is X on screen" may ask about the picture


@dataclass(frozen=True)
class Anchor:
    rest: str  # the question without it
    relation: TimeRelation
    reference: Reference


@cache
def _sources() -> dict[str, str]:
    found: dict[str, str] = {}
    for name, text in load_table("language/about_words").items():
        found[name] = text.format(**found)
    return found


@cache
def _pattern(name: str, before: str = "", after: str = "") -> re.Pattern[str]:
    return re.compile(f"{before}(?:{_sources()[name]}){after}")


def fits(name: str, text: str) -> re.Match[str] | None:
    return _pattern(name).fullmatch(text)


def has(name: str, text: str) -> bool:
    return bool(_pattern(name, r"(?<![\w-])", r"(?![\w-])").search(text))


def without(name: str, text: str) -> str:
    return " ".join(_pattern(name, r"(?<![\w-])", r"(?![\w-])").sub(" ", text).split())


def without_opening(name: str, text: str) -> str:
    return _pattern(name, "^", " ").sub("", text)


def set_quotes_aside(question: str) -> tuple[str, dict[str, str]]:
    """A quotation may hold any words, such as "after" or "at 5"."""
    quotes: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        if len(quotes) == len(_QUOTES) or found[0] == question.strip():
            return found[0]
        quotes[name := _QUOTES[len(quotes)]] = found[found.lastindex or 0]
        return f" {name} "

    return _QUOTED.sub(stand_in, question), quotes


def reference(clause: str) -> Reference | None:
    """Of a clause without its opening "does" or "is"."""
    if (found := fits("picked_slide", clause)) and (pick := _pick(found["pick"], found["number"])):
        return Reference("text", "", is_slide=True, pick=pick)
    if found := fits("written_active", clause):
        return Reference("text", without_opening("literal", found["topic"]))
    if found := fits("spoken_noun", clause) or fits("spoken_active", clause) or fits("spoken_passive", clause):
        if has("slide", found["topic"]) and found["verb"].endswith(" up"):
            return reference(found["topic"])
        topic, who = without_opening("literal", found["topic"]), (found.groupdict().get("who") or "").strip()
        is_literal = topic != found["topic"] or topic in _QUOTES
        is_loose = not is_literal and not fits("utter", found["verb"]) and not found["verb"].startswith("mention")
        is_either = bool(fits("video", who)) or found["verb"] in ("mentioned", "mention", "come up", "comes up")
        is_either &= who in ("", "they", "anyone") or bool(fits("video", who))
        return Reference(None if is_either else "speech", topic, is_literal, is_loose)
    if found := fits("slide_about", clause) or fits("named_slide", clause):
        return Reference("text", found["topic"], is_slide=True, is_loose=True)
    if found := fits("written_word", clause) or fits("written_passive", clause):
        topic = without_opening("literal", found["topic"])
        return None if topic in ("anything", "something") else Reference("text", topic, is_literal=True)
    if found := fits("written_logo", clause) or fits("on_screen", clause):
        is_quoted = found["topic"] in _QUOTES
        return Reference("text", found["topic"], is_literal=is_quoted, may_be_a_thing=not is_quoted)
    return Reference(None, clause, is_literal=True) if clause in _QUOTES else None


def anchors(text: str) -> Iterator[Anchor]:
    """Each way to read a part of the question as a time that words mark: "when he says stop", "on the last slide"."""
    words = text.split()
    is_about_a_slide = fits("slide_content", text) or fits("which_slide", text)
    for i in range(len(words)):
        relation, length = relation_at(words, i)
        if words[i] in ("on", "in", "at", "from") and has("slide", " ".join(words[i:])) and not is_about_a_slide:
            relation, length = "while", 1
        if not relation or words[i] in ("throughout", "following"):
            continue
        first = i - (i > 0 and words[i - 1] in ("right", "just", "immediately", "straight"))
        ends = [len(words)] if first else [n for n, word in enumerate(words) if word in (",", "what", "which", "who")]
        for end in (end for end in ends if end > i + length):
            clause, rest = " ".join(words[i + length : end]), " ".join(words[:first] + words[end:]).strip(" ,")
            if found := reference(clause) or _elliptical(clause, rest, relation):
                yield Anchor(rest, relation, found)


def _elliptical(clause: str, rest: str, relation: TimeRelation) -> Reference | None:
    """ "Does she mention honey before boots?" and "Which slide comes after Harvest?" leave out the second verb."""
    if relation == "while" or re.match(r"(he|she|they|it|you|we|i)\b", clause):
        return None
    if fits("which_slide", rest):
        return Reference("text", re.sub(r" (called|titled|named)$", "", clause), is_slide=True, is_loose=True)
    first = reference(without_opening("auxiliary", rest))
    is_alike = (
        first
        and not first.may_be_a_thing
        and len(clause.split()) < 5
        and not re.match(r"\w+ing (the|a|an|up|down)\b", clause)
    )
    return (
        Reference(first.source, without("part", clause) or clause, is_loose=first.is_loose, is_slide=first.is_slide)
        if first and is_alike
        else None
    )


def _pick(ordinal: str | None, number: str | None) -> int | None:
    return (
        _PICKS.get(ordinal) if ordinal else int(number) if number and number.isdecimal() else NUMBERS.get(number or "")
    )


def asks_for_words(text: str) -> bool:
    """Whether the answer to it is a quotation from the video, or an account that holds some."""
    names = "what_is_said first_words transcript subject_matter what_is_written which_slide slide_content summary steps"
    return any(fits(name, text) for name in names.split())
