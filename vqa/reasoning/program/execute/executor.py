"""Finds the moments at which a condition holds. Scores multiply, so exact and noisy graphs share one path."""

import math
from dataclasses import replace

from vqa.language.grammar.compose import ACTION, as_event, names_an_event
from vqa.language.lexicon import OPPOSITES, is_animate
from vqa.language.matching import LIKELY, NOT_QUITE, Matcher, senses_of
from vqa.language.syntax import (
    Clock,
    Condition,
    Described,
    Event,
    Gap,
    Joined,
    Not,
    Thing,
    Which,
    events,
    gap_of,
    names_of,
)
from vqa.language.wording import in_words
from vqa.reasoning.answer import Step
from vqa.reasoning.facts import Fact, Facts
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute import logic, timing
from vqa.reasoning.program.execute.events import EventFinder
from vqa.reasoning.program.execute.hits import (
    Hit,
    best_score,
    by_filler,
    most_at_once,
    occasions,
    picked,
    ranked,
    strongest,
    total_time,
)
from vqa.reasoning.program.execute.references import References
from vqa.reasoning.program.grounding.grounder import Grounder
from vqa.reasoning.program.verdict import Unanswerable, Unseen

_WORTH_MEASURING = 0.35  # the least score of an event whose time, length or place is given
_POSITIONS = {"stand", "sit", "lie", "rest", "hang", "park", "wait", "keep", "store", "hide"}


