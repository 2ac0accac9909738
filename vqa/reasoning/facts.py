"""A graph as timed facts: its actions, and each unbroken run of a relation, a presence or a place."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from vqa.graph import Action, Entity, EventGraph, Scene, Source
from vqa.graph.timeline import Span, merged, runs, scene_spans
from vqa.graph.visitors import Visitor, visitors
from vqa.language.labels import ANY_ROLE, Reading, alternatives, read_label
from vqa.language.lexicon import CONVERSES, NOUNS, OPPOSITES, is_animate, kinds, noun
from vqa.reasoning.answer import Evidence, Sighting

# Chosen on STAR from labels.
_RESULTS = {"open": "open", "close": "closed", "turn on": "on", "turn off": "off"}
_NO_CLAIM = {"unsure", "other relationship"}
_VAGUE_RELATION = 0.6


@dataclass(frozen=True, slots=True)
class Filler:
    """Something that takes part in a fact: an entity, or a noun that only a label gives."""

    names: tuple[str, ...]
    entity: str | None = None
    score: float = field(default=1.0, compare=False)

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def key(self) -> str:
        """The same for two mentions of one thing."""
        return self.entity or self.name


@dataclass(frozen=True, slots=True)
class Role:
    preposition: str  # "" for the direct object
    filler: Filler | None  # None for "something"


@dataclass(frozen=True, eq=False, slots=True)
class Fact:
    kind: Literal["action", "relation", "presence", "place", "state", "grounded"]
    label: str
    start: float
    end: float
    score: float
    senses: frozenset[str] = frozenset({"be"})
    particle: str = ""
    agent: Filler | None = None
    roles: tuple[Role, ...] = ()
    centre: float | None = None  # of a grounded phrase: the time around which all the evidence for its phrase lies

    def fillers(self) -> list[Filler]:
        return [filler for filler in (self.agent, *(role.filler for role in self.roles)) if filler]

    def text(self) -> str:
        return f"{self.agent.name} {self.label}" if self.agent and self.kind in ("action", "grounded") else self.label


class Facts:
    """`graph` is already cut to the question's window, which opens at `start`."""

    def __init__(self, graph: EventGraph, start: float = 0.0, *, is_excerpt: bool = False) -> None:
        self.graph = graph
        self.is_excerpt = is_excerpt
        self.start, self.end = start, graph.video.duration
        self.spans = scene_spans(graph, start)
        self.things = {e.id: Filler(_names(e, graph.video.source), e.id, e.score) for e in graph.entities}
        self.actions = [action_fact(action, self.things) for action in graph.actions]

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """(scenes,)"""
        return np.array([scene.t for scene in self.graph.scenes])

    @cached_property
    def visitors(self) -> list[Visitor]:
        return visitors(self.graph, self.start)

    @cached_property
    def follows_motion(self) -> bool:
        """Whether people were tracked between scenes. A graph from labels, or from an earlier release, wasn't."""
        record = json.loads(self.graph.video.settings or "{}") if self.graph.video.source == "pixels" else {}
        return "quick_detector" in record.get("objects", {})

    def scene_at(self, t: float) -> Scene | None:
        """The one sampled at just that time."""
        row = int(np.searchsorted(self.times, t))
        return next((scene for scene in self.graph.scenes[row : row + 1] if scene.t == t), None)

    @cached_property
    def relations(self) -> list[Fact]:
        seen: dict[tuple[str, str, str], dict[int, float]] = defaultdict(dict)
        for index, scene in enumerate(self.graph.scenes):
            for link in scene.relations:
                seen[link.subject, link.predicate, link.target][index] = link.score
        return [
            fact
            for (subject, predicate, target), span, score in self._runs(seen)
            for fact in _relation_facts(self.things[subject], predicate, self.things[target], span, score)
        ]

    @cached_property
    def presences(self) -> list[Fact]:
        seen: dict[str, dict[int, float]] = defaultdict(dict)
        for index, scene in enumerate(self.graph.scenes):
            for item in scene.objects:
                seen[item.entity][index] = item.score
        stretches: dict[str, list[Span]] = defaultdict(list)
        for entity_id, span, _ in self._runs(seen):
            stretches[entity_id].append(span)
        for action in self.graph.actions if self.graph.video.source == "labels" else ():  # labels skip frames
            for role in filter(None, (action.agent, action.target)):
                stretches[role].append((action.start, action.end))
        return [
            Fact("presence", entity.kind or entity.label, *span, entity.score, agent=self.things[entity.id])
            for entity in self.graph.entities
            for span in merged(stretches[entity.id] if entity.id in seen else [self._lifetime(entity)])
        ] + self._implied_presences()

    def _implied_presences(self) -> list[Fact]:
        """An action's label shows that its object is there, and someone to do it, even without entities for them."""
        known = {kind for thing in self.things.values() for name in thing.names for kind in kinds(name)}
        doer = [] if any(is_animate(thing.name) for thing in self.things.values()) else [Filler(("person",))]
        return [
            Fact("presence", filler.name, fact.start, fact.end, fact.score, agent=filler)
            for fact in self.actions
            for filler in fact.fillers() + doer * (fact.agent is None)
            if filler.entity is None and noun(filler.name) in NOUNS and noun(filler.name) not in known
        ]

    @cached_property
    def places(self) -> list[Fact]:
        """A place lasts until a scene shows another, however sparse the scenes are."""
        seen: dict[str, dict[int, float]] = defaultdict(dict)
        named = [(index, scene) for index, scene in enumerate(self.graph.scenes) if scene.label]
        starts = [self.start, *(self.spans[index][0] for index, _ in named[1:]), self.end]
        for order, (_, scene) in enumerate(named):
            seen[scene.label or ""][order] = scene.score
        spans = list(pairwise(starts))
        return [
            Fact("place", label, *span, score, roles=(Role("in", Filler(alternatives(label) or (label,))),))
            for label, span, score in sorted(self._runs(seen, spans), key=itemgetter(1))
        ]

    @cached_property
    def states(self) -> list[Fact]:
        """A door is open from its opening to its closing, and was closed before."""
        changes: dict[Filler, list[tuple[Fact, str]]] = defaultdict(list)
        for fact in sorted(self.actions, key=lambda fact: fact.start):
            for change in fact.senses & _RESULTS.keys():
                if fact.roles and fact.roles[0].filler:
                    changes[fact.roles[0].filler].append((fact, change))
        found = []
        for thing, history in changes.items():
            times = [self.start, *((fact.start + fact.end) / 2 for fact, _ in history), self.end]
            causes = [(history[0][0], OPPOSITES[history[0][1]]), *history]
            for (fact, change), start, end in zip(causes, times, times[1:], strict=False):
                state = _RESULTS[change]
                found.append(
                    Fact("state", f"{thing.name} {state}", start, end, fact.score, frozenset({state}), "", thing)
                )
        return found

    @cached_property
    def placings(self) -> list[Fact]:
        """A thing that comes to lie on or in another was put there by whoever had it just then."""
        found = []
        for lying in self.relations:
            if lying.senses == {"be"} and lying.roles[0].preposition in ("on", "in") and lying.start > self.start:
                had = (
                    f
                    for f in (*self.actions, *self.relations)
                    if f.start - 1 <= lying.start <= f.end + 1 and "be" not in f.senses
                )
                if by := next(
                    (f for f in had if any(r.filler and r.filler.entity == lying.fillers()[0].entity for r in f.roles)),
                    None,
                ):
                    roles = (Role("", lying.agent), *lying.roles)
                    found.append(
                        replace(lying, end=lying.start + 1, senses=frozenset({"put"}), agent=by.agent, roles=roles)
                    )
        return found

    @cached_property
    def by_verb(self) -> list[list[tuple[int, Fact]]]:
        """The actions and relations, numbered, in groups that share a verb."""
        groups = defaultdict(list)
        for number, fact in enumerate((*self.actions, *self.relations)):
            groups[fact.senses, fact.particle].append((number, fact))
        return list(groups.values())

    def places_during(self, span: Span) -> list[Fact]:
        """Those that overlap or touch it, in time order."""
        first = bisect_left(self.places, span[0], key=lambda place: place.end)
        return self.places[first : bisect_right(self.places, span[1], key=lambda place: place.start)]

    @cached_property
    def _by_agent(self) -> dict[str | None, tuple[list[Fact], NDArray[np.float64]]]:
        """Each agent's facts, with their (2, facts) starts and ends."""
        index = defaultdict(list)
        for fact in (*self.relations, *self.actions):
            if fact.agent:
                index[fact.agent.entity].append(fact)
        return {key: (own, np.array([(f.start, f.end) for f in own]).T) for key, own in index.items()}

    def done_by(self, entities: set[str | None], during: Span) -> list[Fact]:
        """The relations and actions whose subject is one of `entities`, and that overlap that time."""
        found = (self._by_agent[entity] for entity in sorted(entities & self._by_agent.keys(), key=str))
        return [
            own[n] for own, (starts, ends) in found for n in np.flatnonzero((ends > during[0]) & (starts < during[1]))
        ]

    def evidence(self, fact: Fact, start: float, end: float) -> Evidence:
        """`fact` over that stretch, with its participants' boxes in the scene nearest the middle."""
        involved = {filler.entity for filler in fact.fillers()}
        near = slice(
            bisect_right(self.spans, start, key=itemgetter(1)), bisect_right(self.spans, end, key=itemgetter(0))
        )
        sightings = [
            Sighting(scene.t, self.things[item.entity].name, item.box, item.entity)
            for scene in self.graph.scenes[near]
            for item in scene.objects
            if item.box and item.entity in involved
        ]
        t = min((item.t for item in sightings), key=lambda t: abs(t - (start + end) / 2), default=None)
        return Evidence(round(start, 2), round(end, 2), fact.text(), tuple(s for s in sightings if s.t == t))

    def _lifetime(self, entity: Entity) -> Span:
        return entity.start or self.start, self.end if entity.end is None else entity.end

    def _runs[K](
        self, seen: dict[K, dict[int, float]], spans: list[Span] | None = None
    ) -> Iterator[tuple[K, Span, float]]:
        spans = spans or self.spans
        for key, scores in seen.items():
            for first, last in runs(list(scores)):
                values = [scores[index] for index in range(first, last + 1)]
                yield key, (spans[first][0], spans[last][1]), (max(values) + sum(values) / len(values)) / 2


