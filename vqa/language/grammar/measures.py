"""Questions about an event as a whole: when, where, how long and how often."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from vqa.language.grammar import clauses, nouns, options, price, times
from vqa.language.grammar.chart import BE, DO, PHRASES, Parse, Sentence, priced
from vqa.language.grammar.compose import THE_VIDEO, as_scene, is_closed, with_subject
from vqa.language.syntax import (
    Ask,
    Clock,
    Condition,
    Described,
    Event,
    Order,
    Query,
    Wanted,
    Which,
    amend,
    events,
    on_events,
)

_VIDEO_EXISTS = Event("be", agent=THE_VIDEO)


def question(s: Sentence, i: int) -> Iterator[Parse[Query]]:
    yield from _when(s, i)
    yield from _how_long(s, i)
    for j in s.match(i, PHRASES["times"]):
        yield from _asking("times", body(s, j))
    for parse in _where(s, i):
        yield from options.offered(s, parse)


def _asking(
    what: Wanted, readings: Iterable[Parse[Condition]], extra: float = -price.NAMED_MEASURE
) -> Iterator[Parse[Ask]]:
    """A named measure is cheaper than the same words as a plain "what" or "how many"."""
    return ((end, cost + extra, Ask(what, condition)) for end, cost, condition in readings)


def body(s: Sentence, i: int, *, stranded: bool = False) -> Iterator[Parse[Condition]]:
    """The event that is measured. With `stranded`, it may well end in a preposition: "Which room is he in?"."""
    i = s.skip(i, "in the video|in the clip|of the video|of the clip|exactly|in total|else|is it that|was it that")
    for end, cost, condition in [*clauses.inverted(s, i), *priced(clauses.clause(s, i), price.MEASURE_OF_STATEMENT)]:
        cost += price.MEASURE_OF_IDENTITY * any(event.verb == "equal" for event in events(condition))
        cost += price.NEEDLESS_STRANDING * (not stranded and not is_closed(condition))
        yield end, cost, on_events(condition, lambda e: replace(e, obliques=tuple(o for o in e.obliques if o.ref)))
    for j in s.match(i, BE):
        yield from _named(s, j)
    for j in s.match(s.skip(i, "does|did|most of|all of|all"), "this|it|everything|the action"):
        yield from ((end, -price.SET_PHRASE, _VIDEO_EXISTS) for end in s.match(j, "take place|happen|take place in"))
    for words, share in (("the opening scene|the first scene", 0.0), ("the final scene|the last scene", 1.0)):
        for j in s.match(s.skip(i, f"{BE}|{DO}"), words):
            yield (
                s.skip(j, "take place|happen|set|filmed|in"),
                -price.WHOLE_SET_PHRASE,
                amend(_VIDEO_EXISTS, times=(Clock(share, share, "share"),)),
            )
    yield from ((end, -price.SET_PHRASE, _VIDEO_EXISTS) for end in s.match(i, "is shown"))


def _named(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    """What follows "where is" or "when was"."""
    for end, cost, ref in nouns.phrase(s, i):
        if isinstance(ref, Which):  # a closing time says when to look, not who is meant
            yield (
                end,
                cost + (price.TIMED_DESCRIPTION if events(ref.condition)[-1].times else price.MEASURE_OF_DESCRIPTION),
                Event("be", agent=ref),
            )
        else:  # "his first drink" is more likely a deed
            yield (
                end,
                cost
                + (price.ORDINAL_THING if getattr(ref, "pick", None) and s.at(i) != "the" else price.MEASURE_OF_THING),
                as_scene(ref),
            )
    yield from priced(times.deed(s, i), price.MEASURE_OF_DEED)
    yield from priced(times.nth_time(s, i), -price.SET_PHRASE)
    for j in s.match(i, "this|it|this video|the video|the clip|we"):
        yield s.skip(j, "filmed|set|shot|recorded|taken|happening|taking place|in"), -price.SET_PHRASE, _VIDEO_EXISTS


def _where(s: Sentence, i: int) -> Iterator[Parse[Ask]]:
    for j in s.match(i, PHRASES["where"]):
        yield from _asking("where", body(s, j, stranded=True))
    for j in s.match(s.preposition(i)[1], "what|which"):
        wholes = (parse for k in s.match(j, "part of|area of|section of") for parse in nouns.described(s, k))
        for k in [*s.match(j, PHRASES["place"]), *(end for end, _, whole in wholes if whole != THE_VIDEO)]:
            yield from _asking("place", body(s, k, stranded=True), -price.SET_PHRASE)


def _when(s: Sentence, i: int) -> Iterator[Parse[Ask]]:
    for j in s.match(i, PHRASES["when"]):
        yield from _asking("when", body(s, j))
    for j in s.match(i, PHRASES["locate"]):
        yield from _asking("when", times.deed(s, j))
    request = s.skip(i, "find|locate|give me|jump to|go to|point me to|what is|where is|when is|me")
    yield from _asking("when", times.nth_time(s, request), -price.SET_PHRASE)
    for j in s.match(request, PHRASES["stretch"]):  # "find the moment where ..."
        for free in _free_words(s, s.skip(j, "of the video|of|where|when|in which|that|at which|with")):
            yield len(s), -price.FREE_DESCRIPTION, Ask("when", free.parsed or free)
    if s.at(i) == "when" and ":" in s.texts[i:] and "happen" in s.texts[i : (colon := s.texts.index(":", i))]:
        yield from ((len(s), -price.FREE_DESCRIPTION, Ask("when", free)) for free in _free_words(s, colon + 1))


def _free_words(s: Sentence, i: int) -> Iterator[Described]:
    """The rest of the sentence as a description, whether or not it parses."""
    whole = [parse for parse in [*clauses.clause(s, i), *times.deed(s, i)] if parse[0] == len(s)]
    if i < len(s):
        yield Described(s.text(i, len(s)), min(whole, key=lambda parse: parse[1])[2] if whole else None)


def _how_long(s: Sentence, i: int) -> Iterator[Parse[Query]]:
    for j in s.match(i, PHRASES["duration"]):
        for end, cost, condition in body(s, j):
            misread = s.at(end - 1) == "last" and events(condition)[-1].pick == -1  # here it is a verb
            yield end, cost - price.NAMED_MEASURE + price.LAST_AS_ORDINAL * misread, Ask("duration", condition)
        yield from _lapse(s, j)
    j = s.skip(i, "what is|what was|the|total|amount of")
    for k in s.match(j, "duration of|length of"):
        yield from _asking("duration", times.deed(s, k), -price.SET_PHRASE)
    if s.at(j) == "time" and j > i and s.at(j - 1) != "the":
        yield from _asking("duration", clauses.clause(s, j + 1), -price.SET_PHRASE)
    for j in s.match(i, PHRASES["margin"]):
        yield from _asking("margin", body(s, j), -price.SET_PHRASE)


def _lapse(s: Sentence, i: int) -> Iterator[Parse[Query]]:
    """After "how long": "did it take him to pour", "after A did B", "was there between A and B"."""
    for j in s.match(i, "did it take|does it take|did it take for|does it take for"):
        for k, cost, subject in [(j, 0.0, None), *nouns.phrase(s, j)]:
            for end, more, said in clauses.infinitive(s, k):
                if condition := with_subject(said, subject):
                    yield end, cost + more - price.LONG_SET_PHRASE, Ask("duration", condition)
    for j in s.match(i, "after|before"):
        for k, cost, anchor in times.anchor(s, j):
            yield from ((end, cost + more, Order(event, anchor, lag=True)) for end, more, event in body(s, k))
    for j in s.match(s.skip(i, f"{BE}|{DO}|there|it|passed|pass|passes|elapsed|went by|the gap"), "between"):
        yield from (
            (end, cost - price.LONG_SET_PHRASE, Order(b, a, lag=True)) for end, cost, (a, b) in times.pair(s, j)
        )
