"""Whole questions: yes/no, wh-words, measures, and questions about which videos."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from vqa.reasoning.program.grammar import clauses, nouns, times, verbs
from vqa.reasoning.program.grammar.chart import BE, DO, Parse, Sentence, rule
from vqa.reasoning.program.grammar.compose import (
    ACTION, FOOTAGE, IMPLIED, SUBJECT, as_scene, is_closed, open_gap, with_subject,
)  # fmt: skip
from vqa.reasoning.program.grammar.numbers import ORDINALS
from vqa.reasoning.program.nodes import (
    Ask, Compare, Described, Event, Gap, Joined, Not, Oblique, Option, Order, Thing, Which,
    amend, events, fill_gap, gap_of, on_events, transform,
)  # fmt: skip
from vqa.vocabulary.lexicon import is_animate

_OPENERS = (
    "please|so|and|ok|okay|hey|hi|well|now|also|then|,|:|can you|could you|would you|do you know|tell me|show me"
    "|let me know|i wonder|i want to know|i would like to know|in the video|in this video|in the clip|in this clip"
    "|during the video|during the clip|according to the video|overall|in total|at any point|at some point"
)
_MEASURES = {
    "when": "when|at what point|at which point|at what time|what time|at what moment|at which moment|at what second"
    "|at what timestamp|how far in|how far into the video|around when|what part of the video|in which part of the video",
    "where": "where|whereabouts",
    "duration": "how long|for how long|how much time|how many seconds|for how many seconds|how many minutes",
    "times": "how many times|how often|on how many occasions|how many separate times",
}
_PLACES = "room|place|location|area|setting|kind of room|kind of place|part of the house|rooms|places"
_VIDEOS = "videos|video|clips|clip|recordings|recording|ones|files"


@rule
def question(s: Sentence, i: int) -> Iterator[Parse]:
    for j in s.match(i, _OPENERS):
        yield from question(s, j)
    for j, cost, limits in times.time_phrase(s, i):
        for end, more, query in question(s, j):
            yield end, cost + more + 0.3 * (s.at(j) != ","), _fronted(query, times=limits)
    preposition, j = s.preposition(i)
    for k, cost, ref in nouns.phrase(s, j) if preposition else ():
        for end, more, query in question(s, k):
            yield end, cost + more + 0.5, _fronted(query, obliques=(Oblique(preposition, ref),))
    for j in s.match(i, "of|out of|among|between|besides|apart from|other than"):
        for k, cost, ref in nouns.phrase(s, j):
            if s.at(i) in ("besides", "apart", "other"):
                yield from ((e, cost + c, _fronted(q, obliques=(Oblique("besides", ref),))) for e, c, q in question(s, k))
            else:
                yield from ((end, cost + more, _among(query, ref)) for end, more, query in question(s, k))
    yield from _yes_no(s, i)
    yield from _measure(s, i)
    yield from _about_videos(s, i)
    for j, cost, query in _wh(s, i):
        yield j, cost, query
        if isinstance(query, Ask):
            yield from ((end, cost + more, replace(query, options=offered)) for end, more, offered in _options(s, j))


def _fronted(query: Any, times: tuple[Any, ...] = (), obliques: tuple[Oblique, ...] = ()) -> Any:
    def extend(event: Event) -> Event:
        return replace(event, times=event.times + times, obliques=event.obliques + obliques)

    field = "left" if isinstance(query, Compare) else "condition"
    return replace(query, **{field: on_events(getattr(query, field), extend)})


def _among(query: Any, group: Any) -> Any:
    """ "Of the things he held, was the last a cup?", "Of the cup and the book, which ...?"."""
    if isinstance(group, Joined) and isinstance(query, Ask):
        return replace(query, options=tuple(Option(getattr(part, "text", ""), part) for part in group.parts))

    def resolve(node: Any) -> Any:
        headless = isinstance(node, Thing) and node.pick and not node.names and isinstance(group, Which)
        return Which(amend(group.condition, pick=node.pick)) if headless else node

    resolved = transform(query, resolve, nested=False)
    if resolved == query and isinstance(query, Ask) and (gap := gap_of(query.condition)):
        return replace(query, condition=fill_gap(query.condition, replace(gap, besides=Not(group))))
    return resolved


def _yes_no(s: Sentence, i: int) -> Iterator[Parse]:
    statements = [(j, cost + (1.5 if k == i else 0.0), said) for k in s.optional(i, "if|whether|is it true that")
                  for j, cost, said in clauses.clause(s, k)]  # fmt: skip
    for j, cost, condition in [*clauses.inverted(s, i), *statements]:
        if not is_closed(condition):
            continue
        inclusive = not {"ever", "any", "anyone", "anybody"}.isdisjoint(s.texts[i:j])
        if inclusive:
            condition = transform(condition, lambda n: replace(n, inclusive=True) if isinstance(n, Joined) else n)
        yield s.skip(j, "or not|, or not|, right|, yes or no"), cost, Ask("truth", condition)
        for k in s.match(j, "and|or|but|, and|, or|, but"):
            for end, more, rest in [*clauses.inverted(s, k), *clauses.clause(s, k), *_second_subject(s, i, k)]:
                if is_closed(rest):
                    joined = Joined("or" if s.at(k - 1) == "or" else "and", (condition, rest), inclusive)
                    yield end, cost + more + 0.3, Ask("truth", joined)
        for k in s.match(s.skip(j, ","), "or did|or does|or was|or is|or was it"):  # "Did he wave, or did she?"
            for end, more, other in nouns.described(s, k) if isinstance(condition, Event) else ():
                yield end, cost + more - 1.0, Ask("truth", replace(condition, agent=Joined("or", (condition.agent, other))))
    for j in s.match(i, "are there more|were there more|are there fewer|were there fewer"):
        for k, cost, left in nouns.nominal(s, j):
            for end, more, right in nouns.nominal(s, k + 1) if s.at(k) == "than" else ():
                sides = (Event("be", agent=Gap(thing)) for thing in (left, right))
                yield end, cost + more, Compare(*sides, "most" if s.at(j - 1) == "more" else "least", "count")  # type: ignore[arg-type,call-arg]


def _second_subject(s: Sentence, auxiliary: int, i: int) -> Iterator[Parse]:
    """ "Was the man sitting and the girl reading?" says its auxiliary once."""
    for _, form, _ in clauses.auxiliaries(s, auxiliary):
        for j, cost, subject in nouns.described(s, i):
            for end, more, said in clauses.predicate(s, j, form):
                if condition := with_subject(said, subject):
                    yield end, cost + more + 0.3, condition


def _wh_phrase(s: Sentence, i: int) -> Iterator[Parse]:
    """What is asked for, as (kind of query, the gap, options)."""
    for j in s.match(i, "who|whom|who else|who all"):
        yield j, 0.0, ("gap", Gap(Thing(("person", "animal"))), ())
    for words, what in (("what|which|name the|list the", "gap"), ("how many|count the|what is the number of", "count")):
        for j in s.match(i, words):
            j = s.skip(j, "else|other|different|distinct|kind of|kinds of|type of|types of|sort of|exactly|all|piece of|pieces of|item of|items of")
            yield j, 0.0, (what, Gap(Thing()), ())
            yield from ((k, cost, (what, Gap(head), ())) for k, cost, head in nouns.nominal(s, j) if head != FOOTAGE)
            for k, cost, group in nouns.phrase(s, j + 1) if s.at(j) == "of" else ():
                if isinstance(group, Joined):
                    yield k, cost, (what, Gap(Thing()), _among(Ask("gap", Event("be")), group).options)
                elif isinstance(group, Thing):
                    yield k, cost, (what, Gap(Thing(group.names, group.modifiers)), ())
                else:
                    yield k, cost, (what, Gap(Thing(), Not(group)), ())
            yield from ((k, 0.0, (what, Gap(Thing()), ())) for k in s.match(j, "of these|of the following|of the two"))


def _wh(s: Sentence, i: int) -> Iterator[Parse]:
    preposition, start = s.preposition(i)
    for j in s.match(start, "what|which"):
        for k in s.match(j, _PLACES):
            for end, cost, condition in _body(s, k, stranded=True):
                yield end, cost - 1.0, Ask("place", condition)
        for k in s.match(j, "colour|color|colours|colors|is the colour of|is the color of"):
            yield from ((end, cost - 1.0, Ask("colour", condition)) for end, cost, condition in _coloured(s, k))
    for j, cost, (what, gap, options) in _wh_phrase(s, start):
        for end, more, condition in _gapped(s, j, gap, preposition):
            yield end, cost + more, Ask(what, condition, options)
    for j in s.match(i, "describe|summarise|summarize|what is going on|what is the video about|what is this video about"):
        yield s.skip(j, "the video|this video|what happens"), 0.0, Ask("gap", Event("do", target=Gap(ACTION)))


def _gapped(s: Sentence, i: int, gap: Gap, preposition: str) -> Iterator[Parse]:
    for end, cost, clause in [*clauses.inverted(s, i), *((e, c + 0.8, v) for e, c, v in clauses.open_clause(s, i))]:
        if preposition:
            clause = on_events(clause, lambda e: replace(e, obliques=(*e.obliques, Oblique(preposition, None))))
        if condition := open_gap(clause, gap):
            yield end, cost, condition
    if preposition:
        return
    for end, cost, said in clauses.predicate(s, i, "finite"):
        if (condition := with_subject(said, gap)) and is_closed(condition):
            yield end, cost + 4 * _misses_the_verb(said, gap), condition
    if gap.head.names:  # "How many cups?", "How many people in the kitchen?"
        yield i, 1.0, Event("be", agent=gap)
        yield from ((end, cost + 1.5, condition) for end, cost, condition in nouns.restriction(s, i, gap.head))
    for j in s.match(i, "can you see|do you see|can we see|do we see"):
        yield from ((e, c - 1, seen) for e, c, seen in verbs.complete(s, j - 1, j, Event("be", agent=gap)) if is_closed(seen))


def _misses_the_verb(said: Any, gap: Gap) -> bool:
    """ "What did the man kick?" isn't about a "man kick", nor "What was the man holding?" about "the man holding"."""
    if not isinstance(said, Event) or "person" in gap.head.names:
        return False
    inner = gap_of(said.target.condition) if isinstance(said.target, Which) else None
    of_a_person = inner is not None and any(map(is_animate, inner.head.names))
    return said.verb == "do" or (said.verb == "equal" and of_a_person and not gap.head.names)


