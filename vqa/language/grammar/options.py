"""Alternatives that a question offers itself: "..., a cup or a book?"."""

from collections.abc import Iterator

from msgspec.structs import replace

from vqa.language.grammar import clauses, nouns, price, times
from vqa.language.grammar.chart import Parse, Sentence, priced, rule
from vqa.language.grammar.compose import IMPLIED, is_closed, with_subject
from vqa.language.lexicon import is_animate
from vqa.language.syntax import (
    Ask,
    Choice,
    Joined,
    Oblique,
    Option,
    Ref,
    gap_of,
    names_of,
)


def offered(s: Sentence, parse: Parse[Ask]) -> Iterator[Parse[Ask]]:
    """The query as it is, and with any options that follow it."""
    yield parse
    i, cost, query = parse
    if isinstance(query, Ask):
        asks_who = any(map(is_animate, names_of(gap_of(query.condition))))
        for end, more, options in _options(s, i):
            names = [name for option in options for name in names_of(option.value)]
            unfit = asks_who and bool(names) and not any(map(is_animate, names))
            yield end, cost + more + price.THINGS_OFFERED_FOR_WHO * unfit, replace(query, options=options)


def of_group(group: Joined[Ref]) -> tuple[Option[Choice], ...]:
    return tuple(Option(getattr(part, "text", ""), part) for part in group.parts)


def position(s: Sentence, i: int) -> Iterator[Parse[Oblique]]:
    """An option such as "under the table"."""
    preposition, j = s.preposition(i)
    yield from ((end, cost, Oblique(preposition, ref)) for end, cost, ref in nouns.described(s, j) if preposition)


@rule
def _options(s: Sentence, i: int) -> Iterator[Parse[tuple[Option[Choice], ...]]]:
    for j in s.optional(i, ",|:|;"):
        for k, cost, first in priced(_option(s, j), price.UNMARKED_OPTIONS * (j == i)):
            for m in s.match(k, "or|, or"):
                yield from ((end, cost + more, (first, last)) for end, more, last in _option(s, m))
            if s.at(k) == ",":
                yield from ((end, cost + more, (first, *rest)) for end, more, rest in _options(s, k))


@rule
def _option(s: Sentence, i: int) -> Iterator[Parse[Option[Choice]]]:
    bare_verbs = (
        (end, cost + price.VERB_AS_OPTION, with_subject(said, IMPLIED))
        for end, cost, said in clauses.predicate(s, i, "finite")
    )
    readings = [
        *nouns.described(s, i),
        *position(s, i),
        *times.deed(s, i),
        *priced(clauses.clause(s, i), price.CLAUSE_AS_OPTION),
        *bare_verbs,
    ]
    for end, cost, value in readings:
        if value and is_closed(value) and not isinstance(value, Joined):
            yield end, cost, Option(s.text(i, end), value)
