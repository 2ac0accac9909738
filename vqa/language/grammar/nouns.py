"""Noun phrases: names, pronouns, relative clauses and their coordination."""

from collections.abc import Iterator

from msgspec.structs import replace

from vqa.language.grammar import clauses, price
from vqa.language.grammar.chart import PHRASES, Parse, Sentence, rule
from vqa.language.grammar.compose import ACTION, OWNERS, THE_VIDEO, is_closed, only, open_gap, with_subject
from vqa.language.grammar.numbers import ORDINALS, number
from vqa.language.lexicon import NOUNS, kinds, noun
from vqa.language.syntax import (
    Condition,
    Event,
    Gap,
    Joined,
    Not,
    Oblique,
    Operator,
    Ref,
    Thing,
    Which,
    amend,
    events,
)

PERSON = Thing(("person",))
_PRONOUNS: dict[str, Ref] = {
    **dict.fromkeys(("he", "him", "himself"), Thing(("male",), definite=True, pronoun="he")),
    **dict.fromkeys(("she", "her", "herself"), Thing(("female",), definite=True, pronoun="she")),
    **dict.fromkeys(("they", "i", "we", "you"), Thing(("person",), definite=True, pronoun="they")),
    **dict.fromkeys(("it", "them", "that", "this"), Thing(pronoun="it")),
    **dict.fromkeys(("someone", "somebody", "anyone", "anybody"), PERSON),
    **dict.fromkeys(("everyone", "everybody"), Thing(("person",), every=True)),
    **dict.fromkeys(("something", "anything", "themselves", "somewhere", "anywhere"), Thing()),
    "nobody": Not(PERSON),
    "nothing": Not(Thing()),
}
_DEFINITE = "the|his|her|their|its|my|your|our|this|that|these|those"
_INDEFINITE = "a|an|some|any|another|a few|several"
_UNIVERSAL = "all|all of|every|each|each of|both|both of"
_VAGUE = {"thing", "object", "item", "one", "stuff"}
_DEEDS = {"action", "activity", "event", "task"}
_VIDEO_NOUNS = {"video", "clip", "footage", "recording", "scene", "frame", "shot", "view", "film"}
_WHOLE = {"whole", "entire", "full", "short", "video", "camera", "security", "opening", "final", "last"}
_TIME_NOUNS = {"time", "second", "minute", "moment", "point", "beginning", "start", "end", "amount", "half"}


@rule
def nominal(s: Sentence, i: int) -> Iterator[Parse[Thing]]:
    """Modifiers and a head noun: "red coffee cup"."""
    cost = 0.0
    for head in range(i, min(i + 5, len(s))):
        for length in (3, 2):
            if head + length <= len(s) and noun(name := s.text(head, head + length)) in NOUNS:
                yield head + length, cost - price.KNOWN_COMPOUND, Thing((name,), tuple(s.texts[i:head]))
        as_head = 0.0 if s.at(head) in ("one", "ones") else s.noun_cost(head)
        if as_head is not None:
            lemma = noun(s.at(head))
            names = () if lemma in _VAGUE else ("action",) if lemma in _DEEDS else s.words[head].options
            is_the_video = lemma in _VIDEO_NOUNS and _WHOLE.issuperset(s.texts[i:head])  # a "crime scene" isn't
            thing = THE_VIDEO if is_the_video else Thing(names, tuple(s.texts[i:head]))
            yield head + 1, cost + as_head + price.TIME_NOUN_AS_THING * (lemma in _TIME_NOUNS), thing
        if (as_modifier := s.modifier_cost(head)) is None:
            return
        cost += as_modifier


