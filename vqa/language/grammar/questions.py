"""A whole question: whatever leads up to it, and then one of the kinds of question."""

from collections.abc import Iterator

from msgspec.structs import replace

from vqa.language.grammar import clauses, measures, nouns, options, price, times, videos, wh, yes_no
from vqa.language.grammar.chart import PHRASES, Parse, Sentence, rule
from vqa.language.syntax import (
    Ask,
    Compare,
    Event,
    Joined,
    Limit,
    Node,
    Not,
    Oblique,
    Query,
    Ref,
    Relative,
    Thing,
    Which,
    amend,
    fill_gap,
    gap_of,
    on_events,
    transform,
)


@rule
def question(s: Sentence, i: int) -> Iterator[Parse[Query]]:
    for j in s.match(i, PHRASES["openers"]):
        yield from question(s, j)
    for j, cost, limits in times.time_phrase(s, i):
        yield from _led(s, j, cost + price.LEADING_TIME_WITHOUT_COMMA * (s.at(j) != ","), times=limits)
    preposition, j = s.preposition(i)
    leads = [(j, preposition, price.LEADING_PREPOSITION)] if preposition else []
    for j, meaning, extra in [*leads, *((j, "besides", 0.0) for j in s.match(i, PHRASES["except"]))]:
        for k, cost, ref in nouns.phrase(s, j):
            yield from _led(s, k, cost + extra, obliques=(Oblique(meaning, ref),))
    for j in s.match(i, "of|out of|among|between"):
        for k, cost, group in nouns.phrase(s, j):
            yield from ((end, cost + more, _among(query, group)) for end, more, query in question(s, k))
    if ";" in s.texts and not {"next", "then", "afterwards", "after"}.isdisjoint(s.texts):
        for j, cost, said in clauses.clause(s, i):  # "He sits. What does he do next?"
            if s.at(j) == ";":
                yield from _led(s, j + 1, cost, times=(Relative("after", said),))
    for kind in (yes_no.question, measures.question, videos.question, wh.question):
        yield from kind(s, i)


def _led(
    s: Sentence, i: int, extra: float, times: tuple[Limit, ...] = (), obliques: tuple[Oblique, ...] = ()
) -> Iterator[Parse[Query]]:
    """The question at `i`, with what came before it added to its main event."""

    def extend(event: Event) -> Event:
        return replace(event, times=event.times + times, obliques=event.obliques + obliques)

    for end, cost, query in question(s, i):
        field = "left" if isinstance(query, Compare) else "condition"
        yield end, extra + cost, replace(query, **{field: on_events(getattr(query, field), extend)})


def _among(query: Query, group: Ref) -> Query:
    """As in "Of the things he held, was the last a cup?" and "Of the cup and the book, which ...?"."""
    if isinstance(group, Joined) and isinstance(query, Ask):
        return replace(query, options=options.of_group(group))

    def resolve(node: Node) -> Node:
        if isinstance(node, Thing) and node.pick and not node.names and isinstance(group, Which):
            return Which(amend(group.condition, pick=node.pick))
        return node

    resolved = transform(query, resolve, nested=False)
    if resolved == query and isinstance(query, Ask) and (gap := gap_of(query.condition)):
        return replace(query, condition=fill_gap(query.condition, replace(gap, besides=Not(group))))
    return resolved
