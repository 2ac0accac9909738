"""Predicates and clauses: auxiliaries, passives, negation and coordination."""

from collections.abc import Iterator

from msgspec.structs import replace

from vqa.language.grammar import nouns, price, times, verbs
from vqa.language.grammar.chart import BE, DO, HAVE, PHRASES, Parse, Sentence, priced, rule
from vqa.language.grammar.compose import (
    PHASES,
    SUBJECT,
    as_scene,
    is_closed,
    only,
    open_gap,
    with_object,
    with_subject,
)
from vqa.language.lexicon import can_be, noun, verb_lemma
from vqa.language.syntax import (
    Clock,
    Condition,
    Event,
    Gap,
    Joined,
    Not,
    Oblique,
    Operator,
    Ref,
    Relative,
    Thing,
    amend,
    events,
    fill_gap,
    is_ref,
    on_events,
    with_oblique,
)
from vqa.language.time_words import BE_FUTURE, BE_POSSIBLE, FUTURE, POSSIBLE

# Each auxiliary with the form that follows it and the mood that it gives.
_AUXILIARIES = [
    (DO, "base", ""),
    (BE, "be", ""),
    (HAVE, "perfect", ""),
    (FUTURE, "base", "future"),
    (POSSIBLE, "base", "possible"),
]
_CARRIERS = {"keep", "continue", "try", "manage", "spend", "end", "go", "get", "seem", "appear", *PHASES}


@rule
def predicate(s: Sentence, i: int, form: str) -> Iterator[Parse[Condition]]:
    """Verb phrases about SUBJECT, joined by and, or, but or then.

    `form` is what the words before it call for: finite, base, be, perfect, ing or passive.
    """
    for j in s.optional(i, "both|either|neither"):
        for k, cost, first in _single(s, j, form):
            if j == i:
                yield k, cost, first
            for m in s.match(k, ",|and|or|nor|but|, and|, or|, but|then|and then|, then|, and then"):
                rests = predicate(s, m, form)
                if form == "base":  # "... but did not read"
                    rests = [
                        *rests,
                        *((end, more + price.CHANGE_OF_TENSE, rest) for end, more, rest in predicate(s, m, "finite")),
                    ]
                for end, more, rest in rests:
                    if s.at(m - 1) != "," or isinstance(rest, Joined):
                        joined = _join(s.at(m - 1), first, rest, inclusive=s.at(i) == "either")
                        yield end, cost + more + price.COORDINATION, joined


def _join(conjunction: str, first: Condition, rest: Condition, *, inclusive: bool) -> Condition:
    """The later part lends the earlier one its object and its time: "open and close the door at 0:05"."""
    last = events(rest)[-1]

    def share(event: Event) -> Event:
        if last.target not in (None, SUBJECT) and _takes_object(event):
            event = with_object(event, last.target)
        return replace(event, times=event.times or last.times, manner=event.manner or last.manner)

    first = on_events(first, share)
    if conjunction == "then":
        return on_events(rest, lambda event: replace(event, times=(*event.times, Relative("after", first))))
    op: Operator = "or" if conjunction in ("or", "nor") else "and"
    op = rest.op if conjunction == "," and isinstance(rest, Joined) else op
    parts = rest.parts if isinstance(rest, Joined) and rest.op == op else (rest,)
    joined = Joined(op, (first, *parts), inclusive)
    return Not(joined) if conjunction == "nor" else joined


def _takes_object(event: Event) -> bool:
    transitive = "open close take pick put hold wash grab lift fill touch cut throw carry fold turn drop push pull"
    return bool(event.obliques) or event.verb in transitive.split()


@rule
def _single(s: Sentence, i: int, form: str) -> Iterator[Parse[Condition]]:
    for j in s.match(i, "not|never|fail to|failed to"):
        yield from ((end, cost, Not(inner)) for end, cost, inner in _single(s, j, form))
    for j, item in [*verbs.adverb(s, i), *((j, ("", None)) for j in s.match(i, PHRASES["idle_before_verb"]))]:
        for end, cost, inner in _single(s, j, form):
            if all(verbs.add(event, item) for event in events(inner)):
                yield end, cost + price.ADVERB_BEFORE_VERB, amend(inner, **{item[0]: item[1]}) if item[0] else inner
    if form == "finite":
        for j, following, mood in auxiliaries(s, i):
            yield from ((end, cost, in_mood(inner, mood)) for end, cost, inner in predicate(s, j, following))
    for j in s.match(i, {"base": "be", "perfect": "been", "ing": "being", "be": "being"}.get(form, "be")):
        yield from predicate(s, j, "be")
    if form == "be":
        yield from _after_be(s, i)
    elif verb := s.verb(i):
        yield from _verb_phrase(s, i, form, *verb)


def infinitive(s: Sentence, i: int) -> list[Parse[Condition]]:
    return predicate(s, i + 1, "base") if s.at(i) == "to" else []


def auxiliaries(s: Sentence, i: int) -> Iterator[tuple[int, str, str]]:
    yield from ((j, form, mood) for words, form, mood in _AUXILIARIES for j in s.match(i, words))


