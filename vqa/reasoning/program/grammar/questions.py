"""Whole questions: yes/no, wh-words, measures, and questions about which videos."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from vqa.reasoning.program.grammar import clauses, nouns, times, verbs
from vqa.reasoning.program.grammar.chart import BE, DO, Parse, Sentence, rule
from vqa.reasoning.program.grammar.compose import (
    ACTION,
    FOOTAGE,
    IMPLIED,
    OWNERS,
    SUBJECT,
    as_scene,
    is_closed,
    open_gap,
    with_subject,
)  # fmt: skip
from vqa.reasoning.program.grammar.numbers import ORDINALS
from vqa.reasoning.program.nodes import (
    Ask,
    Compare,
    Described,
    Event,
    Gap,
    Joined,
    Not,
    Oblique,
    Option,
    Order,
    Relative,
    Thing,
    Which,
    amend,
    events,
    fill_gap,
    gap_of,
    on_events,
    transform,
)  # fmt: skip
from vqa.vocabulary.lexicon import is_animate

_OPENERS = (
    "please|so|and|ok|okay|hey|hi|well|now|also|then|,|:|can you|could you|would you|do you know|tell me|show me"
    "|let me know|find out|true or false|yes or no|state|give me|count|please count|remind me|indicate|specify|mark|note|say|i need to know|check|just|quick question|was wondering|i was wondering|i wonder|i want to know|i would like to know|in the video|in this video|in the clip|in this clip"
    "|during the video|during the clip|according to the video|overall|in total|at any point|at some point"
)
_MEASURES = {
    "when": "when|at what point|at which point|at what time|what time|at what moment|at which moment|at what second"
    "|at what timestamp|how far in|how far into the video|around when|what part of the video|in which part of the video"
    "|during which part|during what part|in which part|in what part|during what time|during which period|between what times"
    "|from when to when|at what stage|around what time|at which time|what timestamp|since when",
    "where": "where|whereabouts",
    "duration": "how long|for how long|how much time|how many seconds|for how many seconds|how many minutes"
    "|roughly how long|about how long|how much of the video|how many seconds in total",
    "times": "how many times|how often|on how many occasions|how many separate times"
    "|on how many separate occasions|on how many different occasions|how many different times|how frequently",
}
_PLACES = "room|place|location|area|setting|kind of room|kind of place|rooms|places|section|aisle|spot"
_STRETCHES = "the moment|the part|the time|the point|the bit|the section|the scene|the segment|the timestamp|the span"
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
    for j, cost, said in clauses.clause(s, i) if ";" in s.texts else ():  # "He sits. What does he do next?"
        for end, more, query in question(s, j + 1) if s.at(j) == ";" else ():
            if not {"next", "then", "afterwards", "after"}.isdisjoint(s.texts[j:end]):
                yield end, cost + more, _fronted(query, times=(Relative("after", said),))
    yield from _yes_no(s, i)
    yield from _measure(s, i)
    yield from _about_videos(s, i)
    for j, cost, query in _wh(s, i):
        yield j, cost, query
        if isinstance(query, Ask):
            gap = gap_of(query.condition)
            for end, more, offered in _options(s, j):
                names = [name for option in offered for name in getattr(option.value, "names", ())]
                unfit = gap is not None and any(map(is_animate, gap.head.names)) and bool(names) and not any(map(is_animate, names))
                yield end, cost + more + 3 * unfit, replace(query, options=offered)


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
    statements = [(j, cost + (1.5 if k == i else 0.0), said) for k in s.optional(i, "if|whether|is it true that|is it correct that|is it the case that|is it right that|confirm that")
                  for j, cost, said in clauses.clause(s, k)]  # fmt: skip
    for j, cost, condition in [*clauses.inverted(s, i), *statements]:
        if not is_closed(condition):
            continue
        inclusive = not {"ever", "any", "anyone", "anybody", "anything"}.isdisjoint(s.texts[i:j])
        if inclusive:
            condition = transform(condition, lambda n: replace(n, inclusive=True) if isinstance(n, Joined) else n)
        if any(clauses.auxiliaries(s, s.skip(j, ","))):  # "He doesn't read, does he?" asks whether he reads
            for end in s.match(s.skip(s.skip(j, ",") + 1, "not"), "he|she|it|they|there"):
                yield end, cost - 1, Ask("truth", condition.part if isinstance(condition, Not) else condition)
        yield s.skip(j, "or not|right|correct|yes or no|is that right|is that correct|is that true|,"), cost, Ask("truth", condition)
        for k in s.match(j, "and|or|but|, and|, or|, but"):
            for end, more, rest in [*clauses.inverted(s, k), *clauses.clause(s, k), *_second_subject(s, i, k)]:
                if is_closed(rest):
                    joined = Joined("or" if s.at(k - 1) == "or" else "and", (condition, rest), inclusive)
                    yield end, cost + more + 0.3, Ask("truth", joined)
        for k in s.match(s.skip(j, ","), "or did|or does|or was|or is|or was it"):  # "Did he wave, or did she?"
            for end, more, other in nouns.described(s, k) if isinstance(condition, Event) else ():
                yield end, cost + more - 1.0, Ask("truth", replace(condition, agent=Joined("or", (condition.agent, other))))
    for j in s.match(i, DO):
        for k, cost, (one, other) in times.pair(s, j):
            for end in s.match(k, "overlap|coincide|happen at the same time|overlap in time|happen together"):
                yield end, cost - 1, Ask("truth", amend(one, times=(Relative("while", other),)))
    if s.at(i) == "any":  # "any pets in this clip?"
        yield from ((end, cost, Ask("truth", scene)) for end, cost, scene in clauses.existential(s, s.skip(i, "any sign of")))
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
    for j in s.match(i, "who|whom|who else|who all|who is it that|who was it that|who is it who|who was it who|who is the one who"):
        yield j, 0.0, ("gap", Gap(Thing(("person", "animal"))), ())
    for words, what in (("what|which|name the|list the|identify the|name an|name a", "gap"), ("how many|count the|what is the number of|number of|total number of|the number of|the total number of|what is the total number of", "count")):
        for j in s.match(i, words):
            j = s.skip(j, "else|other|different|distinct|kind of|kinds of|type of|types of|sort of|exactly|all|is it that|was it that|piece of|pieces of|item of|items of")
            yield j, 0.0, (what, Gap(Thing()), ())
            bonus = 2 * ("number" in s.texts[i:j])
            yield from ((k, cost - bonus, (what, Gap(head), ())) for k, cost, head in nouns.nominal(s, j) if head != FOOTAGE)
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
        parts = [k for i in s.match(j, "part of|area of|section of") for k, _, whole in nouns.described(s, i) if whole != FOOTAGE]
        for k in [*s.match(j, _PLACES), *parts]:
            for end, cost, condition in _body(s, k, stranded=True):
                yield end, cost - 1.0, Ask("place", condition)
        for k in s.match(j, "colour|color|colours|colors|is the colour of|is the color of"):
            yield from ((end, cost - 1.0, Ask("colour", condition)) for end, cost, condition in _coloured(s, k))
    for j, cost, (what, gap, options) in _wh_phrase(s, start):
        for end, more, condition in _gapped(s, j, gap, preposition):
            yield end, cost + more, Ask(what, condition, options)
    for j, cost, clause in clauses.open_clause(s, i):  # "The mat is rolled up by whom?"
        for end, more, (what, gap, _) in _wh_phrase(s, j):
            if condition := open_gap(clause, gap):
                yield end, cost + more + 1.5, Ask(what, condition)
    for j in s.match(i, "which of"):  # "Which of the boy's activities lasts longest?"
        owners = [(k + 1, ref) for k, _, ref in nouns.described(s, j) if s.at(k) == "'s"] + [(j + 1, OWNERS.get(s.at(j)))]
        for k, owner in owners:
            for end, cost, condition in _gapped(s, k + 1, Gap(ACTION), "") if s.at(k) in ("actions", "activities") else ():
                yield end, cost - 1, Ask("gap", amend(condition, agent=owner))
    for words, share in (("start|begin|open", 0.0), ("end|finish", 1.0)):
        for j in s.match(i, "how does the video|how does the clip|how does it|how did the video"):
            edge = Event("do", target=Gap(ACTION), pick=-1 if share else 1)
            yield from ((end, 0.0, Ask("gap", edge)) for end in s.match(j, words))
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
    for j in s.match(i, "took|takes"):  # "What took him longer to wash?"
        for k, cost, subject in [(j, 0.0, None), *nouns.described(s, j)]:
            for m, (field, pick) in verbs.adverb(s, k):
                for end, more, said in clauses.predicate(s, m + 1, "base") if field == "pick" and s.at(m) == "to" else ():
                    if condition := open_gap(amend(with_subject(said, subject), pick=pick), gap):
                        yield end, cost + more - 1, condition
    for end, cost, said in clauses.predicate(s, i, "finite"):
        if (condition := with_subject(said, gap)) and is_closed(condition):
            yield end, cost + 4 * _misses_the_verb(said, gap), condition
    if gap.head.names:  # "How many cups?", "How many people in the kitchen?"
        yield i, 1.0, Event("be", agent=gap)
        yield from ((end, cost + 1.5, condition) for end, cost, condition in nouns.restriction(s, i, gap.head))
    for j in s.match(i, "can you see|do you see|can we see|do we see|can you count|do you count|can you spot|can i see|did you see"):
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
                yield from ((end, cost + more + 2.0 * (j == i), (first, last)) for end, more, last in _option(s, m))
            if s.at(k) == ",":
                yield from ((end, cost + more + 2.0 * (j == i), (first, *rest)) for end, more, rest in _options(s, k))


def place_option(s: Sentence, i: int) -> Iterator[Parse]:
    preposition, j = s.preposition(i)
    yield from ((end, cost, Oblique(preposition, ref)) for end, cost, ref in nouns.described(s, j) if preposition)


def _option(s: Sentence, i: int) -> Iterator[Parse]:
    readings = [*nouns.described(s, i), *place_option(s, i), *times.deed(s, i), *((e, c + 0.3, v) for e, c, v in clauses.clause(s, i))]
    for end, cost, said in clauses.predicate(s, i, "finite"):
        readings += [(end, cost + 0.6, event)] if is_closed(event := with_subject(said, IMPLIED)) and event else []
    yield from ((end, cost, Option(s.text(i, end), value)) for end, cost, value in readings if not isinstance(value, Joined))


def _body(s: Sentence, i: int, *, stranded: bool = False) -> Iterator[Parse]:
    """The event after "where", "when" or "how long"."""
    i = s.skip(i, "in the video|in the clip|of the video|of the clip|exactly|in total|else|is it that|was it that")
    for end, cost, condition in [*clauses.inverted(s, i), *((e, c + 0.5, v) for e, c, v in clauses.clause(s, i))]:
        cost += 3 * any(event.verb == "equal" for event in events(condition))
        if not is_closed(condition):  # "Which room is he in?", "How long was he there for?"
            cost += 0.0 if stranded else 0.5
            condition = on_events(condition, lambda e: replace(e, obliques=tuple(o for o in e.obliques if o.ref)))
        yield end, cost, condition
    for j in s.match(i, BE):
        for end, cost, ref in nouns.phrase(s, j):
            if not isinstance(ref, Which):  # "his first drink" is more likely a deed
                yield end, cost + (1.5 if getattr(ref, "pick", None) and s.at(j) != "the" else 0.2), as_scene(ref)
        for end, cost, ref in nouns.described(s, j):  # a closing time says when to look, not who is meant
            timed = isinstance(ref, Which) and events(ref.condition)[-1].times
            yield end, cost + (2.5 if timed else 0.8), Event("be", agent=ref)
        yield from ((end, cost + 0.5, deed) for end, cost, deed in times.deed(s, j))
        k = s.skip(j, "the")
        if s.at(k) in ORDINALS and s.at(k + 1) in ("time", "moment"):  # "When was the last time he drank?"
            for end, cost, said in clauses.clause(s, s.skip(k + 2, "that|when")):
                yield end, cost - 1.0, amend(said, pick=ORDINALS[s.at(k)])
        for k in s.match(j, "this|it|this video|the video|the clip|we"):
            yield s.skip(k, "filmed|set|shot|recorded|taken|happening|taking place|in"), -1.0, Event("be", agent=FOOTAGE)
    for j in s.match(s.skip(i, "does|did|most of|all of|all"), "this|it|everything|the action"):
        yield from ((end, -1.0, Event("be", agent=FOOTAGE)) for end in s.match(j, "take place|happen|take place in"))
    yield from ((end, -1.0, Event("be", agent=FOOTAGE)) for end in s.match(i, "is shown"))


def _measure(s: Sentence, i: int) -> Iterator[Parse]:
    for what, words in _MEASURES.items():
        for j in s.match(i, words):
            for end, cost, condition in _body(s, j, stranded=what == "where"):
                cost += 2 * (what == "duration" and s.at(end - 1) == "last" and events(condition)[-1].pick == -1)
                query = Ask(what, condition)  # type: ignore[arg-type]
                yield end, cost - 0.5, query
                if what == "where":
                    yield from ((k, cost + more - 0.5, replace(query, options=o)) for k, more, o in _options(s, end))
            if what == "duration":
                yield from _lapse(s, j)
    colon = s.texts.index(":", i) if ":" in s.texts[i:] else len(s)
    starts = [colon + 1] if s.at(i) == "when" and "happen" in s.texts[i:colon] else []
    for j in s.match(s.skip(i, "what is|what was|give me|the|total"), "duration of|length of"):
        yield from ((end, cost - 1, Ask("duration", deed)) for end, cost, deed in times.deed(s, j))
    for j in s.match(s.skip(i, "what is|what was|the|total|amount of"), "time"):
        yield from ((end, cost - 1, Ask("duration", said)) for end, cost, said in clauses.clause(s, j) if "total" in s.texts)
    for j in s.match(i, "locate|find|show me|the timestamps of|the timestamp of|timestamps of|the time of|what is the time of"):
        yield from ((end, cost - 0.5, Ask("when", deed)) for end, cost, deed in times.deed(s, j))
    for j in s.match(i, "how much longer|how many seconds longer|how many more seconds|by how much"):
        yield from ((end, cost - 1, Ask("margin", amend(said, pick="longest"))) for end, cost, said in _body(s, j))
    j = s.skip(i, "find|locate|the")
    if s.at(j) in ORDINALS and s.at(j + 1) == "time":
        yield from ((e, c - 1, Ask("when", amend(said, pick=ORDINALS[s.at(j)]))) for e, c, said in clauses.clause(s, j + 2))
    named = s.match(s.skip(i, "find|locate|give me|jump to|go to|point me to|what is|where is|when is|me"), _STRETCHES)
    for j in [*starts, *(s.skip(k, "of the video|where|when|in which|that|at which|with") for k in named)]:
        whole = [parse for parse in [*clauses.clause(s, j), *times.deed(s, j)] if parse[0] == len(s)]
        if j < len(s):
            parsed = min(whole, key=lambda parse: parse[1])[2] if whole else None
            yield len(s), -5.0, Ask("when", Described(s.text(j, len(s)), parsed) if starts or not parsed else parsed)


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
