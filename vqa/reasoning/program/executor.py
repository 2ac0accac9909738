"""Finds the moments at which a condition holds. Scores multiply, so exact and noisy graphs share one path."""

from dataclasses import replace
from typing import Any

from msgspec import structs

from vqa.reasoning.answer import Step
from vqa.reasoning.program import timing
from vqa.reasoning.program.events import EventFinder
from vqa.reasoning.program.facts import Fact, Facts, Filler
from vqa.reasoning.program.grammar.compose import as_event, is_eventive
from vqa.reasoning.program.hits import (
    Hit,
    best_score,
    by_filler,
    most_at_once,
    occasions,
    overlap,
    picked,
    ranked,
    strongest,
    total_time,
)  # fmt: skip
from vqa.reasoning.program.matching import LIKELY, Matcher, senses_of
from vqa.reasoning.program.nodes import (
    Clock,
    Described,
    Event,
    Gap,
    Joined,
    Not,
    Relative,
    Thing,
    Which,
    events,
    gap_of,
    on_refs,
)  # fmt: skip
from vqa.reasoning.program.rewrite import SAME_AGENT, describe
from vqa.reasoning.program.sight import Sight
from vqa.vocabulary.lexicon import NOUNS, OPPOSITES, STATES, is_animate, kinds, noun, verb_lemma

_POSITIONS = {"stand", "sit", "lie", "rest", "hang", "park", "wait", "keep", "store", "hide"}
_POSTURES = {"sit", "lie", "stand up", "kneel"}


class Unanswerable(Exception):
    """The graph can't support an answer; the message says why."""


