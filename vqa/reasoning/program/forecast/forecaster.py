"""What will happen next, and what is possible now.

The prospects become the actions of an imagined graph, which the executor matches as it would any other.
"""

import math

from msgspec import structs

from vqa.graph import Action, EventGraph
from vqa.language.lexicon import NOUNS, noun
from vqa.language.matching import LIKELY
from vqa.language.syntax import (
    Ask,
    Choose,
    Clock,
    Condition,
    Event,
    Gap,
    Node,
    Not,
    Query,
    Ref,
    Relative,
    Thing,
    Which,
    on_refs,
    transform,
    walk,
)
from vqa.reasoning.facts import Fact, Facts
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.execute.hits import Hit
from vqa.reasoning.program.forecast.anticipation import Anticipation, Prospect
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.reasoning.program.verdict import Unanswerable, Verdict, yes_or_no

_MATCHES = 0.75
_MOST_CERTAIN = 0.8  # about what hasn't happened


def mood_of(query: Query) -> str:
    """ "future", "possible", or "" for a question about what did happen."""
    for event in (node for node in walk(query, nested=False) if isinstance(node, Event)):
        if event.mood in ("future", "possible"):
            return event.mood
        if event.mood == "next" and not event.times:
            return "future"
    return ""


class Forecast:
    """`run` knows only the past."""

    def __init__(self, run: Executor, query: Query, transitions: Transitions) -> None:
        if not isinstance(query, Choose) and not (isinstance(query, Ask) and query.what in ("gap", "truth")):
            raise Unanswerable("the graph can suggest what comes next, but not when, where or how much")
        self._query, self._trace = query, run.trace
        asked = next(node for node in walk(query, nested=False) if isinstance(node, Event))
        self._run = run
        agent = asked.agent if isinstance(asked.agent, Thing) else Thing()
        if agent.names and run.facts.things:
            run.assume(Event("be", agent=agent))
        likely = (fact for fact in run.facts.actions if fact.score >= run.plausible)
        self._past = [fact for fact in likely if not fact.agent or run.fit(agent, fact.agent) >= LIKELY]
        anchors = [limit.anchor for limit in asked.times if isinstance(limit, Relative) and limit.relation == "after"]
        supposed = {hit.fact.label for anchor in anchors for hit in run.find(anchor) if hit.score >= _MATCHES}
        if anchors and not supposed:
            library = self._imagine(transitions.actions(run.facts.graph.video.name))
            supposed = {hit.fact.label for anchor in anchors for hit in self._matches(library, anchor)}
            if not supposed and not run.forced:
                raise Unanswerable("neither this video nor the library shows what the question supposes")
        self._prospects = Anticipation(
            run.facts, self._past, supposed, transitions, only_new=mood_of(query) == "possible"
        ).prospects()
        self._imagined = self._imagine({label: prospect.verb for label, prospect in self._prospects.items()})

    def answer(self) -> Verdict:
        query, possible = self._query, mood_of(self._query) == "possible"
        if isinstance(query, Choose):
            best = [self._ranked(option.value)[:1] for option in query.options]
            odds = [found[0][1].odds if found else -weights.UNMATCHED_ODDS for found in best]
            index = odds.index(max(odds))
            if not best[index]:
                raise Unanswerable("nothing in the video or the library points to any of those")
            return Verdict(query.options[index].words, _share(odds[index], odds), self._grounds(best[index][0][1]))
        negated = isinstance(query.condition, Not)
        found = self._ranked(query.condition.part if isinstance(query.condition, Not) else query.condition)
        if possible:
            found.sort(key=lambda pair: pair[1].readiness < LIKELY)
        elif not any(prospect.is_expected for prospect in self._prospects.values()):
            raise Unanswerable("nothing in the video or the library points to what comes next")
        if query.what == "truth":
            chance = self._chance(found, query, possible=possible)
            return yes_or_no(1 - chance if negated else chance, self._grounds(found[0][1]) if found else [])
        found = [
            pair
            for pair in found
            if (pair[1].readiness >= LIKELY if possible else pair[1].is_expected or pair[1].thing)
        ]
        if not found or negated or not (filler := found[0][0].filler):
            raise Unanswerable("nothing in the video or the library points to that")
        prospect = found[0][1]
        certainty = (
            _MOST_CERTAIN * prospect.readiness if possible else _share(prospect.odds, [p.odds for _, p in found])
        )
        return Verdict(filler.name, certainty, self._grounds(prospect))

    def _chance(self, found: list[tuple[Hit, Prospect]], query: Ask, *, possible: bool) -> float:
        if not found:
            event = next(node for node in walk(query) if isinstance(node, Event))
            things = [
                r
                for r in event.refs()
                if r is not event.agent and any(noun(n) in NOUNS for n in getattr(r, "names", ()))
            ]
            if all(self._run.truth(Event("be", agent=thing)) >= LIKELY for thing in things):
                raise Unanswerable("neither the vocabulary nor the library has that action")
            return 1 - _MOST_CERTAIN
        if possible:
            return _MOST_CERTAIN if found[0][1].readiness >= LIKELY else 1 - _MOST_CERTAIN
        behind = max(prospect.odds for prospect in self._prospects.values()) - found[0][1].odds
        return (
            max(1 - _MOST_CERTAIN, weights.BEST_PROSPECT_CHANCE - weights.CHANCE_PER_ODDS * behind)
            if found[0][1].is_expected
            else weights.UNEXPECTED_CHANCE
        )

    def _imagine(self, actions: dict[str, str]) -> Executor:
        video = structs.replace(self._run.facts.graph.video, source="labels")
        graph = EventGraph(video=video, actions=[Action(label, verb, 0.0, 1.0) for label, verb in actions.items()])
        return Executor(Facts(graph), self._run.matcher, None, forced=True)

    def _matches(self, imagined: Executor, condition: Condition) -> list[Hit]:
        hits = imagined.find(transform(condition, self._timeless, nested=False))
        return [hit for hit in hits if hit.score >= max(_MATCHES, hits[0].score - weights.PROSPECT_MARGIN)]

    def _ranked(self, condition: Condition) -> list[tuple[Hit, Prospect]]:
        found = [(hit, self._prospects[hit.fact.label]) for hit in self._matches(self._imagined, condition)]
        found.sort(key=lambda pair: -pair[1].odds)
        self._trace.append((condition, [hit for hit, _ in found]))
        return found

    def _timeless(self, node: Node) -> Node:
        """An event as an imagined graph can match it: no agent, no time, and references already resolved."""
        if not isinstance(node, Event):
            return node
        if isinstance(node.agent, Gap):
            raise Unanswerable("the graph can suggest what comes next, but not who will do it")

        def resolved(ref: Ref | None) -> Ref | None:
            if not isinstance(ref, Which):
                return ref
            return next((Thing(hit.filler.names) for hit in self._run.assume(ref.condition) if hit.filler), Thing())

        return on_refs(structs.replace(node, agent=None, times=(), mood="", pick=None), resolved)

    def _grounds(self, prospect: Prospect) -> list[Hit]:
        """The latest facts about the thing that it acts on, or else the latest actions."""
        entity = prospect.thing.entity if prospect.thing else ""
        about = (*self._past, *self._run.facts.relations)
        facts: list[Fact] = [fact for fact in about if any(f.entity == entity for f in fact.fillers())] or self._past
        return [Hit.of(f) for f in sorted(facts, key=lambda f: (-f.end, -f.start))[:2]]


def now_of(query: Query, facts: Facts) -> float:
    """For "what can he do at 0:05?", the video ends there."""
    asked = next(node for node in walk(query, nested=False) if isinstance(node, Event))
    named = (limit.start for limit in asked.times if isinstance(limit, Clock) and limit.scale == "seconds")
    return next((t for t in named if facts.start < t < facts.end), math.inf)


def _share(odds: float, among: list[float]) -> float:
    return min(_MOST_CERTAIN, 1 / sum(math.exp(other - odds) for other in among))
