"""Word knowledge: synonyms, broader words and verb meanings, from nouns.toml and verbs.toml."""

from collections import defaultdict
from functools import cache
from itertools import permutations

import lemminflect

from vqa.files import load_table


def _by_member(groups: dict[str, list[str]]) -> dict[str, str]:
    return {member: key for key, members in groups.items() for member in (key, *members)}


def _load_nouns() -> tuple[dict[str, str], dict[str, set[str]]]:
    table = load_table("language/nouns")
    names = _by_member(table.pop("names"))
    parents = defaultdict(set)
    for parent, entries in table.items():
        names.setdefault(parent, parent)
        for entry in entries:
            first, *others = entry.split("|")
            names |= dict.fromkeys((first, *others), first)
            parents[first].add(parent)
    return names, dict(parents)


NOUNS, _PARENTS = _load_nouns()  # any name -> the first name of that thing
_verbs = load_table("language/verbs")
SENSES = _by_member(_verbs["senses"])
IDIOMS = {idiom: sense for sense, idioms in _verbs["idioms"].items() for idiom in idioms}
PREPOSITIONS = _by_member(_verbs["prepositions"])
CONVERSES: dict[str, str] = _verbs["converses"]
NARROWER_VERBS: dict[str, list[str]] = _verbs["broader"]
OPPOSITES: dict[str, str] = _verbs["opposites"] | {b: a for a, b in _verbs["opposites"].items()}
# (asked, stated) -> how far the stated verb supports the asked one
NEAR_VERBS: dict[tuple[str, str], float] = {
    (asked, stated): score for asked, scores in _verbs["partly"].items() for stated, score in scores.items()
} | {pair: 0.8 for line in _verbs["similar"] for pair in permutations(line.split(", "), 2)}
COLOURS = ("black", "white", "grey", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")
QUALITIES = {"shut": "closed", "opened": "open", "gray": "grey"}  # other names for a state or colour
COMPLEMENTS: dict[str, list[str]] = _verbs["complements"]
EVENT_NOUNS = set(_verbs["events"])
STATES = set(_verbs["states"])
ACT_ON_PLACES = set(_verbs["act_on_places"])


@cache
def noun(name: str) -> str:
    """The singular, first name of a thing: "couches" -> "sofa"."""
    name = name.lower().strip()
    if name in NOUNS:
        return NOUNS[name]
    *modifiers, head = name.split() or [""]
    lemmas = lemminflect.getAllLemmas(head, "NOUN").get("NOUN") or (head.removesuffix("s"), head)
    forms = [" ".join([*modifiers, lemma]) for lemma in lemmas]
    return next((NOUNS[form] for form in forms if form in NOUNS), forms[0])


@cache
def kinds(name: str) -> frozenset[str]:
    """The thing itself and every broader word for it. "Red cups" are cups, and so containers."""
    name = noun(name)
    if name in NOUNS:
        return frozenset({name}.union(*map(kinds, _PARENTS.get(name, ()))))
    _, _, rest = name.partition(" ")
    return frozenset({name}) | (kinds(rest) if rest else frozenset())


def is_animate(name: str) -> bool:
    return not kinds(name).isdisjoint({"person", "animal", "hand"})


def with_article(name: str) -> str:
    """ "cup" -> "a cup"; plurals and mass nouns stay bare."""
    if (name.endswith("s") and not name.endswith(("ss", "us"))) or name in _MASS_NOUNS:
        return name
    return f"{'an' if name[:1] in 'aeiou' else 'a'} {name}"


_MASS_NOUNS = {"food", "paper", "medicine", "bread", "meat", "water", "coffee", "hair", "television", "fruit"}


@cache
def verb_lemma(word: str) -> str | None:
    """The plain form of a word that can be a verb."""
    lemmas = lemminflect.getAllLemmas(word, "VERB").get("VERB")
    if lemmas:
        return str(word if word == "lay" else lemmas[0])
    if word in SENSES:
        return word
    if word.endswith(("ing", "ed")) and len(word) > 5 and word not in NOUNS:
        return str(lemminflect.getAllLemmasOOV(word, "VERB")["VERB"][0])
    return None


@cache
def can_be(word: str) -> frozenset[str]:
    """The parts of speech that a word can have; empty when it is unknown."""
    return frozenset(lemminflect.getAllLemmas(word)) | ({"NOUN"} if noun(word) in NOUNS else frozenset())


@cache
def gerund(verb: str) -> str:
    """ "put down" -> "putting down"."""
    first, *rest = verb.split()
    forms = lemminflect.getInflection(first, "VBG")
    return " ".join([forms[0] if forms else first, *rest])


def sense(verb: str, particle: str = "") -> str:
    """One name for all the ways to say a verb: ("pick", "up") -> "take"."""
    return SENSES.get(f"{verb} {particle}") or SENSES.get(verb, verb)
