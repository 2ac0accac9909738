"""What will happen next, and what is possible now.

The candidates become the actions of an imagined graph, scored by the present state and by the
library's habits. The question then runs on that graph like any other.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import Any

from msgspec import structs

from vqa.graph import Action, EventGraph
from vqa.graph.timeline import cut
from vqa.reasoning.program.answers import Verdict, answer
from vqa.reasoning.program.executor import Executor, Unanswerable
from vqa.reasoning.program.facts import Fact, Facts, Filler, action_fact
from vqa.reasoning.program.habits import Habits
from vqa.reasoning.program.hits import Hit, ranked
from vqa.reasoning.program.matching import LIKELY
from vqa.reasoning.program.nodes import (
    Ask, Choose, Clock, Event, Gap, Query, Relative, Thing, Which, events, on_refs, transform, walk,
)  # fmt: skip
from vqa.vocabulary.labels import read_label
from vqa.vocabulary.lexicon import OPPOSITES, gerund, is_animate, kinds, noun, with_article
from vqa.vocabulary.terms import builtin_vocabulary

_NEEDS_IN_HAND = {"put", "throw", "give", "drop"}
_RECENT = 6.0  # seconds after which an action's hold on what comes next has halved


def mood_of(query: Query) -> str:
    """ "future", "possible", or "" for a question about what did happen."""
    for event in (node for node in walk(query, nested=False) if isinstance(node, Event)):
        if event.mood in ("future", "possible"):
            return event.mood
        if event.mood == "next" and not event.times:
            return "future"
    return ""


def forecast(run: Executor, query: Query, habits: Habits) -> Verdict:
    asked = next(node for node in walk(query, nested=False) if isinstance(node, Event))
    moments = [limit.start for limit in asked.times if isinstance(limit, Clock) and limit.scale == "seconds"]
    if moments and run.facts.start < moments[0] < run.facts.end:
        run = Executor(Facts(cut(run.facts.graph, run.facts.start, moments[0]), run.facts.start), run.matcher, None, forced=run.forced)
    if isinstance(asked.agent, Thing) and not run.forced:
        run.assume(Event("be", agent=asked.agent))
    outlook = _Outlook(run, asked, habits, mood_of(query))
    imagined = Executor(Facts(outlook.graph()), run.matcher, None, forced=run.forced)
    verdict = answer(imagined, transform(query, lambda node: _timeless(run, node), nested=False))
    run.trace += imagined.trace
    best = verdict.hits[0].fact.label if verdict.hits else ""
    if isinstance(query, Ask) and query.what not in ("gap", "truth"):
        raise Unanswerable("the graph can suggest what comes next, but not when, where or how much")
    certainty = verdict.confidence if isinstance(query, Choose) or outlook.mood == "possible" else verdict.confidence * 0.6
    return Verdict(verdict.answer, certainty, outlook.grounds(best))


def _timeless(run: Executor, node: Any) -> Any:
    """An event as the imagined graph can match it: no agent, no time, and references already resolved."""
    if not isinstance(node, Event):
        return node

    def resolved(ref: Any) -> Any:
        hits = run.assume(ref.condition) if isinstance(ref, Which) else []
        return Thing(hits[0].filler.names) if hits and hits[0].filler else Thing() if isinstance(ref, Which) else ref

    if isinstance(node.agent, Gap):
        raise Unanswerable("the graph can suggest what comes next, but not who will do it")
    return on_refs(structs.replace(node, agent=None, times=(), mood="", pick=None), resolved)


class _Outlook:
    def __init__(self, run: Executor, asked: Event, habits: Habits, mood: str) -> None:
        self.mood = mood
        self._run, self._habits = run, habits
        self._video = run.facts.graph.video.name
        self._now = run.facts.end
        own = [f for f in run.facts.actions if not isinstance(asked.agent, Thing) or not f.agent or run.fit(asked.agent, f.agent) >= LIKELY]
        self._past = [fact for fact in own if fact.score >= run.plausible]
        self._anchors = [limit.anchor for limit in asked.times if isinstance(limit, Relative) and limit.relation == "after"]
        self._anchor_facts = {hit.fact for anchor in self._anchors for hit in run.find(anchor) if hit.score >= LIKELY}
        self._things = [thing for thing in run.facts.things.values() if "person" not in kinds(thing.name)]
        self._about: dict[str, Filler | None] = {}

    def graph(self) -> EventGraph:
        frequencies = self._habits.frequencies(self._video)
        candidates = {**dict.fromkeys(self._affordances(), 0.0), **frequencies}
        verbs = {action.label: action.verb for action in self._run.facts.graph.actions}
        candidates |= {(f.label, verbs[f.label]): frequencies.get((f.label, verbs[f.label]), 0.0) for f in self._past}
        expected = self._expected(frequencies)
        scores = {key: self._score(_as_fact(*key), expected[key[0]] + 0.5 * usual) for key, usual in candidates.items()}
        top = max(scores.values(), default=0.0) if self.mood == "future" else 1.0
        actions = [Action(*key, 0.0, 1.0, score=score / max(top, 0.05)) for key, score in sorted(scores.items())]
        return EventGraph(video=structs.replace(self._run.facts.graph.video, source="labels"), actions=actions)

    def grounds(self, label: str) -> list[Hit]:
        """The latest facts about the thing that the answer acts on, or else the latest actions."""
        thing = self._about.get(label)
        facts = [f for f in (*self._past, *self._run.facts.relations) if thing and thing in f.fillers()] or self._past
        return [Hit(f, f.score, f.start, f.end) for f in sorted(facts, key=lambda f: (-f.end, -f.start))[:2]]

    def _affordances(self) -> list[tuple[str, str]]:
        """What can be done with the things at hand, even in an empty library."""
        found = [(label, read_label(label).verb) for thing in self._things for label in _actions_on(thing.name)]
        for fact in self._past:
            undone = [OPPOSITES[sense] for sense in fact.senses if sense in OPPOSITES]
            if undone and fact.roles and not fact.roles[0].preposition and (thing := fact.roles[0].filler):
                verb = "put down" if undone[0] == "put" else undone[0]
                found.append((f"{gerund(verb)} {with_article(thing.name)}", verb.split()[0]))
        held = (role.filler for fact in self._run.facts.relations if "hold" in fact.senses for role in fact.roles)
        return found + [(f"putting down {with_article(thing.name)}", "put") for thing in held if thing]

    def _expected(self, frequencies: dict[tuple[str, str], float]) -> dict[str, float]:
        """What tends to follow the latest actions, or the one that the question names."""
        weights = {
            fact.label: 1 / (1 + (self._now - (fact.start + fact.end) / 2) / _RECENT) ** 2
            for fact in sorted(self._past, key=lambda fact: fact.start)
        }
        if self._anchors:
            known = EventGraph(video=self._run.facts.graph.video, actions=[Action(*key, 0.0, 1.0) for key in frequencies])
            library = Executor(Facts(known), self._run.matcher, None, forced=True)
            for anchor in self._anchors:
                hits = library.find(transform(anchor, lambda node: _timeless(self._run, node), nested=False))
                weights |= {hit.fact.label: 2.0 for hit in hits if hit.score > 0.8}
        expected: dict[str, float] = defaultdict(float)
        for label, weight in weights.items():
            for successor, chance in self._habits.following(label, self._video).items():
                expected[successor] += chance * weight / sum(weights.values())
        return expected

    def _score(self, candidate: Fact, habit: float) -> float:
        readiness = self._readiness(candidate)
        begun = max((self._under_way(fact) for fact in self._past if fact.label == candidate.label), default=0.0)
        if self.mood == "possible":
            return max(readiness * (0.7 + 0.3 * habit / (habit + 0.05)), begun * 0.95)
        return (habit + 0.05 * readiness**4) * (0.3 + 0.7 * readiness) + begun

    def _under_way(self, fact: Fact) -> float:
        """An action that has only just begun is, for the most part, still to come."""
        if fact.end < self._now or fact in self._anchor_facts:
            return 0.0
        fresh = 1.0 if fact.start > self._run.facts.start else 0.5
        return fresh * self._habits.outlasts(fact.label, 2 * (self._now - fact.start), self._video)

    def _readiness(self, candidate: Fact) -> float:
        """From 0 to 1: is its object there, and in the state that it needs?"""
        names = next((role.filler.names for role in candidate.roles if role.filler), ())
        done = any(fact.label == candidate.label for fact in self._past)
        if not names:
            return 0.6 if done else 0.75
        thing = next((t for t in self._things if not set(map(noun, names)).isdisjoint(kinds(t.name))), None)
        self._about[candidate.label] = thing
        if thing is None:
            return 0.3
        history = [f for f in (*self._past, *self._run.facts.relations) if any(o.entity == thing.entity for o in f.fillers())]
        changes = [f for f in history if f.kind == "action" and not f.senses.isdisjoint(OPPOSITES)]
        last = max(changes, key=lambda fact: fact.start).senses if changes else frozenset()
        in_hand = "take" in last or any(f.senses & {"hold", "carry"} and f.end >= self._now - 1 for f in history)
        if not candidate.senses.isdisjoint(last):
            return 0.45
        if candidate.senses & _NEEDS_IN_HAND and not candidate.roles[0].preposition:
            return (1.0 if "put" in candidate.senses else 0.8) if in_hand else 0.48
        if "take" in candidate.senses and in_hand:
            return 0.45
        return 1.0 if any(OPPOSITES.get(sense) in last for sense in candidate.senses) else 0.6 if done else 0.8


@cache
def _as_fact(label: str, verb: str) -> Fact:
    return action_fact(Action(label, verb, 0.0, 1.0), {})


@cache
def _actions_on(name: str) -> list[str]:
    vocabulary = builtin_vocabulary()
    named = [a for a in vocabulary.actions if any(noun(n) == noun(name) for s in read_label(a).slots[:1] for n in s.names)]
    portable = "holding" in vocabulary.predicates_for(name) or not (named or is_animate(name) or kinds(name) - {noun(name)})
    return named + [f"{verb} {with_article(name)}" for verb in ("taking", "holding", "putting down") if portable]