@rule
def _simple(s: Sentence, i: int) -> Iterator[Parse[Ref]]:
    if pronoun := _PRONOUNS.get(s.at(i)):
        cost = price.VAGUE_PRONOUN if s.at(i) in ("that", "this", "somewhere", "anywhere") else 0.0
        end = s.skip(i + 1, "else")
        text = s.text(i, end) * (end > i + 1)
        yield end, cost, replace(pronoun, position=i, text=text) if isinstance(pronoun, Thing) else pronoun
    for end in s.match(i, "they both|they all|both of them|all of them|each of them|the two of them"):
        yield end, 0.0, Thing(("person",), every=True)
    for end in s.match(i, "each other|one another"):
        yield end, 0.0, PERSON
    after_all = s.skip(i, _UNIVERSAL)
    if s.at(i) == "both" and not any(_is_plural(text) for text in s.texts[i + 1 : i + 4]):
        return  # "both a cup and a book"
    start = s.skip(after_all, PHRASES["partitives"])
    j = s.skip(start, f"{_DEFINITE}|{_INDEFINITE}|no")
    base = Thing(definite=bool(s.match(start, _DEFINITE)) and start == after_all, every=after_all > i, position=i)
    j = s.skip(j, "other|same|different|very")
    if s.at(j) in ORDINALS and j > start:
        base, j = replace(base, pick=ORDINALS[s.at(j)]), j + 1
        yield j, price.HEADLESS_ORDINAL, base  # "the last"
    elif s.at(j) == "next" and j > start:
        j += 1
    counts = [(j, 1)]
    for k in s.optional(j, "at least|more than") if s.texts[i : j + 1] != ["the", "one"] else ():
        counts += [(end, int(value) + (s.at(j) == "more")) for end, value in number(s, k)]
    for k, count in counts:
        for end, cost, thing in _possessed(s, k):
            if thing != THE_VIDEO:
                names, modifiers = thing.names, thing.modifiers
                thing = replace(base, names=names, modifiers=modifiers, number=count, text=s.text(i, end))
            bare = j == i and count == 1 and not s.at(end - 1).endswith("s")
            yield end, cost + price.BARE_SINGULAR * bare, Not(thing) if s.at(start) == "no" else thing


def _is_plural(word: str) -> bool:
    return word in ("people", "men", "women", "children") or (word.endswith("s") and noun(word) != word)


def _possessed(s: Sentence, i: int) -> Iterator[Parse[Thing]]:
    """The graph has no owners, so "the man's cup" is a cup, and "the dog's bowl" a dog bowl.

    "A cup of tea" goes by either name.
    """
    for end, cost, thing in nominal(s, i):
        yield end, cost, thing
        if s.at(end) == "'s":
            yield from ((last, cost + more, _qualified(owned, thing)) for last, more, owned in nominal(s, end + 1))
        elif s.at(end) == "of":
            for last, more, inner in _simple(s, end + 1):
                if isinstance(inner, Thing):
                    kind_of = noun(s.at(end - 1)) in ("kind", "type", "sort", "piece", "item")
                    holds_it = noun(s.at(end - 1)) in NOUNS and inner != THE_VIDEO and not inner.definite
                    whole = replace(thing, names=thing.names + inner.names) if holds_it else thing
                    whole = whole if holds_it and _are_known(inner) else _qualified(whole, inner)
                    yield (
                        last,
                        cost + more + price.OF_PHRASE,
                        _qualified(inner, replace(thing, names=())) if kind_of else whole,
                    )


def _are_known(thing: Thing) -> bool:
    return not thing.modifiers and all(noun(name) in NOUNS for name in thing.names)


def _qualified(thing: Thing, by: Thing) -> Thing:
    """`thing`, with the words of another as modifiers, so that none goes unchecked. A person needs no check."""
    names = [name for name in by.names[:1] if not by.pronoun and "person" not in kinds(name)]
    return thing if thing == THE_VIDEO else replace(thing, modifiers=(*by.modifiers, *names, *thing.modifiers))


def owner(s: Sentence, i: int) -> Iterator[Parse[Ref]]:
    """Whose something is: "his", "the man's"."""
    if s.at(i) in OWNERS:
        yield i + 1, 0.0, OWNERS[s.at(i)]
    yield from ((j + 1, cost, ref) for j, cost, ref in _simple(s, i) if s.at(j) == "'s")