class Executor:
    """Runs one question on one video. With `forced`, choices demand a pick, so false premises only cost score."""

    def __init__(self, facts: Facts, matcher: Matcher, sight: Sight | None, *, forced: bool = False) -> None:
        self.facts = facts
        self.matcher = matcher
        self.sight = sight
        self.forced = forced
        # Scores from pixels are probabilities, and what a question takes for granted is likely.
        self.plausible = 0.2 if facts.graph.video.source == "pixels" else LIKELY
        self.premise = 1.0  # how sure the weakest of the question's assumptions is
        self.trace: list[tuple[Any, list[Hit]]] = []
        self._found: dict[Any, list[Hit]] = {}
        self._finder = EventFinder(facts, matcher, self.fit)

    def find(self, condition: Any) -> list[Hit]:
        if condition not in self._found:
            self._found[condition] = hits = ranked(hit for hit in self._find(condition) if hit.score > 0.005)
            self.trace.append((condition, hits))
        return self._found[condition]

    def assume(self, condition: Any) -> list[Hit]:
        """The hits of something that the question takes for granted, scaled so that the best scores 1."""
        hits = self.find(condition)
        best = best_score(hits)
        self.premise = min(self.premise, best)
        if best < self.plausible:
            if not self.forced:
                raise Unanswerable(f"the video doesn't show {in_words(condition)}")
            return []
        return [replace(hit, score=hit.score / best) for hit in hits if hit.score >= self.plausible]

    def require(self, condition: Any) -> list[Hit]:
        """The best hits of what the question is about."""
        hits = self.find(condition)
        if best_score(hits) < self.plausible and not (self.forced and hits):
            raise Unanswerable(f"the video doesn't show {in_words(condition)}")
        return ranked(strongest(hits))

    def truth(self, condition: Any) -> float:
        if isinstance(condition, Not):
            return 1 - self.truth(condition.part)
        if isinstance(condition, Joined) and condition.op == "or":
            return max(map(self.truth, condition.parts))
        if isinstance(condition, Joined) and all(isinstance(part, Not | Joined) for part in condition.parts):
            return min(map(self.truth, condition.parts))
        return best_score(self.find(condition))

    def fit(self, ref: Any, filler: Filler) -> float:
        """How well `filler` answers to a reference."""
        if isinstance(ref, Gap):
            excluded = self.fit(ref.besides, filler) if ref.besides else 0.0
            return self._thing_fit(ref.head, filler) * (excluded < LIKELY)
        if isinstance(ref, Which):
            hits = self.assume(ref.condition)
            gap = gap_of(ref.condition)
            if not hits and gap:
                return 0.6 * self._thing_fit(gap.head, filler)
            return best_score(hit for hit in hits if hit.filler and self._is_same(hit.filler, filler))
        if isinstance(ref, Joined):
            return max(self.fit(part, filler) for part in ref.parts)
        if isinstance(ref, Not):
            return 1 - self.fit(ref.part, filler)
        if ref.pick:  # "the second person", by order of appearance
            return self.fit(Which(Event("be", agent=Gap(structs.replace(ref, pick=None)), pick=ref.pick)), filler)
        return self._thing_fit(ref, filler)

    def _is_same(self, one: Filler, other: Filler) -> bool:
        if one.entity and other.entity:
            return one.entity == other.entity
        return self.matcher.names(one.names, other.names) > 0.9

    def _thing_fit(self, thing: Thing, filler: Filler) -> float:
        fit = self.matcher.names(thing.names, filler.names)
        if LIKELY <= fit < 0.9 and any(self.matcher.names(thing.names, o.names) >= 0.9 for o in self.facts.things.values()):
            fit = 0.45  # a near word counts only when nothing goes by the word itself
        if thing.modifiers:
            whole = tuple(" ".join((*thing.modifiers, name)) for name in thing.names)
            if any(noun(name) == noun(label) for name in whole for label in filler.names):
                return 1.0
            fit *= self._finder.modifier_fit(thing.modifiers, filler)
        if fit < LIKELY and (thing.definite or self.sight) and self._stands_for(thing, filler):
            return 0.85 if thing.definite else 0.45
        if fit < LIKELY and thing.definite and (verb := _what_they_do(thing)) and not self._anyone_fits(thing.names):
            return max(fit, 0.85 * best_score(hit for hit in self.find(Event(verb)) if hit.fact.agent == filler))
        if fit < LIKELY and self.sight and thing.names:
            return max(fit, self.sight.resembles(filler, thing.names[0]))
        return fit

    def _stands_for(self, thing: Thing, filler: Filler) -> bool:
        """ "The man" may be labelled "person", and "he" may be a dog, when no label fits better."""
        broader = any(noun(label) in kinds(name) for name in thing.names for label in filler.names)
        if thing.pronoun or broader:
            found = kinds(filler.name)
            neutral = not found.isdisjoint({"person", "animal", "hand"}) and found.isdisjoint({"male", "female"})
            if thing.pronoun and "person" in found:
                return neutral and not self._anyone_fits(thing.names)
            return not self._anyone_fits(("person",) if thing.pronoun else thing.names) and (broader or neutral)
        both_adults = {noun(name) for name in thing.names} & {"man", "woman", "adult"}
        return bool(both_adults) and "worker" in kinds(filler.name) and not self._anyone_fits(thing.names)

    def _anyone_fits(self, names: tuple[str, ...]) -> bool:
        return any(self.matcher.names(names, other.names) >= LIKELY for other in self.facts.things.values())

    def _find(self, condition: Any) -> list[Hit]:
        if isinstance(condition, Described):
            if self.sight:
                return [Hit(fact, fact.score, fact.start, fact.end) for fact in self.sight.moments(condition.words)]
            return self.find(condition.parsed) if condition.parsed else self._finder.alike(condition.words)
        if isinstance(condition, Not):
            return self._complement(condition.part)
        if isinstance(condition, Joined):
            if condition.op == "or":
                return [hit for part in condition.parts for hit in self.find(part)]
            return self._conjunction(condition.parts)
        return self._event(condition)

    def _event(self, event: Event) -> list[Hit]:
        if event.verb == "equal":
            return self._identity(event)
        for ref in event.refs():
            if isinstance(ref, Which):
                self.assume(ref.condition)
        if event.verb == "do" and isinstance(event.target, Which) and (gap := gap_of(event.target.condition)):
            if gap.head.names == ("action",):
                return self.find(event.target.condition)
        hits = self._seen(event, self.sight) if self.sight else self._finder.find(event)
        if event.verb == "be" and not event.obliques and not event.quality and is_eventive(event.agent):
            hits = hits + self.find(as_event(event.agent))  # type: ignore[arg-type]
        if event.obliques and not event.target and not senses_of(event).isdisjoint(_POSITIONS):
            # "Standing behind the counter" mostly says where; the graph needn't know the posture.
            placed = [h for h in self.find(Event("be", agent=event.agent, obliques=event.obliques)) if h.fact.senses == {"be"}]
            granted = gap_of(event) or "stand" in senses_of(event)
            hits = hits + [
                replace(h, score=h.score * (0.7 if granted or not is_animate(h.fact.label.split()[0]) else 0.45))
                for h in placed
                if h.fact.kind == "relation"
            ]
        if event.manner == "again":
            earlier = occasions(strongest(hits))
            restores = len(earlier) == 1 and not senses_of(event).isdisjoint(OPPOSITES)  # "closed it again"
            hits = hits if restores else [hit for group in earlier[1:] for hit in group]
        if event.phase == "end":
            hits = [replace(hit, start=hit.end) for hit in hits]
        for limit in event.times:
            hits = self._limited(event, hits, limit)
        if event.pick:
            hits = picked(hits, event.pick)
        return hits if self._amounts_hold(event, hits) else []

    def _seen(self, event: Event, sight: Sight) -> list[Hit]:
        """The graph's own facts, with what the embeddings show beside them."""
        seen = sight.look_for(event, self.fit)
        guesses = sight.guesses(event) if seen is None and gap_of(event) and event.verb != "be" else ()
        return self._finder.find(event, list(guesses)) + (seen or [])

    def _identity(self, event: Event) -> list[Hit]:
        defining, other = (event.target, event.agent) if isinstance(event.target, Which) else (event.agent, event.target)
        if isinstance(defining, Which):
            hits = self.find(defining.condition)
            if isinstance(other, Which) and not gap_of(other.condition):
                facts = {hit.fact for hit in strongest(self.find(other.condition))}
                return [hit for hit in hits if hit.fact in facts]
        else:
            defining, other = (other, defining) if isinstance(defining, Gap) else (defining, other)
            hits = self.assume(Event("be", agent=Gap(defining) if isinstance(defining, Thing) else defining))
        return [replace(hit, score=hit.score * self.fit(other, hit.filler)) for hit in hits if hit.filler]

    def _limited(self, event: Event, hits: list[Hit], limit: Relative | Clock) -> list[Hit]:
        if isinstance(limit, Clock):
            video = self.facts.graph.video
            if limit.scale == "day" and video.recorded_at is None:
                raise Unanswerable("the video doesn't say when it was recorded")
            spans = timing.windows(limit, self.facts, loosely=event.verb != "be" and not event.ongoing)
            if limit.scale == "seconds" and not self.forced and overlap(spans[0], (self.facts.start, self.facts.end)) < 0:
                raise Unanswerable(f"that time lies outside {self.facts.start:g} to {self.facts.end:g} s")
            return [ranked(timing.within(hit, span) for span in spans)[0] for hit in hits]
        anchors = self.assume(limit.anchor)
        if not anchors:
            return hits
        asked = events(limit.anchor)[:1]
        same_agent = bool(asked) and asked[0].agent == SAME_AGENT
        # "After sitting down" counts from the moment of sitting, however long it lasts.
        onset = bool(asked) and _is_onset(asked[0], limit.relation)
        lasting = (event.ongoing and event.verb != "do") or not senses_of(event).isdisjoint(STATES)
        limited = []
        for hit in hits:
            tries = []
            for anchor in anchors:
                if hit.fact is anchor.fact and (limit.relation != "while" or event.verb == "do"):
                    continue
                # What someone does as they appear comes after their appearing.
                lead = 0.01 * (anchor.fact.kind == "presence" and limit.relation == "after")
                span = (anchor.start - lead, min(anchor.end, anchor.start + 0.5)) if onset else (anchor.start, anchor.end)
                timed = timing.relative(hit, limit.relation, span, lasting=lasting, immediately=limit.immediately)
                score = timed.score * anchor.score * (0.3 if same_agent and hit.fact.agent != anchor.fact.agent else 1)
                tries.append(replace(timed, score=score, support=(*hit.support, anchor.fact)))
            limited += ranked(tries)[:1]
        return limited

    def _amounts_hold(self, event: Event, hits: list[Hit]) -> bool:
        """ "Twice", "the whole time", "two people", "every cup"."""
        likely = [hit for hit in strongest(hits) if hit.score >= LIKELY]
        gapped = gap_of(event) is not None
        groups = by_filler(likely) if gapped else [likely]
        if event.repeats or event.manner == "throughout":
            fewest, most = event.repeats or (1, len(hits))
            needed = 0.9 * (self.facts.end - self.facts.start) * (event.manner == "throughout")
            groups = [g for g in groups if fewest <= len(occasions(g)) <= most and total_time(g) >= needed]
            hits[:] = [hit for group in groups for hit in group]
        for ref in event.refs():
            if isinstance(ref, Thing) and (ref.number > 1 or ref.every):
                taking_part = {f.entity for hit in likely for f in hit.fact.fillers() if self.fit(ref, f) >= LIKELY}
                everyone = sum(self.fit(ref, thing) >= LIKELY for thing in self.facts.things.values())
                count = most_at_once(likely) if event.manner == "together" else len(taking_part)
                if count < max(ref.number, everyone * ref.every):
                    return False
        return True

    def _conjunction(self, parts: tuple[Any, ...]) -> list[Hit]:
        """Every part holds, for the same gap, and for the same agent where the subject is shared."""
        first, *rest = sorted(parts, key=lambda part: isinstance(part, Not))
        subjects = {event.agent for part in parts for event in events(part)}
        shared = len(subjects) == 1 and not getattr(next(iter(subjects)), "pronoun", "") == "they"
        together = any(event.manner == "together" for part in parts for event in events(part))
        hits = self.find(first)
        for part in rest:
            others = self.find(part.part if isinstance(part, Not) else part)
            joined = []
            for hit in hits:
                partners = [o for o in others if _agree(hit, o, same_agent=shared, at_once=together)]
                if isinstance(part, Not):
                    joined.append(replace(hit, score=min(hit.score, 1 - best_score(partners))))
                elif partners:
                    joined.append(_both(hit, max(partners, key=lambda o: (o.score, _shared_time(hit, o)))))
                elif self.forced:
                    joined.append(replace(hit, score=0.3 * hit.score))
            hits = joined
        return hits

    def _complement(self, condition: Any) -> list[Hit]:
        """Whatever could fill the gap and doesn't; with no gap, the times at which the condition fails."""
        hits = self.find(condition)
        if gap := gap_of(condition):
            actors = {fact.agent for fact in self.facts.actions}
            everything = self.find(Event("be", agent=gap))
            return [
                replace(thing, score=thing.score * (1 - best_score(h for h in hits if h.filler == thing.filler)))
                for thing in everything
                if gap.head.names or thing.filler not in actors
            ]
        spans = timing.gaps([(hit.start, hit.end) for hit in hits if hit.score >= LIKELY], self.facts)
        return [Hit(Fact("state", f"not {in_words(condition)}", *span, 1.0), 1.0, *span) for span in spans]

    def steps(self) -> list[Step]:
        def shown(hit: Hit) -> str:
            return f"{hit.fact.kind} {hit.fact.text()} {hit.start:g}-{hit.end:g} s ({hit.score:.2f})"

        return [Step(str(condition), [shown(hit) for hit in hits[:8]]) for condition, hits in self.trace]


