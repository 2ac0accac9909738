"""Matches one event, leaving its times aside, against a video's facts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from vqa.language.grammar.compose import ACTION, SPOT, THE_VIDEO
from vqa.language.labels import ANY_ROLE
from vqa.language.lexicon import ACT_ON_PLACES, NARROWER_VERBS, QUALITIES, is_animate, kinds
from vqa.language.matching import LIKELY, NOT_QUITE, Matcher, preposition_fit, senses_of
from vqa.language.syntax import (
    Event,
    Gap,
    Oblique,
    Ref,
    Thing,
    gap_of,
)
from vqa.reasoning.facts import Fact, Facts, Filler, Role
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.hits import Hit
from vqa.reasoning.temporal import overlap

# How well a direct object answers for a prepositional one: "snack on an apple" against "eating an apple".
_AS_OBJECT = {"on": 0.85, "at": 0.85, "for": 0.85, "through": 0.85, "with": 0.75, "in": 0.6}
_NEARBY = 1.5  # seconds around an action in which other facts can complete it
_UNSAID = 0.15  # for a participant that the fact doesn't have
_HANDLING = {"hold", "carry", "wear", "interact"}
_CONTACT = {"touch", *NARROWER_VERBS["touch"]}
_COMINGS = {"appear": 1.0, "enter": 0.55}  # each with its score for someone who is there from the start


class EventFinder:
    def __init__(self, facts: Facts, matcher: Matcher, fit: Callable[[Ref | None, Filler], float]) -> None:
        self._facts = facts
        self._matcher = matcher
        self._fit = fit

    def find(self, event: Event, guesses: Sequence[Fact] = ()) -> list[Hit]:
        """`guesses` are further facts whose verb is known to fit."""
        candidates = [*self._candidates(event), *((fact, 1.0) for fact in guesses)]
        if isinstance(event.target, Thing) and event.target.names:  # a relation with another thing can't match
            others = {thing.entity for thing in self._facts.things.values() if not self._fit(event.target, thing)}
            candidates = [(fact, score) for fact, score in candidates if not _relates_only_to(fact, others)]
        hits = [hit for fact, score in candidates if score for hit in self._with_agent(event, fact, score)]
        target = [] if event.target is None or _asks_action(event) else [Oblique("", event.target)]
        for wanted in (*target, *event.obliques):
            hits = [
                found
                for hit in hits
                if hit.score
                for found in self._with_role(event, hit, wanted)
                if found.score > weights.NEGLIGIBLE
            ]
        return hits

    def alike(self, words: str) -> list[Hit]:
        """Actions whose label is close to some free words."""
        scored = ((fact, self._matcher.sentences.similarity(words, fact.text())) for fact in self._facts.actions)
        return [Hit.of(fact, max(0.0, similarity - weights.LABEL_SIMILARITY_FLOOR)) for fact, similarity in scored]

    def _candidates(self, event: Event) -> Iterator[tuple[Fact, float]]:
        """Facts with how well their verb fits."""
        facts, senses = self._facts, senses_of(event)
        if event.agent == THE_VIDEO:
            yield Fact("presence", "the video", facts.start, facts.end, 1.0), 1.0
        elif event.quality:
            quality = QUALITIES.get(event.quality, event.quality)
            yield from ((fact, 1.0) for fact in facts.states if quality in fact.senses)
            yield from ((fact, 1.0) for fact in facts.presences if quality in fact.label.split())
            as_verb = Event({"asleep": "sleep", "seated": "sit"}.get(quality, "be"))
            yield from self._candidates(as_verb) if as_verb.verb != "be" else ()
        elif senses == {"be"}:
            yield from ((fact, 1.0) for fact in facts.presences)
            head = event.agent.head if isinstance(event.agent, Gap) else event.agent
            if isinstance(head, Thing) and any("place" in kinds(name) for name in head.names):
                yield from ((replace(fact, agent=fact.roles[0].filler, roles=()), 1.0) for fact in facts.places)
        elif senses == {"do"}:
            yield from ((fact, 1.0) for fact in facts.actions)
            doing = (fact for fact in facts.relations if fact.senses.isdisjoint({"be", "interact", "wear"}))
            # From pixels, relations score higher than actions do, and say less.
            yield from (
                (
                    fact,
                    weights.LABELLED_RELATION_AS_DEED
                    if facts.graph.video.source == "labels"
                    else weights.SEEN_RELATION_AS_DEED,
                )
                for fact in doing
            )
        else:
            fits = ((rows, self._matcher.verb(event, rows[0][1].senses, rows[0][1].particle)) for rows in facts.by_verb)
            fitting = sorted((n, fact, fit) for rows, fit in fits if fit for n, fact in rows)
            # From pixels, the ends of a presence have every coming and going, and the actions only those by an edge.
            is_partial = facts.follows_motion and not event.obliques
            yield from (
                (fact, fit) for _, fact, fit in fitting if not (is_partial and fact.senses & {"enter", "leave"})
            )
            yield from self._comings_and_goings(event, senses)
            yield from (
                ((fact, weights.INFERRED_PLACING) for fact in facts.placings)
                if "put" in senses and event.obliques
                else ()
            )

    def _comings_and_goings(self, event: Event, senses: set[str]) -> Iterator[tuple[Fact, float]]:
        """Appearing, entering and leaving are also read from the ends of a presence."""
        facts = self._facts
        travels = bool(senses & {"go", "move", "head"}) and all(
            item.preposition in ("to", "in") for item in event.obliques
        )
        travels = travels and event.target is None and not event.particle
        if not travels and senses.isdisjoint({*_COMINGS, "leave"}):
            return
        named_place = travels or event.target is not None
        for presence in facts.presences:
            stays = [presence] if not named_place else self._stays(presence)
            for stay in (
                stays if "appear" in senses or is_animate(presence.label) or "vehicle" in kinds(presence.label) else ()
            ):
                if "leave" in senses:
                    if stay.end < facts.end:
                        yield (
                            replace(stay, label=f"{presence.label} leaving", start=max(stay.start, stay.end - 1)),
                            weights.INFERRED_COMING,
                        )
                elif stay.start > facts.start:
                    yield stay, weights.INFERRED_COMING
                else:
                    yield (
                        stay,
                        0.0
                        if named_place
                        else weights.INFERRED_COMING * _COMINGS.get(min(senses), 0.0)
                        + weights.THERE_FROM_START * ("enter" in senses),
                    )

    def _stays(self, presence: Fact) -> Iterator[Fact]:
        for place in self._facts.places:
            start, end = max(place.start, presence.start), min(place.end, presence.end)
            if start < end:
                label = f"{presence.label} in {place.label}"
                yield replace(
                    presence,
                    label=label,
                    start=start,
                    end=end,
                    roles=tuple(Role(p, place.roles[0].filler) for p in ("", "to", "in", "from")),
                )

    def _with_agent(self, event: Event, fact: Fact, verb_fit: float) -> Iterator[Hit]:
        hit = Hit.of(fact, verb_fit)
        if _asks_action(event):
            hit = replace(hit, filler=Filler((_deed_name(fact),)))
        if event.agent in (None, THE_VIDEO):
            yield hit
        elif fact.agent:
            yield self._filled(hit, event.agent, fact.agent, 1.0)
        elif not isinstance(event.agent, Gap):
            # Whoever did it, it was a person; it was this one if there is no other.
            people = [thing for thing in self._facts.things.values() if is_animate(thing.name)]
            fits = [self._fit(event.agent, person) for person in people or [Filler(("person",))]]
            yield replace(hit, score=hit.score * max(fits) * (1.0 if min(fits) >= LIKELY else NOT_QUITE))
        if isinstance(event.agent, Thing) and event.agent.names and not event.target and fact.kind == "action":
            # "Did the door open?" speaks of the action's object.
            objects = (role.filler for role in fact.roles if role.filler and not role.preposition)
            yield from (
                self._filled(hit, event.agent, thing, weights.OBJECT_AS_SUBJECT)
                for thing in objects
                if not is_animate(thing.name)
            )

    def _filled(self, hit: Hit, ref: Ref | None, filler: Filler, weight: float) -> Hit:
        score = hit.score * weight * self._fit(ref, filler)
        filling = filler if isinstance(ref, Gap) else hit.filler
        return Hit(hit.fact, score, hit.start, hit.end, filling, hit.aptness, hit.support)  # quicker than `replace`

    def _with_role(self, event: Event, hit: Hit, wanted: Oblique) -> Iterator[Hit]:
        ref, fact = wanted.ref, hit.fact
        if isinstance(ref, Thing) and not ref.names and not ref.pick and fact.kind == "action":
            yield hit  # "something" asks for nothing
            return
        answered = False
        for role in fact.roles:
            weight = _role_fit(event, fact, wanted, role)
            if role.filler and weight:
                answered = answered or (
                    preposition_fit(wanted.preposition, role.preposition, fact.senses) > weights.SAME_PREPOSITION
                    and role.preposition != ANY_ROLE
                )
                yield self._filled(hit, ref, role.filler, weight)
        if wanted.preposition:
            yield from self._in_place(hit, wanted)
            if not answered:
                yield from self._from_context(hit, wanted)
        if self._takes_on_trust(event, fact, wanted):
            yield replace(hit, score=hit.score * weights.OBJECT_ON_TRUST)
        elif not isinstance(ref, Gap) and fact.kind == "action" and not any(role.filler for role in fact.roles):
            yield replace(hit, score=hit.score * _UNSAID * 2)
        elif not isinstance(ref, Gap) and wanted.preposition and wanted.preposition != ANY_ROLE and not answered:
            yield replace(hit, score=hit.score * _UNSAID * (fact.kind == "action") * bool(event.target))

    def _takes_on_trust(self, event: Event, fact: Fact, wanted: Oblique) -> bool:
        """ "What did he pour the tea into?" needn't fail because the label doesn't say what was poured."""
        unsaid = fact.kind == "action" and not any(role.filler and not role.preposition for role in fact.roles)
        if wanted.preposition or not unsaid or not isinstance(wanted.ref, Thing) or not wanted.ref.names:
            return False
        if kinds(wanted.ref.names[0]).isdisjoint({"drink", "floor", "food"} if gap_of(event) else {"floor"}):
            return False
        return all(self._fit(wanted.ref, thing) < LIKELY for thing in self._facts.things.values())

    def _in_place(self, hit: Hit, wanted: Oblique) -> Iterator[Hit]:
        if wanted.preposition in ("in", "at", "on") and isinstance(wanted.ref, Thing) and wanted.ref.names:
            # "In the shop" holds of a video whose places go by names such as "dairy section", or by none.
            unknown = all("place" not in kinds(place.label) for place in self._facts.places)
            if wanted.ref.definite and kinds(wanted.ref.names[0]) & (
                {"place", "occasion"} if unknown else {"occasion"}
            ):
                yield replace(hit, score=weights.UNNAMED_PLACE * hit.score)
            for place in self._facts.places_during(hit.span):
                if overlap(hit.span, (place.start, place.end)) > 0 and (where := place.roles[0].filler):
                    found = self._filled(hit, wanted.ref, where, place.score)
                    yield _narrowed(found, place)

    def _from_context(self, hit: Hit, wanted: Oblique) -> Iterator[Hit]:
        """A participant that the fact lacks may be given by another at that time: the fridge he takes it from."""
        fact = hit.fact
        inside = {filler.entity for filler in fact.fillers()} - {None}
        slack = _NEARBY if fact.kind == "action" else 0.0
        if fact.kind == "presence" and wanted.preposition == "with":
            for other in self._facts.presences:
                company = other.agent and other.agent != fact.agent and is_animate(other.label)
                if other.agent and company and overlap(hit.span, (other.start, other.end)) > 0:
                    yield _narrowed(self._filled(hit, wanted.ref, other.agent, weights.IN_COMPANY * other.score), other)
        for other in self._facts.done_by(inside, (hit.start - slack, hit.end + slack)):
            for role in other.roles if other is not fact else ():
                weight = _context_fit(fact, wanted.preposition, other, role)
                if not weight or not role.filler or role.filler.entity in inside:
                    continue
                found = self._filled(hit, wanted.ref, role.filler, weight * other.score)
                if fact.kind == "presence":  # the other fact is the real evidence
                    yield replace(_narrowed(found, other), fact=other, support=hit.support)
                else:
                    yield replace(found, support=(*hit.support, other))


def _relates_only_to(fact: Fact, entities: set[str | None]) -> bool:
    return fact.kind == "relation" and all(role.filler and role.filler.entity in entities for role in fact.roles)


def _asks_action(event: Event) -> bool:
    return isinstance(event.target, Gap) and event.target.head == ACTION


def _deed_name(fact: Fact) -> str:
    return fact.label.removeprefix(f"{fact.agent.name} ") if fact.kind == "relation" and fact.agent else fact.label


def _narrowed(hit: Hit, other: Fact) -> Hit:
    start, end = max(hit.start, other.start), min(hit.end, other.end)
    return replace(hit, start=start, end=end, support=(*hit.support, other))


def _role_fit(event: Event, fact: Fact, wanted: Oblique, role: Role) -> float:
    if fit := preposition_fit(wanted.preposition, role.preposition, fact.senses):
        return fit
    senses = senses_of(event)
    if senses & {"interact", "touch", "do"} and wanted.preposition in ("", "with"):
        return 1.0
    if wanted.preposition and role.preposition:
        return (
            weights.WITH_AS_FROM
            if (wanted.preposition, role.preposition) == ("with", "from") and senses & {"eat", "drink"}
            else weights.OTHER_PREPOSITION
        )
    if wanted.preposition:  # "grasp onto the doorknob" against "grasping a doorknob"
        if event.target or (isinstance(wanted.ref, Gap) and wanted.ref.head == SPOT):
            return 0.0
        return _AS_OBJECT.get(wanted.preposition, weights.PREPOSITION_AS_OBJECT)
    if senses & ACT_ON_PLACES and role.preposition in ("on", "at", "in", "to"):
        return weights.PLACE_AS_OBJECT
    # "Put down the table" isn't "putting something on a table", but beats a choice that is absent.
    return NOT_QUITE


def _context_fit(fact: Fact, preposition: str, other: Fact, role: Role) -> float:
    """How well `other`'s role can be read as `fact`'s missing one."""
    by_agent = fact.agent is not None and other.agent is not None and other.agent.entity == fact.agent.entity
    handled = not other.senses.isdisjoint(_HANDLING - {"interact"})
    touched = not other.senses.isdisjoint(_CONTACT)
    if fact.kind == "presence":
        same = preposition_fit(preposition, role.preposition, other.senses)
        if other.kind == "action" and other.roles[0] is not role and other.roles[0].preposition == "":
            same = 0.0  # who puts a cup on the table isn't on the table
        close = {
            "with": weights.WITH_TOUCHED * touched,
            "at": weights.AT_TOUCHED * touched * (not handled),
            "in": weights.IN_WORN * ("wear" in other.senses),
        }
        nearby = (
            weights.NEXT_TO_TOUCHED * touched * (not handled)
            if preposition in ("next to", "by")
            else close.get(preposition, 0.0)
        )
        return max(same if same > weights.CLOSE_PREPOSITION or preposition == "at" else same / 2, nearby)
    if preposition in ("with", ANY_ROLE):
        during = overlap((fact.start, fact.end), (other.start, other.end)) > 0
        return (
            (weights.TOOL_IN_HAND if preposition == "with" else weights.TOPIC_IN_HAND)
            * during
            * (by_agent and handled and fact.kind == "action")
        )
    if preposition == "from":
        source = not by_agent and role.preposition in ("on", "in") and other.start < fact.start
        return (
            weights.SOURCE_WHERE_IT_LAY
            if source
            else weights.SOURCE_TOUCHED * (by_agent and not handled and not other.senses.isdisjoint({"touch", "open"}))
        )
    if not by_agent and "put" in fact.senses and other.end <= fact.end:
        return 0.0  # where it lay before isn't where it is put
    if by_agent and ((other.kind == "action" and not other.senses & {"sit", "stand", "lie"}) or "put" in fact.senses):
        return 0.0
    return (weights.POSITION_OF_AGENT if by_agent else weights.POSITION_OF_THING) * preposition_fit(
        preposition, role.preposition, other.senses
    )
