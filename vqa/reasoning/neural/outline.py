"""One graph's facts as arrays, with an index from words to the facts that they name."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors
from vqa.language.mentions import CLAUSES, Concept, LabelIndex, Mention, mentions
from vqa.reasoning.facts import Fact, Facts, Filler
from vqa.reasoning.neural.config import ACTION, OBJECT, RELATION, SCENE

Integers = NDArray[np.signedinteger]
Seconds = NDArray[np.float64]

VERB, THING, AGENT = range(3)  # the parts of a fact that a word can name
PARTS = 3
WHOLE = 1 << PARTS  # in a fit, beside a bit for each part: every word of the text names something in the fact
FITS = 2 * WHOLE

_LEVELS = {"presence": OBJECT, "relation": RELATION, "place": SCENE, "action": ACTION}
_NAMED = 0.75  # the strength from which a word counts as naming a part


class Outline:
    """Every array has one row per fact, and a last row for a scene with no place, which nothing names."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        relations = {(fact.label, fact.start, frozenset(fact.fillers())): fact for fact in reversed(facts.relations)}
        self.rows = [*facts.actions, *reversed(relations.values()), *facts.presences, *facts.places]
        self.rows.append(Fact("place", "somewhere", facts.start, facts.end, 0.0))
        self.levels = np.array([_LEVELS[fact.kind] for fact in self.rows])
        self.starts, self.ends, self.scores = np.array([(f.start, f.end, f.score) for f in self.rows]).T
        self.numbers: dict[str | None, int] = {entity: n for n, entity in enumerate(facts.things)}
        self.entities = np.array([self._entities(fact) for fact in self.rows])  # (facts, 2): who, and to what
        self.moments = self._moments()
        self._index = LabelIndex(len(self.rows) * PARTS)
        for row, fact in enumerate(self.rows):
            for concept, part in _concepts(fact):
                self._index.add(row * PARTS + part, concept)
        self._fits = {"yes": np.full(len(self.rows), WHOLE, np.uint8)}  # any fact may be what makes it so

    def links(self, question: str) -> Vectors:
        """(facts, clauses, parts): how strongly each clause of the question names each part of a fact."""
        links = np.zeros((len(self.rows), CLAUSES, PARTS), np.float32)
        for mention in mentions(question):
            links[:, mention.clause] = np.maximum(links[:, mention.clause], self._strengths(mention))
        return links

    def fit(self, answer: str) -> NDArray[np.uint8]:
        """(facts,): a bit for each part that `answer` names, and `WHOLE`."""
        if answer not in self._fits:
            said = [mention for mention in mentions(answer) if mention.needed] or mentions(answer)
            named = np.array([self._strengths(m) >= _NAMED for m in said], bool).reshape(-1, len(self.rows), PARTS)
            parts = named.any(axis=0) @ (1 << np.arange(PARTS))
            self._fits[answer] = (parts + WHOLE * (named.any(axis=2).all(axis=0) & (parts > 0))).astype(np.uint8)
        return self._fits[answer]

    def _strengths(self, mention: Mention) -> Vectors:
        return self._index.strengths(mention).reshape(-1, PARTS)

    def _entities(self, fact: Fact) -> tuple[int, int]:
        target = next((role.filler.entity for role in fact.roles if role.filler and role.filler.entity), None)
        return self.numbers.get(fact.agent.entity if fact.agent else None, -1), self.numbers.get(target, -1)

    def _moments(self) -> Seconds:
        """The times that can be frames: each scene, and the middle of each action that no scene shows."""
        times = np.array([scene.t for scene in self.facts.graph.scenes])
        unseen = times.searchsorted(self.starts) == times.searchsorted(self.ends, "right")
        unseen &= self.levels == ACTION
        moments = np.unique([*times, *((self.starts + self.ends) / 2)[unseen]])
        return moments if len(moments) else np.array([(self.facts.start + self.facts.end) / 2])


def _concepts(fact: Fact) -> Iterator[tuple[Concept, int]]:
    yield from ((("verb", sense), VERB) for sense in fact.senses)
    if fact.kind == "relation" and "be" in fact.senses:
        yield ("position", fact.roles[0].preposition), VERB
    for role in fact.roles:
        yield from ((("noun", name), THING) for name in _names(role.filler))
    yield from ((("noun", name), THING if fact.kind == "presence" else AGENT) for name in _names(fact.agent))


def _names(filler: Filler | None) -> tuple[str, ...]:
    return filler.names if filler else ()