def _coloured(s: Sentence, i: int) -> Iterator[Parse]:
    for j, cost, ref in nouns.described(s, s.skip(i, BE)):
        yield s.skip(j, "wearing|dressed in"), cost, Event("be", agent=ref)
    for j, cost, head in nouns.nominal(s, i):
        yield from ((end, cost + more, condition) for end, more, condition in _gapped(s, j, Gap(head), ""))


def _options(s: Sentence, i: int) -> Iterator[Parse]:
    """ "..., a cup or a book?" """
    for j in s.optional(i, ",|:|;"):
        for k, cost, first in _option(s, j):
            for m in s.match(k, "or|, or"):
                yield from ((end, cost + more + 0.5 * (j == i), (first, last)) for end, more, last in _option(s, m))
            if s.at(k) == ",":
                yield from ((end, cost + more, (first, *rest)) for end, more, rest in _options(s, k))


def _option(s: Sentence, i: int) -> Iterator[Parse]:
    start = s.preposition(i)[1]
    readings = [*nouns.described(s, start), *times.deed(s, i), *((e, c + 0.3, v) for e, c, v in clauses.clause(s, i))]
    for end, cost, said in clauses.predicate(s, i, "finite"):
        readings += [(end, cost + 0.6, event)] if is_closed(event := with_subject(said, IMPLIED)) and event else []
    yield from ((end, cost, Option(s.text(start, end), value)) for end, cost, value in readings if not isinstance(value, Joined))