def in_mood(condition: Condition, mood: str) -> Condition:
    """ "Can be seen" only says that something is there."""

    def give(event: Event) -> Event:
        visible = mood == "possible" and (event.verb in ("be", "see", "spot"))
        return event if visible or not mood else replace(event, mood=mood)

    return on_events(condition, give)


def _verb_phrase(
    s: Sentence, i: int, form: str, lemma: str, forms: frozenset[str], cost: float
) -> Iterator[Parse[Condition]]:
    if {"perfect": "participle", "passive": "participle"}.get(form, form) not in forms:
        if form in ("ing", "passive", "perfect"):
            return
        cost += price.WRONG_VERB_FORM  # "did he opened", "person eating a banana"
    others = tuple(verb_lemma(word) or word for word in s.words[i].options[1:])
    event = Event(lemma, agent=SUBJECT, other_verbs=others, ongoing=form != "ing" and "ing" in forms)
    if form == "passive":
        event = replace(event, target=SUBJECT)
        yield from ((end, cost + more, _passive(done)) for end, more, done in verbs.complete(s, i, i + 1, event))
        return
    yield from ((end, cost + more, done) for end, more, done in verbs.complete(s, i, i + 1, event))
    if lemma == "get":
        yield from ((end, cost + more + price.PASSIVE, inner) for end, more, inner in _single(s, i + 1, "passive"))
    if lemma in _CARRIERS:
        yield from ((end, cost + more - price.CARRIER_VERB, inner) for end, more, inner in _carried(s, i + 1, lemma))
    if lemma in ("take", "spend"):  # "spend more time reading"
        for j, (field, pick) in verbs.adverb(s, i + 1):
            if field == "pick":
                yield from (
                    (end, cost + more - price.SET_PHRASE, amend(inner, pick=pick))
                    for end, more, inner in _carried(s, j, lemma)
                )
    if lemma == "use":  # "use a knife to cut" is cutting with a knife
        for j, more, tool in [(i + 1, 0.0, None), *nouns.phrase(s, i + 1)]:
            for end, rest, inner in infinitive(s, j):
                yield end, cost + more + rest, with_oblique(inner, Oblique("with", tool))


def _carried(s: Sentence, i: int, carrier: str) -> Iterator[Parse[Condition]]:
    """The verb after one such as "start" or "keep"."""
    i = s.skip(i, "up|on")
    for end, cost, inner in [*predicate(s, i, "ing"), *infinitive(s, i)]:
        yield end, cost, amend(inner, phase=PHASES.get(carrier, ""))


def _passive(event: Event) -> Event:
    """The subject becomes the object, or the object of a stranded preposition: "was sat on by him"."""
    by = next((item for item in event.obliques if item.preposition == "by" and item.ref), None)
    rest = [item for item in event.obliques if item != by]
    event = replace(event, agent=by.ref if by else None, obliques=tuple(rest))
    if (
        rest
        and rest[0].ref is None
        and rest[0].preposition != "by"
        and (by or event.verb in ("sit", "lie", "stand", "look"))
    ):
        return replace(event, target=None, obliques=(Oblique(rest[0].preposition, SUBJECT), *rest[1:]))
    return event