@rule
def described(s: Sentence, i: int) -> Iterator[Parse[Ref]]:
    """A noun phrase with whatever narrows it down."""
    for j in s.match(i, "only|just|nothing but|nobody but"):
        yield from ((end, cost, only(ref)) for end, cost, ref in _simple(s, j))
    for j, cost, agent in [*owner(s, i), *((j, 0.0, None) for j in s.match(i, "the"))]:
        if s.at(j) in ORDINALS and noun(s.at(j + 1)) in _DEEDS:  # "his last action"
            yield (
                j + 2,
                cost - price.SET_PHRASE,
                Which(Event("do", agent=agent, target=Gap(ACTION), pick=ORDINALS[s.at(j)])),
            )
    for j, cost, thing in _simple(s, i):
        yield j, cost, thing
        if not isinstance(thing, Thing):
            continue
        for k in s.match(j, "other than|besides|apart from|except"):
            yield from ((end, cost + more - price.EXCEPTION, Gap(thing, ref)) for end, more, ref in _simple(s, k))
        if not thing.pronoun and thing != THE_VIDEO:
            for end, more, condition in restriction(s, j, replace(thing, pick=None, every=False)):
                if thing.pick:
                    more -= _overreach(condition)
                    condition = amend(condition, pick=thing.pick)
                    more += _overreach(condition)
                yield end, cost + more + s.link(j - 1, j, end), Which(condition, s.text(i, end))


def restriction(s: Sentence, i: int, head: Thing) -> Iterator[Parse[Condition]]:
    """What follows a noun and narrows it, as a condition with a gap for that noun."""
    gap = Gap(head)
    marked = s.match(i, "that|which|who|whom")
    forms = [(j, "finite", 0.0) for j in marked] + [
        (i, "ing", price.ING_RESTRICTION),
        (i, "passive", price.PASSIVE_RESTRICTION),
    ]
    forms += [(j, "base", price.INFINITIVE_RESTRICTION) for j in s.match(i, "to")]
    for j, form, extra in forms:
        for end, cost, predicate in clauses.predicate(s, j, form):
            if (condition := with_subject(predicate, gap)) and is_closed(condition):
                yield end, cost + extra + _overreach(condition), condition
    for j in [i, *marked]:
        for end, cost, clause in clauses.open_clause(s, j):
            if condition := open_gap(clause, gap):
                yield end, cost + (price.UNMARKED_RELATIVE if j == i else 0.0) + _overreach(condition), condition
    preposition, j = s.preposition(i)
    if preposition:
        for end, cost, ref in described(s, j):
            if ref == THE_VIDEO:
                yield end, cost + price.IN_THE_VIDEO, Event("be", agent=gap)
            else:
                yield (
                    end,
                    cost + price.POSITION_RESTRICTION,
                    Event("be", agent=gap, obliques=(Oblique(preposition, ref),)),
                )
        for k in s.match(j, "which|whom"):
            for end, cost, clause in clauses.clause(s, k):
                if isinstance(clause, Event):
                    yield end, cost, replace(clause, obliques=(*clause.obliques, Oblique(preposition, gap)))


def _overreach(condition: Condition) -> float:
    """A time after a relative clause belongs to it, unless "first" or "last" has already closed it."""
    last = events(condition)[-1]
    return (
        (price.TIME_AFTER_PICK if last.pick else -price.TIME_IN_RELATIVE)
        if last.times
        else -price.PICK_IN_RELATIVE * bool(last.pick)
    )


@rule
def phrase(s: Sentence, i: int) -> Iterator[Parse[Ref]]:
    """One noun phrase, or several joined by and, or, nor, but not."""
    yield from described(s, i)
    for j in s.optional(i, "both|either|neither"):
        for k, cost, first in described(s, j):
            for m in s.match(k, ",|and|or|nor|, and|, or|but not|and not|, but not|as well as|but no|but never"):
                words = s.texts[k:m]
                for end, more, rest in phrase(s, m):
                    op: Operator = "or" if words[-1] in ("or", "nor") else "and"
                    if words == [","] and not isinstance(rest, Joined):
                        continue
                    if words[-1] in ("not", "no", "never"):
                        rest = Not(rest)
                    joined: Joined[Ref] = Joined(op, (first, rest), s.at(i) == "either")
                    if isinstance(rest, Joined) and (words == [","] or rest.op == op):
                        joined = replace(joined, op=rest.op, parts=(first, *rest.parts))
                    yield end, cost + more + price.COORDINATION, Not(joined) if words[-1] == "nor" else joined