def _body(s: Sentence, i: int, *, stranded: bool = False) -> Iterator[Parse]:
    """The event after "where", "when" or "how long"."""
    i = s.skip(i, "in the video|in the clip|exactly|in total|else|is it that|was it that")
    for end, cost, condition in [*clauses.inverted(s, i), *((e, c + 0.5, v) for e, c, v in clauses.clause(s, i))]:
        if not is_closed(condition):  # "Which room is he in?", "How long was he there for?"
            cost += 0.0 if stranded else 0.5
            condition = on_events(condition, lambda e: replace(e, obliques=tuple(o for o in e.obliques if o.ref)))
        yield end, cost, condition
    for j in s.match(i, BE):
        yield from ((end, cost + 0.2, as_scene(ref)) for end, cost, ref in nouns.phrase(s, j) if not isinstance(ref, Which))
        yield from ((end, cost + 0.8, Event("be", agent=ref)) for end, cost, ref in nouns.described(s, j))
        yield from ((end, cost + 0.5, deed) for end, cost, deed in times.deed(s, j))
        k = s.skip(j, "the")
        if s.at(k) in ORDINALS and s.at(k + 1) in ("time", "moment"):  # "When was the last time he drank?"
            for end, cost, said in clauses.clause(s, s.skip(k + 2, "that|when")):
                yield end, cost - 1.0, amend(said, pick=ORDINALS[s.at(k)])
        for k in s.match(j, "this|it|this video|the video|the clip|we"):
            yield s.skip(k, "filmed|set|shot|recorded|taken|happening|taking place|in"), -1.0, Event("be", agent=FOOTAGE)
    for j in s.match(i, "does this take place|does it take place|is shown"):
        yield j, -1.0, Event("be", agent=FOOTAGE)