def _after_be(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    for words, mood in ((BE_FUTURE, "future"), (BE_POSSIBLE, "possible")):
        for j in s.match(i, words):
            yield from (
                (end, cost - price.MODAL_PHRASE, in_mood(inner, mood)) for end, cost, inner in predicate(s, j, "base")
            )
    yield from ((end, cost, amend(inner, ongoing=True)) for end, cost, inner in _single(s, i, "ing"))
    yield from priced(_single(s, i, "passive"), price.PASSIVE)
    for j in s.match(i, "done|finished|done with|finished with"):
        yield from priced(_carried(s, j, "finish"), -price.SET_PHRASE)
    for j in s.match(i, "the one"):
        yield from (
            (end, cost - price.MODAL_PHRASE, amend(inner, ongoing=True)) for end, cost, inner in _single(s, j, "ing")
        )
    being = Event("be", agent=SUBJECT, ongoing=True)
    for j in s.match(i, PHRASES["present"]):
        yield from priced(verbs.complete(s, j - 1, j, being), -price.PRESENCE_PHRASE)
        yield from (
            (end, cost - price.PRESENCE_PHRASE, amend(inner, ongoing=True)) for end, cost, inner in _single(s, j, "ing")
        )
    for j in s.match(i, "left open|left closed|left on|left off"):
        yield j, -0.5, replace(being, quality=s.at(j - 1), times=(Clock(1.0, 1.0, "share"),))
    if i < len(s):
        yield from ((end, cost + price.BARE_BE, done) for end, cost, done in verbs.complete(s, i, i, being) if end > i)
        if s.at(i) in ("on", "off") or (s.modifier_cost(i) is not None and "ADJ" in can_be(s.at(i))):
            extra = price.QUALITY if s.words[i].pos == "ADJ" or s.at(i) == "open" else price.MISTAGGED_ADJECTIVE
            quality = replace(being, quality=s.at(i))
            yield from ((end, cost + extra, done) for end, cost, done in verbs.complete(s, i, i + 1, quality))
    for j, cost, ref in nouns.phrase(s, i):
        same = Event("equal", agent=SUBJECT, target=ref)
        yield j, cost + price.IDENTITY, same
        yield from (
            (end, cost + more + price.IDENTITY, replace(same, times=t)) for end, more, t in times.time_phrase(s, j)
        )


@rule
def open_clause(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    """A subject and its predicate, which may still lack an object."""
    for j, cost, subject in nouns.phrase(s, i):
        for end, more, said in predicate(s, j, "finite"):
            if condition := with_subject(said, subject):
                yield (
                    end,
                    cost + more + s.link(j - 1, j, end) + price.NUMBER_MISMATCH * _disagrees(s, j, subject),
                    condition,
                )


def _disagrees(s: Sentence, verb: int, subject: Ref | Condition | None) -> bool:
    """ "The phone call" is no clause: one phone calls."""
    singular = isinstance(subject, Thing) and not subject.pronoun and noun(s.at(verb - 1)) == s.at(verb - 1)
    found = s.verb(verb)
    return singular and found is not None and found[1] == {"base", "finite"}


@rule
def clause(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    for j, cost, first in open_clause(s, i):
        if is_closed(first):
            yield j, cost, first
            for k in s.match(j, "and|but"):
                yield from (
                    (end, cost + more + price.JOINED_CLAUSES, Joined("and", (first, rest)))
                    for end, more, rest in clause(s, k)
                )
    for j in s.match(i, "there is|there are|there was|there were"):
        yield from existential(s, j)


@rule
def inverted(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    """A question's order: the auxiliary, the subject, then the rest. It may still lack an object."""
    for j, form, mood in auxiliaries(s, i):
        j = s.skip(j, "not")  # "Didn't he wave?" expects the same answer as "Did he wave?"
        subjects = [
            *nouns.phrase(s, j),
            *((k, cost + price.DEED_AS_SUBJECT, deed) for k, cost, deed in times.deed(s, j)),
        ]
        for k, cost, subject in subjects:
            for end, more, said in predicate(s, k, form):
                if condition := with_subject(in_mood(said, mood), subject):
                    yield end, cost + more, on_events(condition, _by_then) if s.at(i) == "had" else condition
            for m in s.match(k, "the only one|the only person|the only ones"):
                if not is_ref(subject):
                    break
                for end, more, said in predicate(s, m + 1, "base" if s.at(m) == "to" else "finite"):
                    yield from (
                        (end, cost + more - price.SET_PHRASE, c) for c in [with_subject(said, only(subject))] if c
                    )
        for k in s.match(j, "there|there be|there been|you see|we see|i see|you spot"):
            yield from priced(existential(s, k), -price.EXISTENTIAL)
        for k in s.match(j, "it"):  # "Was it the boy who waved?"
            for m, cost, subject in nouns.phrase(s, k):
                for n in s.match(m, "who|that|which"):
                    for end, more, said in predicate(s, n, "finite"):
                        yield from (
                            (end, cost + more - price.LONG_SET_PHRASE, c) for c in [with_subject(said, subject)] if c
                        )
                    for end, more, rest in open_clause(s, n):
                        yield from (
                            (end, cost + more - price.LONG_SET_PHRASE, fill_gap(c, subject))
                            for c in [open_gap(rest, Gap(Thing()))]
                            if c
                        )
        for k in s.match(j, "it possible for"):
            for m, cost, subject in nouns.phrase(s, k):
                for end, more, said in predicate(s, s.skip(m, "to"), "base"):
                    if condition := with_subject(in_mood(said, "possible"), subject):
                        yield end, cost + more - price.SET_PHRASE, condition


def _by_then(event: Event) -> Event:
    """ "Had he closed it when she came?" means before she came."""
    times = (
        replace(t, relation="before") if isinstance(t, Relative) and t.relation == "while" else t for t in event.times
    )
    return replace(event, times=tuple(times))


def existential(s: Sentence, i: int) -> Iterator[Parse[Condition]]:
    """What follows "is there"."""
    i = s.skip(i, "ever|still|also|a time when|a moment when|a point where")
    yield from priced(clause(s, i), price.EXISTENTIAL_CLAUSE)
    if s.at(i) in ("him", "her", "them"):  # "can you see him waving?"
        yield from times.deed(s, i)
    for end, cost, said in predicate(s, i, "ing"):  # "is there any digging?"
        if (event := with_subject(said, None)) and is_closed(event):
            yield end, cost + price.EXISTENTIAL_GERUND, event
    for j, cost, ref in nouns.phrase(s, i):
        for end, more, rest in verbs.complete(s, j - 1, s.skip(j, PHRASES["present"]), Event("be", agent=SUBJECT)):
            if is_closed(rest):
                yield end, cost + more, _extended(as_scene(ref), rest)


def _extended(scene: Condition, rest: Event) -> Condition:
    def extend(event: Event) -> Event:
        return replace(
            event,
            obliques=event.obliques + rest.obliques,
            times=event.times + rest.times,
            manner=rest.manner,
            how=rest.how,
        )

    return on_events(scene, extend)
