"""Puts deeds into words, a little differently each time."""

import re
from collections import defaultdict
from functools import cache
from random import Random

import lemminflect

from vqa.language.labels import PARTICLES
from vqa.language.lexicon import NOUNS, SENSES, noun, sense, with_article
from vqa.training.generator.happenings import Deed

_TAGS = {"base": "VB", "past": "VBD", "ing": "VBG", "done": "VBN"}
_AGREEMENT = {"was they": "were they", "they was": "they were", "is they": "are they", "does they": "do they"}
_AGREEMENT |= {"(by|for|see) he": r"\1 him", "(by|for|see) she": r"\1 her", "(by|for|see) they": r"\1 them"}
_OTHER_VERB, _OTHER_NOUN = 0.2, 0.12  # how often a synonym is used


class Speaker:
    def __init__(self, rng: Random) -> None:
        self._rng = rng

    def pick(self, template: str) -> str:
        """ "(a|b) c" is "a c" or "b c"."""
        while group := re.search(r"\(([^()]*)\)", template):
            template = template[: group.start()] + self._rng.choice(group[1].split("|")) + template[group.end() :]
        return " ".join(template.split())

    def verb(self, deed: Deed, form: str) -> str:
        """All that comes before the thing: "put down", "took something from"."""
        verb, particle = deed.verb, deed.particle
        if not deed.link and self._rng.random() < _OTHER_VERB:
            verb, _, particle = self._rng.choice(
                _synonyms()[0].get(sense(verb, particle), [f"{verb} {particle}"])
            ).partition(" ")
        elif verb == "tidy":
            particle = self._rng.choice(["up", ""])
        return " ".join(filter(None, [_inflected(verb, form), particle, deed.link]))

    def name(self, thing: str) -> str:
        names = thing.split("/")
        if len(names) > 1:
            return thing if self._rng.random() < 0.5 else self._rng.choice(names)
        if self._rng.random() < _OTHER_NOUN:
            return self._rng.choice(_synonyms()[1].get(noun(thing), names))
        return thing

    def thing(self, thing: str) -> str:
        name = self.name(thing)
        return f"the {name}" if self._rng.random() < 0.7 else with_article(name)

    def deed(self, deed: Deed, form: str) -> str:
        return f"{self.verb(deed, form)} {self.thing(deed.thing)}" if deed.thing else self.verb(deed, form)

    @staticmethod
    def finish(question: str) -> str:
        question = " ".join(question.split())
        for wrong, right in _AGREEMENT.items():
            question = re.sub(rf"\b{wrong}\b", right, question)
        return question[0].upper() + question[1:] + "?"


@cache
def _inflected(verb: str, form: str) -> str:
    forms = lemminflect.getInflection(verb, _TAGS[form])
    return str(forms[0]) if forms else verb


@cache
def _synonyms() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    verbs, nouns = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for phrase, meaning in SENSES.items():
        if set(phrase.split()[1:]) <= PARTICLES and len(verbs[meaning]) < 5 and "dress" not in phrase:
            verbs[meaning].append(phrase)
    for name, first in NOUNS.items():
        nouns[first].append(name)
    return dict(verbs), dict(nouns)
