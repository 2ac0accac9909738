"""How well a participant in a fact answers to a reference in the question."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from vqa.language.lexicon import COLOURS, NOUNS, QUALITIES, is_animate, kinds, noun, verb_lemma
from vqa.language.matching import LIKELY, NOT_QUITE
from vqa.language.syntax import (
    Event,
    Gap,
    Joined,
    Not,
    Ref,
    Thing,
    Which,
    gap_of,
)
from vqa.reasoning.facts import Filler
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.hits import best_score

if TYPE_CHECKING:
    from vqa.reasoning.program.execute.executor import Executor

_SAME_WORD = 0.9
_BY_ELIMINATION = 0.85


class References:
    def __init__(self, run: Executor) -> None:
        self._run = run
        self._names = run.matcher.names
        self._fits: dict[tuple[Ref | None, Filler], float] = {}

    def fit(self, ref: Ref | None, filler: Filler) -> float:
        if (ref, filler) not in self._fits:
            self._fits[ref, filler] = self._fit(ref, filler)
        return self._fits[ref, filler]

    def _fit(self, ref: Ref | None, filler: Filler) -> float:
        if ref is None:
            return 0.0
        if isinstance(ref, Gap):
            excluded = self.fit(ref.besides, filler) if ref.besides else 0.0
            return self._thing_fit(ref.head, filler) * (excluded < LIKELY)
        if isinstance(ref, Which):
            hits = self._run.assume(ref.condition)
            if not hits and (gap := gap_of(ref.condition)):
                return weights.UNMET_DESCRIPTION * self._thing_fit(gap.head, filler)
            return best_score(hit for hit in hits if hit.filler and self._is_same(hit.filler, filler))
        if isinstance(ref, Joined):
            return max(self.fit(part, filler) for part in ref.parts)
        if isinstance(ref, Not):
            return 1 - self.fit(ref.part, filler)
        if ref.pick:  # "the second person", by order of appearance
            return self.fit(Which(Event("be", agent=Gap(replace(ref, pick=None)), pick=ref.pick)), filler)
        return self._thing_fit(ref, filler)

    def _is_same(self, one: Filler, other: Filler) -> bool:
        if one.entity and other.entity:
            return one.entity == other.entity
        return self._names(one.names, other.names) >= _SAME_WORD

    def _best_fit(self, names: tuple[str, ...]) -> float:
        return max((self._names(names, thing.names) for thing in self._run.facts.things.values()), default=0.0)

    def _thing_fit(self, thing: Thing, filler: Filler) -> float:
        fit = self._names(thing.names, filler.names)
        if LIKELY <= fit < _SAME_WORD <= self._best_fit(thing.names):
            fit = NOT_QUITE  # a near word counts only when nothing goes by the word itself
        if thing.modifiers:
            whole = {noun(" ".join((*thing.modifiers, name))) for name in thing.names}
            if not whole.isdisjoint(map(noun, filler.names)):
                return 1.0
            fit = fit and fit * self._modifier_fit(thing.modifiers, filler)
        if fit >= LIKELY or not thing.names:
            return fit
        if thing.definite and thing.names == ("hand",) and "person" in kinds(filler.name):
            return _BY_ELIMINATION
        if thing.definite and self._best_fit(thing.names) < LIKELY:
            fit = max(fit, _BY_ELIMINATION * self._stands_for(thing, filler))
        return (
            max(fit, self._run.grounder.resembles(filler, thing.names[0]))
            if self._run.grounder and fit < LIKELY
            else fit
        )

    def _stands_for(self, thing: Thing, filler: Filler) -> float:
        """When no label fits: "the man" may be labelled "person" or "waiter", and "he" may be a dog."""
        found = kinds(filler.names[-1])
        if thing.pronoun:
            neutral = is_animate(filler.name) and found.isdisjoint({"male", "female"})
            return neutral and ("person" in found or self._best_fit(("person",)) < LIKELY)
        if any(noun(label) in kinds(name) for name in thing.names for label in filler.names):
            return 1.0
        name = noun(thing.names[0])
        if name in ("man", "woman", "adult"):
            return "worker" in found and found.isdisjoint({"male", "female"})
        is_doer = name.endswith("er") and ("person" in kinds(name) or name not in NOUNS)
        if is_doer and (verb := verb_lemma(f"{name[:-2]}ing")):  # "the swimmer" is whoever swims
            return best_score(hit for hit in self._run.find(Event(verb)) if hit.fact.agent == filler)
        return 0.0

    def _modifier_fit(self, modifiers: tuple[str, ...], filler: Filler) -> float:
        """A word that the label lacks rules it out only when its colour differs or another label has the word."""
        said = {QUALITIES.get(word, word) for name in filler.names for word in name.split()}
        missing = {QUALITIES.get(word, word) for word in modifiers} - said
        if not missing:
            return 1.0
        contradicted = not missing.isdisjoint(COLOURS) and not said.isdisjoint(COLOURS)
        others = (thing for thing in self._run.facts.things.values() if not kinds(thing.name).isdisjoint(said))
        if contradicted or any(missing <= set(thing.name.split()) for thing in others):
            return weights.CONTRADICTED_MODIFIER
        if not missing.isdisjoint(COLOURS) and self._run.grounder and (seen := self._run.grounder.colour(filler)):
            return weights.SEEN_COLOUR if seen[0] in missing else NOT_QUITE
        self._run.unverified |= {word for word in missing if not self._is_plausible(word, filler)}
        return weights.UNVERIFIED_MODIFIER

    def _is_plausible(self, modifier: str, filler: Filler) -> bool:
        """A cup may well be a coffee cup, and a bowl the dog's where there is a dog. It needn't be a toy or broken."""
        if modifier in ("little", "small", "young") and "child" in kinds(filler.name):
            return True
        is_there = any(noun(modifier) == noun(thing.name) for thing in self._run.facts.things.values())
        return is_there or not kinds(modifier).isdisjoint({"food", "drink", "place"})
