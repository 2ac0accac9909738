"""Matches phrases against a graph's embeddings, so that what no label names can still be asked about."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from vqa.encoders.vectors import Vectors, unit, unpack
from vqa.graph import Action, EventGraph
from vqa.graph.timeline import Span, merged
from vqa.language.labels import read_label
from vqa.language.lexicon import COLOURS, gerund, kinds, noun, with_article
from vqa.language.matching import LIKELY, senses_of
from vqa.language.syntax import (
    Event,
    Gap,
    Ref,
    Thing,
)
from vqa.perception.activity import posture
from vqa.perception.attributes import KINDS_OF_PERSON, colour_of, kinds_of_person
from vqa.perception.episodes import centre, episodes
from vqa.perception.scorer import PhraseScorer, chance
from vqa.reasoning.facts import Fact, Facts, Filler, action_fact
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.hits import Hit
from vqa.reasoning.program.grounding.motion import directed, unless_borne_out
from vqa.reasoning.program.grounding.views import View, people, whole_pictures
from vqa.reasoning.temporal import overlap
from vqa.vocabulary.terms import builtin_vocabulary

# Standard scores at which something is as likely as not. Chosen on the Charades questions from pixels.
_EVEN_ACTION = 2.1
_EVEN_THING = 2.8
_EVEN_UNPEOPLED = 3.0  # for what happens without a person in view
_PER_DOUBLING = 0.15  # the best of more scenes is higher by chance alone
_LEAD = 5.0  # the weight of a lead over rival phrases
_ANY_THING_ALLOWS = {"hold", "carry", "take", "put", "touch", "watch", "use", "wear"}
_STEEPNESS = 1.6
_MOST_SPANS, _MOST_FAINT_SPANS = 50, 3


class Grounder:
    """`pull` gives the graph of `facts` with its vectors, and is called only when they are needed."""

    def __init__(self, facts: Facts, pull: Callable[[], EventGraph], scorer: PhraseScorer, doubt: float = 0.0) -> None:
        self._doubt = doubt
        self._facts, self.pull, self.scorer = facts, pull, scorer
        self._resemblances: dict[tuple[str | None, str], float] = {}

    def wary(self) -> Grounder:
        """For a search of many videos, where far fewer show a thing than among those that it is asked about."""
        return Grounder(self._facts, self.pull, self.scorer, doubt=1.0)

    @cached_property
    def _graph(self) -> EventGraph:
        return self.pull()

    @cached_property
    def _scenes(self) -> list[View]:
        return whole_pictures(self._graph, self.scorer)

    @cached_property
    def _people(self) -> list[View]:
        return people(self._graph, self._facts.things, self.scorer)

    @cached_property
    def _portraits(self) -> dict[str | None, Vectors]:
        return {entity.id: unpack([entity.embedding]) for entity in self._graph.entities if entity.embedding}

    def look_for(self, event: Event, fit: Callable[[Ref | None, Filler], float], *, ranking: bool) -> list[Hit] | None:
        """Where the pictures show `event`. None when it can't be put in a phrase."""
        agent = event.agent.head if isinstance(event.agent, Gap) else event.agent
        phrase = self._phrase(event, fit)
        if phrase is None or (agent is not None and not isinstance(agent, Thing) and event.verb == "be"):
            return None
        if (
            isinstance(agent, Thing)
            and agent.names
            and "person" not in kinds(agent.names[0])
            and agent.names != ("hand",)
        ):
            return None if isinstance(event.agent, Gap) else self._unpeopled(agent, phrase, fit)
        if event.verb == "be":
            return None
        hits = []
        rivals = [] if ranking else _rivals(event)
        for view in self._people:
            who = view.who
            assert who
            # Hands belong to some person, of whatever kind.
            weight = (
                1.0
                if event.agent is None
                else max(fit(event.agent, who), weights.HAND_AS_PERSON * (who.name == "hand"))
            )
            seen = (view.which if ranking else view.whether)([phrase]) + posture(view.boxes, [phrase], who.name)
            scores = np.minimum(seen[:, 0], _EVEN_ACTION + _lead(view, f"a person {phrase}", rivals))
            filler = who if isinstance(event.agent, Gap) else None
            for fact in self._spans(phrase, view, scores, _EVEN_ACTION):
                hit = unless_borne_out(Hit.of(fact, weight, filler), event, self._facts)
                hits.append(hit if ranking else directed(hit, event, phrase, view, scores, self._facts))
        return hits or self._unpeopled(Thing(("person",)), phrase, fit)

    def _unpeopled(self, agent: Thing, phrase: str, fit: Callable[[Ref | None, Filler], float]) -> list[Hit]:
        """A thing or an animal, alone or doing something, in the whole picture."""
        name = " ".join((*agent.modifiers, noun(agent.names[0])))
        label = f"{name} {phrase}".strip()
        present = [
            fact for fact in self._facts.presences if fact.agent and fit(agent, fact.agent) * fact.score >= LIKELY
        ]
        if present and not phrase:
            return []
        hits = []
        for view in self._scenes:
            if phrase:
                scores, even = view.sentences([f"{with_article(name)} {phrase}"]), _EVEN_UNPEOPLED
                if present:  # naming the thing raises any phrase, so only the gain over its bare name counts
                    scores, even = scores - view.sentences([with_article(name)]), weights.EVEN_GAIN_OVER_NAME
            else:
                scores, even = (
                    view.things([name]),
                    _EVEN_THING + weights.MISSED_BY_DETECTOR * (name in builtin_vocabulary().objects),
                )
            for fact in self._spans(label, view, scores[:, 0], even):
                there = not present or any(overlap((fact.start, fact.end), (p.start, p.end)) > 0 for p in present)
                hits += [Hit.of(fact)] * there
        return hits

    def _phrase(self, event: Event, fit: Callable[[Ref | None, Filler], float]) -> str | None:
        """The event without its agent, worded as the vocabulary would: "putting down a cup"."""
        if event.verb in ("do", "happen") or not senses_of(event).isdisjoint({"appear", "enter", "leave", "interact"}):
            return None
        particle = event.particle or "down" * (event.verb == "put" and not event.obliques)
        words = [event.quality] if event.verb == "be" else [gerund(event.verb), particle]
        for preposition, ref in [("", event.target), *((item.preposition, item.ref) for item in event.obliques)]:
            if isinstance(ref, Gap):
                return None
            if isinstance(ref, Thing) and ref.names:
                words += [preposition, with_article(" ".join((*ref.modifiers, ref.names[0])))]
            elif ref is not None and not isinstance(ref, Thing):
                named = max(self._facts.things.values(), key=lambda thing: fit(ref, thing), default=None)
                if named is None or fit(ref, named) < LIKELY:
                    return None
                words += [preposition, with_article(named.name)]
            elif ref is not None and not preposition and event.obliques:
                words.append("something")
        return " ".join(filter(None, words))

    def guesses(self, event: Event) -> Iterator[Fact]:
        """For an open question, the vocabulary's actions with that verb that show, if too faintly to be stored."""
        senses = senses_of(event)
        labels = [
            label for label in builtin_vocabulary().actions if senses == {"do"} or read_label(label).senses & senses
        ]
        for view in self._people if labels else ():
            scores = view.which(labels)
            for column in np.argsort(-scores.max(axis=0))[: weights.MOST_GUESSES]:
                label = labels[column]
                for seen in self._spans(label, view, scores[:, column], _EVEN_ACTION + weights.GUESS_DOUBT):
                    fact = action_fact(Action(label, read_label(label).verb, seen.start, seen.end), {})
                    yield replace(fact, agent=view.who, score=weights.GUESSED_ACTION * seen.score)

    def moments(self, words: str) -> list[Fact]:
        """The spans that free words describe best, first in the people's views and else in the scenes."""
        return [
            replace(fact, agent=None)
            for view in self._people or self._scenes
            for fact in self._spans(words, view, view.which([words], "")[:, 0], _EVEN_ACTION)
        ]

    def curves(self, sentence: str, names: list[str]) -> Vectors:
        """(scenes, 1 + names) standard scores on the whole pictures; -inf for a blank one."""
        found = np.full((len(self._facts.spans), 1 + len(names)), -np.inf, np.float32)
        for view in self._scenes:
            found[view.scenes, :1] = view.sentences([sentence])
            if names:
                found[view.scenes, 1:] = view.things(names)
        return found

    def _spans(self, label: str, view: View, scores: Vectors, even: float) -> Iterator[Fact]:
        scenes = view.scenes
        even += _PER_DOUBLING * max(0.0, np.log2(len(scenes) / weights.USUAL_SCENES))
        middle = centre(scores, scenes, self._facts.spans)
        for n, episode in enumerate(episodes(scores, scenes, self._facts.spans)):
            score = round(float(chance(np.asarray(episode.peak, np.float32), even + self._doubt, _STEEPNESS)), 4)
            if n >= _MOST_SPANS or (n >= _MOST_FAINT_SPANS and score < LIKELY):
                return
            yield Fact("grounded", label, *episode.span, score, agent=view.who, centre=middle)

    def resembles(self, filler: Filler, name: str) -> float:
        """Whether an entity looks like something that the detector wasn't asked to find."""
        key = (filler.entity, noun(name))
        if key not in self._resemblances:
            self._resemblances[key] = self._resemblance(filler, noun(name))
        return self._resemblances[key]

    def _resemblance(self, filler: Filler, name: str) -> float:
        objects, is_person = builtin_vocabulary().objects, "person" in kinds(name)
        detectable = any(name in kinds(label) for label in objects) or "place" in kinds(name)
        portrait = self._portraits.get(filler.entity)
        if detectable or is_person != ("person" in kinds(filler.name)) or portrait is None:
            return 0.0
        if fitting := [kind for kind in KINDS_OF_PERSON if name in kinds(kind)]:
            views = [view.vectors for view in self._people if view.who == filler]
            shares = kinds_of_person(self.scorer, np.concatenate([portrait, *views]))
            return sum(shares[kind] for kind in fitting)
        return float(self.scorer.shares(portrait, [name, *objects, *KINDS_OF_PERSON])[0, 0])

    def dressed(self, look: str, people: list[str]) -> list[str]:
        """Those of `people` whom words such as "in a red coat" suit best. None, unless they suit better than others."""
        words, colours = look.split(), [word for word in look.split() if word in COLOURS]
        views = {view.who.entity: view.vectors.mean(axis=0) for view in self._people if view.who}
        known = [one for one in people if one in self._portraits]
        if not known or not (colours or any(kinds(word) & {"clothes", "accessory", "hair", "bag"} for word in words)):
            return []
        pictures = unit(np.array([self._portraits[one][0] + views.get(one, 0) for one in known]))
        rivals = [look.replace(colours[0], other) for other in COLOURS if other != colours[0]] if colours else [""]
        logits = self.scorer.logits(pictures, [f"a person {phrase}".strip() for phrase in (look, *rivals)])
        leads = logits[:, 0] - logits[:, 1:].max(axis=1)
        bar = max(leads.max() - weights.AS_WELL_DRESSED, -weights.AS_WELL_DRESSED * bool(colours))
        return [one for one, lead in zip(known, leads, strict=True) if lead >= bar]

    def colour(self, thing: Filler) -> tuple[str, float] | None:
        portrait = self._portraits.get(thing.entity)
        return None if portrait is None else colour_of(self.scorer, portrait[0], thing.name)

    def places(self, names: list[str], during: list[Span]) -> list[float]:
        """The share of each of `names` as the place, over those times."""
        pooled = []
        starts, ends = np.array(self._facts.spans).T
        asked = np.zeros(len(starts), bool)
        for start, end in merged(during):
            asked |= (starts <= end) & (ends >= start)
        for view in (*self._scenes, *sorted(self._people, key=lambda view: -len(view.scenes))[:1]):
            rows = asked[view.scenes] if asked[view.scenes].any() else np.ones(len(view.scenes), bool)
            pooled.append(
                (rows / rows.sum()).astype(np.float32)
                @ view.vectors
                * (weights.PERSON_VIEW_OF_PLACE if view.who else 1)
            )
        if not pooled:
            return [0.0] * len(names)
        return [float(share) for share in self.scorer.shares(unit(np.sum(pooled, axis=0))[None], names)[0]]


def _lead(view: View, sentence: str, rivals: list[str]) -> Vectors | float:
    """(T,) on the scale of standard scores: above 0 where the sentence beats its best rival."""
    if not rivals:
        return np.inf
    scores = view.sentences([sentence, *(f"a person {rival}" for rival in rivals)])
    return np.maximum(_LEAD * (scores[:, 0] - scores[:, 1:].max(axis=1)), np.float32(-1))


def _rivals(event: Event) -> list[str]:
    """A thing in view raises any phrase that names it. So an unusual deed with it has to beat the usual ones."""
    things = [ref.names[0] for ref in event.refs()[bool(event.agent) :][:1] if isinstance(ref, Thing) and ref.names]
    is_broad = bool(things) and noun(things[0]) == "food"  # too many deeds suit it for a list to hold them
    if not things or is_broad or {event.verb, *senses_of(event)} & _ANY_THING_ALLOWS:
        return []
    readings = {label: read_label(label) for label in builtin_vocabulary().actions}
    usual = [
        label
        for label, reading in readings.items()
        if any(noun(name) == noun(things[0]) for slot in reading.slots for name in slot.names)
    ]
    return [] if any(readings[label].senses & senses_of(event) for label in usual) else usual