def _what_they_do(thing: Thing) -> str | None:
    """ "The swimmer" is whoever swims."""
    name = noun(thing.names[0]) if thing.names else ""
    is_doer = name.endswith("er") and ("person" in kinds(name) or name not in NOUNS)
    return verb_lemma(f"{name[:-2]}ing") if is_doer else None


def _is_onset(event: Event, relation: str) -> bool:
    senses = senses_of(event)
    takes_posture = relation != "while" and bool(event.particle) and not senses.isdisjoint(_POSTURES)
    return event.phase == "start" or takes_posture or "appear" in senses or ("enter" in senses and not event.ongoing)


def _shared_time(one: Hit, other: Hit) -> float:
    return overlap((one.start, one.end), (other.start, other.end))


def _agree(one: Hit, other: Hit, *, same_agent: bool, at_once: bool) -> bool:
    agents_differ = same_agent and one.fact.agent and other.fact.agent and one.fact.agent != other.fact.agent
    fillers = [hit.filler and (hit.filler.entity or hit.filler.name) for hit in (one, other)]
    return (fillers[0] == fillers[1] or None in fillers) and not agents_differ and (not at_once or _shared_time(one, other) > 0)


def _both(hit: Hit, other: Hit) -> Hit:
    both = replace(hit, score=min(hit.score, other.score), support=(*hit.support, other.fact))
    if _shared_time(hit, other) <= 0:
        return replace(both, start=min(hit.start, other.start), end=max(hit.end, other.end))
    return replace(both, start=max(hit.start, other.start), end=min(hit.end, other.end))


def in_words(condition: Any) -> str:
    def unnamed(ref: Any) -> Any:
        return Thing(text=ref.head.text or " ".join(ref.head.names[:1])) if isinstance(ref, Gap) else ref

    if not (parts := events(condition)):
        return "that"
    return describe(on_refs(parts[0], unnamed), with_agent=parts[0].verb == "be" or getattr(parts[0].agent, "text", "") != "")
