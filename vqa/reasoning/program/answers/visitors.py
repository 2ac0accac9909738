"""Answers from the visitor log: who came and when, how many, and which way they went."""

import re
from collections.abc import Callable
from functools import cache

from vqa.files import load_table
from vqa.graph.timeline import Span, clock
from vqa.graph.visitors import Visit, Visitor
from vqa.language.form import Form
from vqa.language.grammar.numbers import ORDINALS
from vqa.language.lexicon import kinds, noun
from vqa.reasoning.facts import Fact, Facts
from vqa.reasoning.program.execute.hits import Hit
from vqa.reasoning.program.execute.timing import windows
from vqa.reasoning.program.grounding.grounder import Grounder
from vqa.reasoning.program.verdict import Unanswerable, Verdict, stated
from vqa.reasoning.temporal import overlap

# Chosen on half of the Charades and web videos, and a fixed-camera clip.
_TRUST = 0.9  # that a sure person is neither two nor half of one
_EACH_MORE = 0.97  # the same for each further one in a count, and for each of them who is in view at once
_MOST_LISTED = 50
_EDGE = 2.0  # seconds
_MEANS = {
    "he": "male",
    "she": "female",
    "one": "person",
    "visitor": "person",
    "guest": "person",
    "pedestrian": "person",
}


def from_the_log(form: Form, facts: Facts, grounder: Grounder | None) -> Verdict | None:
    """None for another kind of question, and for one about people that the graph has no such record of."""
    text = " ".join(form.words)
    name, match = next(((n, match) for n, asks in _questions() if (match := asks.fullmatch(text))), ("", None))
    if not match or (form.clocks and name != "count"):
        return None
    said = match.groupdict()
    word = noun(said.get("kind") or said.get("pronoun") or "person")
    kind = _MEANS.get(word, word)
    people = [one for one in facts.visitors if kind in kinds(one.entity.kind or "person")]
    is_unclear = kind != "person" and any(one.entity.kind in (None, "child") for one in facts.visitors)
    if said.get("look"):
        fitting = grounder.dressed(said["look"], [one.entity.id for one in people]) if grounder else []
        people = [one for one in people if one.entity.id in fitting]
    if not people or (is_unclear and (name == "count" or said.get("pick"))):
        return None
    if ordinal := (said.get("pick") or "").strip():
        if not (pick := ORDINALS.get(ordinal)):
            return None
        if abs(pick) > len(people):
            raise Unanswerable(f"I found only {len(people)}")
        if pick == -1 and name in ("departure", "went_to"):
            people = sorted(people, key=lambda one: one.visits[-1].end)
        people = [people[pick - (pick > 0)]]
    log = _Log(facts, people)
    return log.count(form) if name == "count" else getattr(log, name)()


@cache
def _questions() -> list[tuple[str, re.Pattern[str]]]:
    table = load_table("reasoning/program/answers/visitors")

    def spelled(pattern: str) -> str:
        return re.sub(r"\{([a-z]+)\}", lambda word: f"(?:{spelled(table['words'][word[1]])})", pattern)

    return [(name, re.compile(spelled(pattern))) for name, own in table["questions"].items() for pattern in own]