def _measure(s: Sentence, i: int) -> Iterator[Parse]:
    for what, words in _MEASURES.items():
        for j in s.match(i, words):
            for end, cost, condition in _body(s, j, stranded=what == "where"):
                query = Ask(what, condition)  # type: ignore[arg-type]
                yield end, cost - 0.5, query
                if what == "where":
                    yield from ((k, cost + more - 0.5, replace(query, options=o)) for k, more, o in _options(s, end))
            if what == "duration":
                yield from _lapse(s, j)
    colon = s.texts.index(":", i) if ":" in s.texts[i:] else len(s)
    starts = [colon + 1] if s.at(i) == "when" and "happen" in s.texts[i:colon] else []
    for j in [*starts, *s.match(i, "find the moment when|find the moment where|find the part where|find when")]:
        whole = [parse for parse in [*clauses.clause(s, j), *times.deed(s, j)] if parse[0] == len(s)]
        if j < len(s):
            parsed = min(whole, key=lambda parse: parse[1])[2] if whole else None
            yield len(s), -5.0, Ask("when", Described(s.text(j, len(s)), parsed))


def _lapse(s: Sentence, i: int) -> Iterator[Parse]:
    """ "How long did it take him to pour?", "... after A did B?", "... passed between A and B?"."""
    for j in s.match(i, "did it take|does it take|did it take for|does it take for"):
        for k, cost, subject in [(j, 0.0, None), *nouns.phrase(s, j)]:
            for end, more, said in clauses.predicate(s, k + 1, "base") if s.at(k) == "to" else ():
                yield end, cost + more - 1.5, Ask("duration", with_subject(said, subject))
    for j in s.match(i, "after|before"):
        for k, cost, anchor in times.anchor(s, j):
            yield from ((end, cost + more, Order(event, anchor, lag=True)) for end, more, event in _body(s, k))
    for j in s.match(s.skip(i, f"{BE}|{DO}|there|it|passed|pass|passes|elapsed|went by|the gap"), "between"):
        yield from ((end, cost - 1.5, Order(b, a, lag=True)) for end, cost, (a, b) in times.pair(s, j))


def _about_videos(s: Sentence, i: int) -> Iterator[Parse]:
    """ "Which videos show a dog?", "In how many does someone cook?", "Is there a video where ...?"."""
    openers = {
        "videos": "which|what|which of my|which of the|find|list|find all|list all|find the|list the|all|the",
        "video count": "how many|how many of the|how many of my|how many of them|count the",
        "truth": "is there a|is there any|are there any|are there|do any|does any|do any of the|do any of my|do i have any",
    }
    for what, words in openers.items():
        for j in [*s.match(s.skip(i, "in"), words), *([i] if what == "videos" else [])]:
            for k in s.optional(j, _VIDEOS) if j > i and what != "truth" else s.match(j, _VIDEOS):
                for end, cost, condition in _in_video(s, k, named=k > j):
                    yield end, cost - 1.0, Ask(what, condition)  # type: ignore[arg-type]


def _in_video(s: Sentence, i: int, *, named: bool) -> Iterator[Parse]:
    showing = "show|shows|have|has|contain|contains|feature|features|include|includes"
    for j in s.optional(s.skip(i, "that|which|are there"), "do not|does not"):
        negated = s.at(j - 1) == "not"
        for k in s.match(j, f"{showing}|showing|with|of|containing|without" if named else showing):
            for end, cost, scene in clauses.existential(s, k):
                yield s.skip(end, "in it|in them"), cost, Not(scene) if negated or s.at(j) == "without" else scene
    if named:
        yield from ((end, cost + 0.2, said) for end, cost, said in _body(s, s.skip(i, "where|in which"), stranded=True))
        for end, cost, said in clauses.predicate(s, i, "finite"):
            if all(event.agent in (SUBJECT, None) for event in events(said)) and (shown := with_subject(said, FOOTAGE)):
                yield end, cost + 0.5, shown
