"""The graph's part: when to look, and at whom. A small VLM ignores times and ordinals in a question."""

from contextlib import suppress
from dataclasses import dataclass

from vqa.graph.timeline import Span, merged
from vqa.graph.visitors import SAME_VISIT
from vqa.language.form import Form, NounPhrase
from vqa.language.grammar.compose import IMPLIED
from vqa.language.lexicon import kinds, noun
from vqa.language.matching import LIKELY
from vqa.language.syntax import Relative, Thing, transform
from vqa.language.wording import in_words
from vqa.reasoning.facts import Fact
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.execute.timing import windows
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.temporal import overlap

_NEAR = 8.0  # seconds after or before an anchor in which what is asked about most likely lies
_FAINTEST_ANCHOR = 0.2


@dataclass(frozen=True)
class Scope:
    spans: list[Span]
    entity: str | None = None  # the one that an ordinal picks out
    unfound: str = ""  # an event that the question is timed by, and that the graph doesn't find


def scope_of(form: Form, run: Executor) -> Scope:
    """Raises `Unanswerable` for a time outside the video."""
    facts = run.facts
    whole = (facts.start, facts.end)
    spans, entity, unfound = [whole], None, ""
    for clock in form.clocks:
        if not (spans := _common(spans, windows(clock, facts, loosely=bool(form.verbs)))):
            raise Unanswerable(f"that time lies outside {facts.start:g} to {facts.end:g} s")
    for limit in form.relatives:
        if span := _beside(limit, run):
            spans = _common(spans, [span]) or spans
        elif limit.relation in ("before", "after"):
            unfound = in_words(limit.anchor)
    for thing in (thing for thing in form.things if thing.pick):
        if (visit := _nth_visit(thing, run)) and (common := _common(spans, [visit[0]])):
            spans, entity = common, visit[1]
    return Scope(spans, entity, unfound)


def presences_of(thing: NounPhrase, run: Executor) -> list[Fact]:
    """Where the graph has it. A word such as "visitor" may mean any person."""
    is_vague = thing.is_person and kinds(thing.name).isdisjoint({"male", "female", "child"})
    names = ("person",) if is_vague else (noun(thing.name),)
    return [fact for fact in run.facts.presences if fact.agent and run.matcher.names(names, fact.agent.names) >= LIKELY]


def _common(spans: list[Span], others: list[Span]) -> list[Span]:
    return [(max(a[0], b[0]), min(a[1], b[1])) for a in spans for b in others if overlap(a, b) >= 0]


def _beside(limit: Relative, run: Executor) -> Span | None:
    anchor = transform(limit.anchor, lambda node: None if node == IMPLIED else node)
    anchor = transform(anchor, lambda node: Thing() if isinstance(node, Thing) and node.pronoun else node)
    with suppress(Unanswerable):
        for hit in run.find(anchor)[:1]:
            if hit.score >= _FAINTEST_ANCHOR:
                middle = (hit.start + hit.end) / 2  # the graph's spans are wide, and what follows may start within them
                sides = {"after": (middle, hit.end + _NEAR), "before": (hit.start - _NEAR, middle), "while": hit.span}
                return sides.get(limit.relation)
    return None


def _nth_visit(thing: NounPhrase, run: Executor) -> tuple[Span, str | None] | None:
    """The first stay of the one who is meant."""
    seen = presences_of(thing, run)
    visits = sorted(
        (span, entity)
        for entity in {fact.fillers()[0].entity or "" for fact in seen}
        for span in merged([(f.start, f.end) for f in seen if f.fillers()[0].entity == entity], SAME_VISIT)
    )
    visits = (
        sorted({entity: (span, entity) for span, entity in reversed(visits)}.values())
        if run.facts.follows_motion
        else visits
    )
    pick = thing.pick or 1
    return visits[pick - (pick > 0)] if abs(pick) <= len(visits) else None
