"""Questions that yes or no can answer."""

from collections.abc import Iterator

from msgspec.structs import replace

from vqa.language.grammar import clauses, nouns, price, times
from vqa.language.grammar.chart import DO, PHRASES, Parse, Sentence, priced
from vqa.language.grammar.compose import is_closed, with_subject
from vqa.language.syntax import (
    Ask,
    Compare,
    Condition,
    Event,
    Gap,
    Joined,
    Not,
    Query,
    Relative,
    Thing,
    amend,
    transform,
)

_ANY = {"ever", "any", "anyone", "anybody", "anything"}  # with these, "or" offers no choice


def question(s: Sentence, i: int) -> Iterator[Parse[Query]]:
    yield from ((end, cost, Ask("truth", condition)) for end, cost, condition in _condition(s, i))
    for j in s.match(i, "are there more|were there more|are there fewer|were there fewer"):
        for k, cost, left in nouns.nominal(s, j):
            for end, more, right in nouns.nominal(s, k + 1) if s.at(k) == "than" else ():
                one, other = (Event("be", agent=Gap(thing)) for thing in (left, right))
                yield end, cost + more, Compare(one, other, "most" if s.at(j - 1) == "more" else "least", "count")


def _condition(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    readings = [*clauses.inverted(s, i), *priced(clauses.clause(s, i), price.STATEMENT_AS_QUESTION)]
    readings += [parse for j in s.match(i, PHRASES["statement_openers"]) for parse in clauses.clause(s, j)]
    for j, cost, condition in readings:
        if is_closed(condition):
            yield from priced(_continued(s, i, j, condition), cost)
    for j in s.match(i, DO):
        for k, cost, (one, other) in times.pair(s, j):
            for end in s.match(k, "overlap|coincide|happen at the same time|overlap in time|happen together"):
                yield end, cost - price.SET_PHRASE, amend(one, times=(Relative("while", other),))
    if s.at(i) == "any":  # "any pets in this clip?"
        yield from clauses.existential(s, s.skip(i, "any sign of"))


def _continued(s: Sentence, start: int, i: int, condition: Condition) -> Iterator[Parse[Condition]]:
    """The condition that began at `start`, with a tag or a second half after it."""
    inclusive = not _ANY.isdisjoint(s.texts[start:i]) or "yes" in s.texts
    if inclusive:
        condition = transform(
            condition, lambda node: replace(node, inclusive=True) if isinstance(node, Joined) else node
        )
    yield s.skip(i, PHRASES["tags"]), 0.0, condition
    after_comma = s.skip(i, ",")
    for j, _, _ in clauses.auxiliaries(s, after_comma):  # "He doesn't read, does he?" asks whether he reads
        for end in s.match(s.skip(j, "not"), "he|she|it|they|there"):
            yield end, -price.SET_PHRASE, condition.part if isinstance(condition, Not) else condition
    for j in s.match(after_comma, "and|or|but"):
        for end, cost, rest in [*clauses.inverted(s, j), *clauses.clause(s, j), *_second_subject(s, start, j)]:
            if is_closed(rest):
                yield (
                    end,
                    cost + price.JOINED_CLAUSES,
                    Joined("or" if s.at(j - 1) == "or" else "and", (condition, rest), inclusive),
                )
    if not isinstance(condition, Event):
        return
    for j in s.match(after_comma, "or did|or does|or was|or is|or was it"):  # "Did he wave, or did she?"
        for end, cost, other in nouns.described(s, j):
            yield (
                end,
                cost - price.SET_PHRASE,
                replace(condition, agent=Joined("or", (condition.agent or Thing(), other))),
            )


def _second_subject(s: Sentence, auxiliary: int, i: int) -> Iterator[Parse[Condition]]:
    """As in "Was the man sitting and the girl reading?", which says its auxiliary once."""
    for _, form, _ in clauses.auxiliaries(s, auxiliary):
        for j, cost, subject in nouns.described(s, i):
            for end, more, said in clauses.predicate(s, j, form):
                if condition := with_subject(said, subject):
                    yield end, cost + more + price.JOINED_CLAUSES, condition