def _names(entity: Entity, source: Source) -> tuple[str, ...]:
    """The narrowest first. A colour from pixels isn't sure enough to be part of a name."""
    names = (*alternatives(entity.kind or ""), *(alternatives(entity.label) or (entity.label,)))
    return (*names, f"{entity.colour.lower()} {names[-1]}") if entity.colour and source == "labels" else names


def action_fact(action: Action, things: dict[str, Filler]) -> Fact:
    reading = read_label(action.label, action.verb)
    agent, target = (things[role] if role else None for role in (action.agent, action.target))
    roles = _roles(reading, target)
    return Fact(
        "action", action.label, action.start, action.end, action.score, reading.senses, reading.particle, agent, roles
    )


def _roles(reading: Reading, target: Filler | None) -> tuple[Role, ...]:
    """The label's slots, with the target entity in the one that names it or leaves room for it."""
    roles = [Role(slot.preposition, Filler(slot.names) if slot.names else None) for slot in reading.slots]
    if target is None:
        return tuple(roles)
    own = {kind for name in target.names for kind in kinds(name)}
    words = {word for name in target.names for word in name.split()}

    def names_it(role: Role) -> bool:
        names = role.filler.names if role.filler else ()
        return any(kinds(name) >= own or not own.isdisjoint(_own_name(name)) or name in words for name in names)

    places = [n for n, role in enumerate(roles) if names_it(role)] or [n for n, r in enumerate(roles) if not r.filler]
    if not places:
        return (*roles, Role(ANY_ROLE if roles else "", target))
    said = roles[places[0]].filler
    names = tuple(dict.fromkeys(target.names + (said.names if said else ())))
    roles[places[0]] = Role(roles[places[0]].preposition, Filler(names, target.entity, target.score))
    return tuple(roles)


def _own_name(name: str) -> set[str]:
    return {noun(name), noun(name.split()[-1])}


def _relation_facts(subject: Filler, predicate: str, target: Filler, span: Span, score: float) -> Iterator[Fact]:
    reading = read_label(predicate)
    label = f"{subject.name} {predicate} {target.name}"
    preposition = reading.slots[0].preposition if reading.slots else ""
    senses, spatial = reading.senses, reading.verb == "be"
    if reading.negated or predicate in _NO_CLAIM:
        # Still a sign that the labeller saw the two as having to do with each other.
        senses, score, preposition = frozenset({"interact"}), _VAGUE_RELATION * score, "with"
    elif (preposition == "by" and not spatial) or (spatial and preposition == "in" and is_animate(target.name)):
        # "covered by" reads the other way round, and so does Action Genome's "in".
        subject, target, preposition = target, subject, "in" if spatial else ""
    yield Fact("relation", label, *span, score, senses, reading.particle, subject, (Role(preposition, target),))
    if senses == {"be"} and preposition in CONVERSES:
        yield Fact("relation", label, *span, score, senses, "", target, (Role(CONVERSES[preposition], subject),))
