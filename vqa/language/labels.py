"""Reads the labels of actions and relations, such as "putting a cup/glass on a table"."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from vqa.language.lexicon import IDIOMS, OPPOSITES, PREPOSITIONS, SENSES, noun, sense, verb_lemma

ANY_ROLE = "*"  # in place of a preposition: a participant whose part isn't said
PARTICLES = {"up", "down", "on", "off", "out", "in", "away", "back", "over"}
_SKIPPED = {"a", "an", "the", "some", "their", "his", "her", "its", "someone", "is"}
_VAGUE = {"something", "somewhere", "anything", "themselves", "it", "them"}


@dataclass(frozen=True)
class Slot:
    """What follows the verb: a direct object (no preposition) or a prepositional one."""

    preposition: str
    names: tuple[str, ...]  # alternatives; none for "something"


@dataclass(frozen=True)
class Reading:
    verb: str  # as written, in its plain form; "be" for a bare preposition
    senses: frozenset[str]
    particle: str
    slots: tuple[Slot, ...]
    negated: bool


def alternatives(name: str) -> tuple[str, ...]:
    """ "cup/glass" -> ("cup", "glass"). Plural endings, as in "towel/s", are dropped."""
    return tuple(part.strip() for part in name.lower().split("/") if part.strip() not in ("s", "es", ""))


def preposition_at(words: list[str], index: int) -> tuple[str, int]:
    """The meaning and length of the longest preposition that starts at `index`, or ("", 0)."""
    for length in (4, 3, 2, 1):
        if index + length <= len(words) and (found := PREPOSITIONS.get(" ".join(words[index : index + length]))):
            return found, length
    return "", 0


@lru_cache(maxsize=50_000)
def read_label(label: str, stated_verb: str = "") -> Reading:
    """`stated_verb` is an action's own verb field, which counts beside the label's first word."""
    words = re.findall(r"[\w/'-]+", label.lower().replace("_", " "))
    while len(words) > 1 and words[0] in ("someone", "is"):
        words.pop(0)
    if second := re.fullmatch(r"\w+ing(?: \w+)? and (\w+ing\b.*)", " ".join(words)):  # "washing and drying a cup"
        last = read_label(second[1], stated_verb)
        return replace(last, senses=last.senses | read_label(words[0]).senses)
    if either := re.fullmatch(r"\w+ing(?: \w+)? or (\w+ing\b.*)", " ".join(words)):  # "opening or closing a door"
        one, other = read_label(" ".join(words[: words.index("or")])), read_label(either[1])
        if OPPOSITES.get(min(one.senses)) in other.senses:
            return replace(other, verb="handle", senses=frozenset({"touch"}), particle="")
    negated = words[:1] == ["not"]
    words = words[negated:]
    spatial = not words or (preposition_at(words, 0)[1] > 0 and not stated_verb)
    verbs = ["be"] if spatial else [verb_lemma(word) or word for word in alternatives(words.pop(0)) or ("do",)]
    particle = _take_particle(verbs[-1], words) if not spatial else ""
    slots = _slots(words)
    senses = {sense(verb, particle) for verb in verbs}
    first = slots[0] if slots and not slots[0].preposition else Slot("", ())
    senses |= {IDIOMS[key] for name in first.names if (key := f"{verbs[0]} {noun(name)}") in IDIOMS}
    stated, _, stated_particle = stated_verb.lower().replace("_", " ").strip().partition(" ")
    if stated:
        stated = verb_lemma(stated) or stated
        if stated not in verbs or stated_particle:
            # "Taking/consuming" with the verb "eat" is eating, and no longer taking.
            senses = (senses if verbs[1:] == [] else senses - {"take"}) | {sense(stated, stated_particle or particle)}
    return Reading(verbs[0], frozenset(senses), particle, slots, negated)


def _take_particle(verb: str, words: list[str]) -> str:
    """Remove the verb's particle from `words`: "putting down a cup", "putting a hat on"."""
    for index in (0, -1) if words else ():
        word = words[index]
        starts_preposition = preposition_at(words, 0)[1] > 1 and index == 0
        if word in PARTICLES and not starts_preposition and (f"{verb} {word}" in SENSES or word not in PREPOSITIONS):
            return words.pop(index)
    return ""


def _slots(words: list[str]) -> tuple[Slot, ...]:
    groups: list[tuple[str, list[str]]] = [("", [])]
    index = 0
    while index < len(words):
        preposition, length = preposition_at(words, index)
        if length or words[index] in ("of", "or", "and"):
            groups.append((preposition or words[index], []))
        elif words[index] not in _SKIPPED:
            groups[-1][1].append(words[index])
        index += length or 1
    return tuple(
        Slot(
            preposition,
            tuple(n for n in alternatives(" ".join(_concrete(group))) if n not in _VAGUE | _SKIPPED),
        )
        for preposition, group in groups
        if preposition not in ("or", "and") and (preposition or group not in ([], ["somewhere"]))
    )


def _concrete(words: list[str]) -> list[str]:
    return [word for word in words if word not in _VAGUE]
