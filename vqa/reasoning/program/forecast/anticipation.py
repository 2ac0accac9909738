"""Rates the actions that could come next, by the present state of things and the library's transitions."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from vqa.graph import Action
from vqa.language.labels import read_label
from vqa.language.lexicon import OPPOSITES, gerund, is_animate, kinds, noun, with_article
from vqa.reasoning.facts import Fact, Facts, Filler, action_fact
from vqa.reasoning.program import weights
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.vocabulary.terms import builtin_vocabulary

_NEEDS_IN_HAND = {"put", "throw", "give", "drop"}
_CHANGES = ("open", "close", "take", "put", "turn on", "turn off", "put on", "take off", "sit", "stand up")
_UNDOES = {change: OPPOSITES[change] for change in _CHANGES}
_RECENT = 6.0  # seconds after which an action's hold on what comes next has faded to a quarter


@dataclass(frozen=True)
class Prospect:
    verb: str
    odds: float  # log odds against the other prospects
    readiness: float  # from 0.5 up, it is possible now
    is_expected: bool  # something points to it, beyond its being possible
    thing: Filler | None


class Anticipation:
    """`past` are the agent's actions so far. `supposed` are the labels of what the question says comes first.

    With `only_new`, what is already under way counts as done: it is no longer a mere possibility.
    """

    def __init__(
        self, facts: Facts, past: list[Fact], supposed: set[str], transitions: Transitions, *, only_new: bool
    ) -> None:
        self._only_new = only_new
        self._facts, self._past, self._supposed, self._transitions = facts, past, supposed, transitions
        self._video = facts.graph.video.name
        self._things = [thing for thing in facts.things.values() if "person" not in kinds(thing.name)]

    def prospects(self) -> dict[str, Prospect]:
        """By label: the library's actions, this video's, and what the things at hand allow."""
        own = {action.label: action.verb for action in self._facts.graph.actions}
        candidates = (
            {label: read_label(label).verb for label in self._affordances()}
            | own
            | self._transitions.actions(self._video)
        )
        recency = {
            fact.label: 1 / (1 + (self._facts.end - (fact.start + fact.end) / 2) / _RECENT) ** 2
            for fact in sorted(self._past, key=lambda fact: fact.start)
        } | dict.fromkeys(self._supposed, 1.0)
        expected: dict[str, float] = defaultdict(float)
        for label, weight in recency.items():
            for successor, chance in self._transitions.following(label, self._video).items():
                expected[successor] += chance * weight / sum(recency.values())
        lifts = [self._transitions.lifts(label, self._video) for label in recency] or [{}]
        return {
            label: self._rate(_as_fact(label, verb), verb, expected[label], [lift.get(label, 0.0) for lift in lifts])
            for label, verb in sorted(candidates.items())
        }

    def _rate(self, candidate: Fact, verb: str, expected: float, lifts: list[float]) -> Prospect:
        earlier = [fact for fact in self._past if fact.label == candidate.label]
        finished = bool(earlier) and (
            max(fact.end for fact in earlier) < self._facts.end or candidate.label in self._supposed
        )
        names = next((role.filler.names for role in candidate.roles if role.filler), ())
        thing = next((t for t in self._things if not kinds(t.name).isdisjoint(map(noun, names))), None)
        readiness = (
            self._readiness(candidate, thing)
            if thing
            else weights.READY_WITHOUT_THING
            if names
            else weights.READY_FOR_INTRANSITIVE
        )
        if self._only_new:
            finished = bool(earlier)
        prior = (
            weights.SUCCESSOR_ODDS * math.log(expected + weights.SUCCESSOR_SMOOTHING)
            + weights.LIFT_ODDS * fmean(lifts)
            + weights.LIFT_ODDS * max(lifts)
        )
        odds = (
            prior
            + weights.AT_HAND_ODDS * bool(thing)
            + weights.READINESS_ODDS * readiness
            - weights.FINISHED_ODDS * finished
        )
        return Prospect(verb, odds, readiness, expected > 0 or readiness == 1, thing)

    def _affordances(self) -> list[str]:
        found = [label for thing in self._things for label in _actions_on(thing.name)]
        for fact in self._past:
            undone = [_UNDOES[sense] for sense in sorted(fact.senses) if sense in _UNDOES]
            if undone and fact.roles and not fact.roles[0].preposition and (thing := fact.roles[0].filler):
                found.append(f"{gerund('put down' if undone[0] == 'put' else undone[0])} {with_article(thing.name)}")
        held = (role.filler for fact in self._facts.relations if "hold" in fact.senses for role in fact.roles)
        return found + [f"putting down {with_article(thing.name)}" for thing in held if thing]

    def _readiness(self, candidate: Fact, thing: Filler) -> float:
        """From 0 to 1: is the thing in the state that the action needs?"""
        history = [
            f for f in (*self._past, *self._facts.relations) if any(o.entity == thing.entity for o in f.fillers())
        ]
        changes = [fact for fact in history if fact.kind == "action" and not fact.senses.isdisjoint(_UNDOES)]
        last = max(changes, key=lambda fact: fact.start).senses if changes else frozenset()
        holding = any(fact.senses & {"hold", "carry"} and fact.end >= self._facts.end - 1 for fact in history)
        in_hand = "take" in last or (holding and "put" not in last)
        if not candidate.senses.isdisjoint(last) or ("take" in candidate.senses and in_hand):
            return weights.READY_WHEN_DONE
        if candidate.senses & _NEEDS_IN_HAND and not candidate.roles[0].preposition:
            return (1.0 if "put" in candidate.senses else weights.READY) if in_hand else weights.READY_WHEN_NOT_IN_HAND
        return (
            1.0 if any(_UNDOES.get(sense) in last - {"put", "close"} for sense in candidate.senses) else weights.READY
        )


@cache
def _as_fact(label: str, verb: str) -> Fact:
    return action_fact(Action(label, verb, 0.0, 1.0), {})


@cache
def _actions_on(name: str) -> list[str]:
    vocabulary = builtin_vocabulary()
    named = [
        a for a in vocabulary.actions if any(noun(n) == noun(name) for s in read_label(a).slots[:1] for n in s.names)
    ]
    portable = "holding" in vocabulary.predicates_for(name) or not (
        named or is_animate(name) or kinds(name) - {noun(name)}
    )
    return named + [f"{verb} {with_article(name)}" for verb in ("taking", "holding", "putting down") if portable]