class _Log:
    """Each method answers the questions of its name in visitors.toml, about those `people`."""

    def __init__(self, facts: Facts, people: list[Visitor]) -> None:
        self._facts, self._people = facts, people
        self._stays = sorted(((one, visit) for one in people for visit in one.visits), key=lambda stay: stay[1].start)

    def log(self) -> Verdict:
        lines = [f"{self._name(one)}: {clock(visit.start)} to {clock(visit.end)}" for one, visit in self._stays]
        return self._listed(lines)

    def everyone(self) -> Verdict | None:
        return self._listed([self._name(one) for one in self._people]) if len(self._people) > 1 else None

    def count(self, form: Form) -> Verdict | None:
        spans: list[Span] = [span for limit in form.clocks for span in windows(limit, self._facts, loosely=False)]
        stays = {
            one.number: (one, v) for one, v in self._stays if all(overlap((v.start, v.end), s) >= 0 for s in spans)
        }
        at_once = max(
            (sum(v.start <= w.start < v.end for _, v in stays.values()) for _, w in stays.values()), default=0
        )
        trust = (
            _TRUST
            * _EACH_MORE ** (len(stays) + at_once - 2)
            * min((o.entity.score for o, _ in stays.values()), default=0)
        )
        return Verdict(str(len(stays)), trust, self._hits(*stays.values()), len(stays)) if stays else None

    def arrival(self) -> Verdict | None:
        _, visit = stay = self._stays[0]
        return None if visit.start <= self._facts.start else self._at(visit.start, stay)

    def departure(self) -> Verdict:
        one, visit = stay = max(self._stays, key=lambda stay: stay[1].end)
        if visit.end >= self._facts.end:
            raise Unanswerable(f"the {one.entity.kind or 'person'} is still there at the end")
        return self._at(visit.end, stay)

    def came_from(self) -> Verdict | None:
        return self._side([(stay, stay[1].came_from) for stay in self._stays])

    def went_to(self) -> Verdict | None:
        return self._side([(stay, stay[1].went_to) for stay in reversed(self._stays)])

    def first(self) -> Verdict | None:
        return self._best(lambda one: -one.visits[0].start)

    def last(self) -> Verdict | None:
        return self._best(lambda one: one.visits[0].start)

    def first_to_leave(self) -> Verdict | None:
        return self._best(lambda one: -one.visits[0].end)

    def last_to_leave(self) -> Verdict | None:
        return self._best(lambda one: one.visits[-1].end * (one.visits[-1].end < self._facts.end))

    def longest(self) -> Verdict | None:
        return self._best(lambda one: sum(visit.end - visit.start for visit in one.visits))

    def returns(self) -> Verdict:
        again = [(one, visit) for one in self._people for visit in one.visits[1:]]
        return stated(bool(again), _TRUST**2, self._hits(*again))

    def _name(self, one: Visitor) -> str:
        return f"{one.description} (person {one.number})" if len(self._facts.visitors) > 1 else one.description

    def _hits(self, *stays: tuple[Visitor, Visit]) -> list[Hit]:
        return [
            Hit.of(
                Fact(
                    "presence",
                    self._name(one),
                    v.start,
                    v.end,
                    one.entity.score,
                    agent=self._facts.things[one.entity.id],
                )
            )
            for one, v in stays
        ]

    def _listed(self, lines: list[str]) -> Verdict:
        lines = lines[:_MOST_LISTED] + [f"and {len(lines) - _MOST_LISTED} more"] * (len(lines) > _MOST_LISTED)
        return Verdict(
            "; ".join(lines), _TRUST * min(one.entity.score for one in self._people), self._hits(*self._stays)
        )

    def _at(self, t: float, stay: tuple[Visitor, Visit]) -> Verdict:
        """The evidence is that end of the stay. With several people who fit, it isn't clear who is meant."""
        [hit] = self._hits(stay)
        span = max(hit.start, t - _EDGE), min(hit.end, t + _EDGE)
        trust = _TRUST if len(self._people) == 1 else _TRUST / 2
        return Verdict(clock(t), trust * hit.score, [Hit(hit.fact, hit.score, *span), hit], float(t))

    def _side(self, sides: list[tuple[tuple[Visitor, Visit], str | None]]) -> Verdict | None:
        if not (known := [(stay, side) for stay, side in sides if side]):
            return None
        agreeing = [stay for stay, side in known if side == known[0][1]]
        return Verdict(known[0][1], _TRUST * len(agreeing) / len(known), self._hits(*agreeing))

    def _best(self, measure: Callable[[Visitor], float]) -> Verdict | None:
        best, *others = sorted(self._people, key=measure, reverse=True)
        if not others or measure(best) == measure(others[0]):
            return None
        return Verdict(self._name(best), _TRUST * best.entity.score, self._hits(*((best, v) for v in best.visits)))