class Executor:
    """Runs one question on one video. When choices have `forced` a pick, a false premise only costs score."""

    def __init__(self, facts: Facts, matcher: Matcher, grounder: Grounder | None, *, forced: bool = False) -> None:
        self.facts = facts
        self.matcher = matcher
        self.grounder = grounder
        self.forced = forced
        # Scores from pixels are probabilities, and what a question takes for granted is likely.
        self.plausible = weights.PLAUSIBLE_IN_PIXELS if facts.graph.video.source == "pixels" else LIKELY
        self.premise = 1.0  # how sure the weakest of the question's assumptions is
        self.trace: list[tuple[Condition, list[Hit]]] = []
        self.unverified: set[str] = set()  # qualities that a match took on trust
        self.fit = References(self).fit
        self._found: dict[Condition, list[Hit]] = {}
        self._finder = EventFinder(facts, matcher, self.fit)

    def find(self, condition: Condition) -> list[Hit]:
        if condition not in self._found:
            self._found[condition] = hits = ranked(
                hit for hit in self._find(condition) if hit.score > weights.NEGLIGIBLE
            )
            self.trace.append((condition, hits))
        return self._found[condition]

    def assume(self, condition: Condition) -> list[Hit]:
        """The hits of something that the question takes for granted, scaled so that the best scores 1."""
        hits = self.find(condition)
        best = best_score(hits)
        self.premise = min(self.premise, best)
        if best < self.plausible and not self.forced:
            raise Unseen.of(condition)
        return [replace(hit, score=hit.score / best) for hit in hits if hit.score >= self.plausible]

    def require(self, condition: Condition) -> list[Hit]:
        """The best hits of what the question is about."""
        hits = self.find(condition)
        if best_score(hits) < max(self.plausible, _WORTH_MEASURING) and not (self.forced and hits):
            raise Unseen.of(condition)
        return ranked(strongest(hits))

    def truth(self, condition: Condition) -> float:
        if isinstance(condition, Not):
            return 1 - self.truth(condition.part)
        if isinstance(condition, Joined) and condition.op == "or":
            return max(map(self.truth, condition.parts))
        if isinstance(condition, Joined) and all(isinstance(part, Not | Joined) for part in condition.parts):
            return min(map(self.truth, condition.parts))
        return best_score(self.find(condition))

    def steps(self) -> list[Step]:
        def shown(hit: Hit) -> str:
            return f"{hit.fact.kind} {hit.fact.text()} {hit.start:g}-{hit.end:g} s ({hit.score:.2f})"

        return [
            Step(str(condition), [shown(hit) for hit in hits[: weights.NODES_EXPLAINED]])
            for condition, hits in self.trace
        ]

    def _find(self, condition: Condition) -> list[Hit]:
        if isinstance(condition, Described):
            if self.grounder:
                return self._stated(condition) or [Hit.of(fact) for fact in self.grounder.moments(condition.words)]
            return self.find(condition.parsed) if condition.parsed else self._finder.alike(condition.words)
        if isinstance(condition, Not):
            return self._complement(condition.part)
        if isinstance(condition, Joined):
            if condition.op == "or":
                return [hit for part in condition.parts for hit in self.find(part)]
            return self._conjunction(condition.parts)
        if not isinstance(condition, Event):
            raise Unanswerable("that names no event")
        return self._identity(condition) if condition.verb == "equal" else self._event(condition)

    def _stated(self, described: Described) -> list[Hit]:
        """The stored actions that free words mean, so that the answer agrees with the graph."""
        try:
            hits = self.find(described.parsed) if described.parsed else []
        except Unanswerable:
            return []
        return [hit for hit in hits if hit.fact.kind == "action" and hit.score >= LIKELY]

    def _event(self, event: Event) -> list[Hit]:
        for ref in event.refs():
            if isinstance(ref, Which):
                self.assume(ref.condition)
        if (
            event.verb == "do"
            and isinstance(event.target, Which)
            and names_of(gap_of(event.target.condition)) == ACTION.names
        ):
            return self.find(event.target.condition)  # "doing the thing he did first"
        hits = self._at_any_time(event)
        if event.manner == "again":
            earlier = occasions(strongest(hits))
            restores = len(earlier) == 1 and not senses_of(event).isdisjoint(OPPOSITES)  # "closed it again"
            hits = hits if restores else [hit for group in earlier[1:] for hit in group]
        if event.phase == "end":
            hits = [replace(hit, start=hit.end) for hit in hits]
        for limit in event.times:
            if isinstance(limit, Clock):
                hits = timing.by_clock(event, hits, limit, self.facts)
            elif anchors := self.assume(limit.anchor):
                hits = timing.by_anchors(event, hits, limit, anchors)
        if event.pick:
            hits = picked(hits, event.pick)
        hits = self._often_enough(event, hits)
        return hits if self._enough_take_part(event, hits) else []

    def _at_any_time(self, event: Event) -> list[Hit]:
        seen = self.grounder.look_for(event, self.fit, ranking=self.forced) if self.grounder else []
        is_open = seen is None and gap_of(event) and event.verb != "be"
        hits = self._finder.find(event, list(self.grounder.guesses(event)) if self.grounder and is_open else []) + (
            seen or []
        )
        if event.verb == "be" and not event.obliques and isinstance(event.agent, Thing) and names_an_event(event.agent):
            hits += self.find(as_event(event.agent)) if not event.quality else []  # "when is the call?"
        if event.obliques and not event.target and not senses_of(event).isdisjoint(_POSITIONS):
            # "Standing behind the counter" mostly says where; the graph needn't know the posture.
            granted = gap_of(event) or "stand" in senses_of(event)
            for hit in self.find(Event("be", agent=event.agent, obliques=event.obliques)):
                if hit.fact.kind == "relation" and hit.fact.senses == {"be"}:
                    has_posture = is_animate(hit.fact.fillers()[0].name)
                    hits.append(
                        replace(
                            hit,
                            score=hit.score
                            * (NOT_QUITE if has_posture and not granted else weights.POSITION_WITHOUT_POSTURE),
                        )
                    )
        return hits

    def _identity(self, event: Event) -> list[Hit]:
        defining, other = (
            (event.target, event.agent) if isinstance(event.target, Which) else (event.agent, event.target)
        )
        if isinstance(defining, Which):
            hits = self.find(defining.condition)
            if isinstance(other, Which) and not gap_of(other.condition):
                facts = {hit.fact for hit in strongest(self.find(other.condition))}
                return [hit for hit in hits if hit.fact in facts]
        else:
            defining, other = (other, defining) if isinstance(defining, Gap) else (defining, other)
            hits = self.assume(Event("be", agent=Gap(defining) if isinstance(defining, Thing) else defining))
        return [replace(hit, score=hit.score * self.fit(other, hit.filler)) for hit in hits if hit.filler and other]

    def _often_enough(self, event: Event, hits: list[Hit]) -> list[Hit]:
        """For "twice", "for a minute" and "the whole time"."""
        if not event.repeats and not event.lasts and event.manner != "throughout":
            return hits
        fewest, most = event.repeats or (1, len(hits))
        needed = weights.WHOLE_TIME_SHARE * (self.facts.end - self.facts.start) * (event.manner == "throughout")
        shortest, longest = event.lasts or (needed, math.inf)
        groups = by_filler([hit for hit in strongest(hits) if hit.score >= LIKELY])
        return [
            hit
            for g in groups
            if fewest <= len(occasions(g)) <= most and shortest <= total_time(g) <= longest
            for hit in g
        ]

    def _enough_take_part(self, event: Event, hits: list[Hit]) -> bool:
        """For "two people" and "every cup"."""
        for ref in event.refs():
            if isinstance(ref, Thing) and (ref.number > 1 or ref.every):
                likely = [hit for hit in hits if hit.score >= LIKELY]
                fitting = {thing.entity for thing in self.facts.things.values() if self.fit(ref, thing) >= LIKELY}
                taking_part = fitting & {filler.entity for hit in likely for filler in hit.fact.fillers()}
                count = most_at_once(likely) if event.manner == "together" else len(taking_part)
                if count < max(ref.number, len(fitting) * ref.every):
                    return False
        return True

    def _conjunction(self, parts: tuple[Condition, ...]) -> list[Hit]:
        first, *rest = sorted(parts, key=lambda part: isinstance(part, Not))
        joined = [event for part in parts for event in events(part)]
        one_subject = len({event.agent for event in joined}) == 1 and getattr(joined[0].agent, "pronoun", "") != "they"
        at_once = any(event.manner == "together" for event in joined)
        hits = self.find(first)
        for part in rest:
            if isinstance(part, Not):
                hits = logic.unless(hits, self.find(part.part), same_agent=one_subject, at_once=at_once)
            else:
                hits = logic.both(
                    hits,
                    self.find(part),
                    same_agent=one_subject,
                    at_once=at_once,
                    alone=weights.HALF_OF_A_CONJUNCTION * self.forced,
                )
        return hits

    def _complement(self, condition: Condition) -> list[Hit]:
        """Whatever could fill the gap and doesn't; with no gap, the times at which the condition fails."""
        hits = self.find(condition)
        if gap := gap_of(condition):
            actors = {fact.agent for fact in self.facts.actions}
            everything = [h for h in self.find(Event("be", agent=gap)) if gap.head.names or h.filler not in actors]
            return logic.unless(everything, hits, same_agent=False, at_once=False)
        spans = timing.gaps([hit.span for hit in hits if hit.score >= LIKELY], self.facts)
        return [Hit.of(Fact("state", f"without {in_words(condition)}", *span, 1.0)) for span in spans]
