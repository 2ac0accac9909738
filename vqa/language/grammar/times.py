"""Phrases that place an event in time: by the clock, or against another event."""

from collections.abc import Iterator

from msgspec.structs import replace

from vqa.language.grammar import clauses, nouns, price
from vqa.language.grammar.chart import Parse, Sentence, rule
from vqa.language.grammar.compose import IMPLIED, OWNERS, as_event, is_closed, with_subject
from vqa.language.grammar.numbers import ORDINALS, clock
from vqa.language.syntax import (
    Clock,
    Condition,
    Limit,
    Ref,
    Relative,
    Thing,
    amend,
    events,
)
from vqa.language.time_words import RELATIONS

_AT_ONCE = "right|just|immediately|directly|straight"


@rule
def time_phrase(s: Sentence, i: int) -> Iterator[Parse[tuple[Limit, ...]]]:
    """One or more limits in time, as a tuple."""
    for j, cost, limits in _single(s, i):
        yield j, cost, limits
        for k in s.match(j, "but|and|, but"):
            yield from ((end, cost + more, limits + rest) for end, more, rest in time_phrase(s, k))


def _single(s: Sentence, i: int) -> Iterator[Parse[tuple[Limit, ...]]]:
    start = s.skip(i, f"{_AT_ONCE}|shortly|soon|sometime|some time")
    yield from ((end, -price.CLOCK_TIME, (limit,)) for end, limit in clock(s, start))
    for relation, phrases in RELATIONS.items():
        for j in s.match(start, phrases):
            for k in s.match(j, "the video|the clip"):
                for words, share in (("starts|begins|started|began|opens", 0.0), ("ends|ended|finishes", 1.0)):
                    if relation == "while":
                        yield from ((end, -1.0, (Clock(share, share, "share"),)) for end in s.match(k, words))
            for end, cost, event in anchor(s, j):
                yield end, cost, (Relative(relation, event, bool(s.match(i, _AT_ONCE))),)
    for end, cost, said in clauses.predicate(s, i + 1, "perfect") if s.at(i) == "having" else ():
        if done := with_subject(said, IMPLIED):
            yield end, cost, (Relative("after", done),)
    for j in s.match(start, "between|in between"):
        yield from ((end, cost, (Relative("after", a), Relative("before", b))) for end, cost, (a, b) in pair(s, j))
    yield from ((end, cost, (Relative("while", event),)) for end, cost, event in nth_time(s, i))


def nth_time(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    """As in "the second time he drank"."""
    j = s.skip(i, "the")
    if s.at(j) in ORDINALS and s.at(j + 1) in ("time", "moment"):
        for end, cost, event in clauses.clause(s, s.skip(j + 2, "that|when")):
            yield end, cost, amend(event, pick=ORDINALS[s.at(j)])


def pair(s: Sentence, i: int) -> Iterator[Parse[tuple[Condition, Condition]]]:
    j = s.skip(i, "the|his|her|their")
    owner = OWNERS.get(s.at(i))
    for k in s.match(j, "two|first and second"):  # "her two drinks"
        for end, cost, thing in nouns.nominal(s, k):
            if thing.names:
                yield end, cost, (as_event(replace(thing, pick=1), owner), as_event(replace(thing, pick=2), owner))
    for k in s.match(j, "two times|first and second time"):
        yield from ((end, cost, (amend(e, pick=1), amend(e, pick=2))) for end, cost, e in clauses.clause(s, k))
    for j, cost, first in anchor(s, i):
        for k in s.match(j, "and"):
            yield from ((end, cost + more, (first, second)) for end, more, second in anchor(s, k))


@rule
def anchor(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    """The event that another is timed against. A further time more likely belongs to the main verb."""
    for end, cost, event in [*clauses.clause(s, s.skip(i, "when|the time|the moment")), *deed(s, i)]:
        yield end, cost + price.NESTED_TIME * any(part.times for part in events(event)), event
    for end, cost, predicate in clauses.predicate(s, i, "be"):  # "while on the phone"
        if (state := with_subject(predicate, IMPLIED)) and is_closed(state) and events(state)[0].verb != "equal":
            yield end, cost + price.VERBLESS_ANCHOR, state


@rule
def deed(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    """An event put as a noun: "opening the door", "the man waving", "the phone call"."""
    subjects: list[Parse[Ref | None]] = [
        (i, 0.0, IMPLIED),
        *((j, price.DEED_WITH_SUBJECT, None) for j in s.match(i, "the|his|her|their")),
    ]
    subjects += [(s.skip(j, "'s"), cost + price.DEED_WITH_SUBJECT, ref) for j, cost, ref in nouns.described(s, i)]
    for j, cost, subject in subjects:
        for end, more, predicate in clauses.predicate(s, j, "ing"):
            if (event := with_subject(predicate, subject)) and is_closed(event):
                yield end, cost + more, event
    for j, cost, owner in nouns.owner(s, i):  # "the boy's third throw"
        pick = ORDINALS.get(s.at(j))
        for end, more, thing in nouns.nominal(s, j + bool(pick)):
            if thing.names:
                yield end, cost + more + price.OWNED_NOUN_AS_DEED, as_event(replace(thing, pick=pick), owner)
    for end, cost, ref in nouns.described(s, i):
        if isinstance(ref, Thing) and ref.names and not ref.pronoun:
            yield end, cost + price.NOUN_AS_DEED, as_event(ref)
