"""What follows a verb: its particle, objects, prepositions, times and adverbs, in any order."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from vqa.language.grammar import clauses, nouns, price, times
from vqa.language.grammar.chart import DO, PHRASES, Parse, Sentence, cheapest, rule
from vqa.language.grammar.compose import IMPLIED, THE_VIDEO, is_closed, with_subject
from vqa.language.grammar.numbers import ORDINALS, length, number
from vqa.language.labels import ANY_ROLE, PARTICLES
from vqa.language.lexicon import COMPLEMENTS, SENSES, sense
from vqa.language.syntax import (
    Condition,
    Event,
    Joined,
    Not,
    Oblique,
    Ref,
    Relative,
    Thing,
)
from vqa.language.time_words import NEXT

MANY = 10**6
_ABOUT, _SLACK, _INSTANT = 0.1, 0.5, 0.01  # "for a minute" allows this share, and these seconds, either way
_RARE_PARTICLES = {
    "inside",
    "asleep",
    "place",
    "dressed",
    "undressed",
    "hold",
    "after",
    "apart",
}  # particles of a few verbs
_FORCES = {"cut", "push", "pull", "slide", "kick", "break", "rip", "tear", "swing", "slam", "hold", "prop", "flip"}
_OF_TIME = {"immediately", "directly", "shortly", "initially", "mostly", "mainly", "previously", "subsequently"}
_TRANSFERS = {"give", "hand", "pass", "show", "throw", "toss", "bring", "offer", "feed", "serve", "pour", "make"}

Item = tuple[str, Any]  # a field of Event, and what to add to it


def adverb(s: Sentence, i: int) -> Iterator[tuple[int, Item]]:
    """Words that can come before or after the verb."""
    yield from ((end, ("", None)) for end in s.match(i, PHRASES["idle"]))
    if s.at(i).endswith("ly") and s.words[i].pos == "ADV" and s.at(i) not in ("only", "repeatedly", "simultaneously"):
        is_manner = not s.match(i, PHRASES["idle"]) and s.at(i) not in _OF_TIME
        yield i + 1, ("how", s.at(i)) if is_manner else ("", None)
    j = s.skip(i, "for|the|very")
    if s.at(j) in ORDINALS and (j == i or s.at(j + 1) == "time"):
        yield j + 1 + (j > i), ("pick", ORDINALS[s.at(j)])
    yield from ((end, ("pick", 1)) for end in s.match(i, "earlier|sooner|first of all"))
    yield from ((end, ("pick", -1)) for end in s.match(i, "later|most recently"))
    yield from ((end, ("mood", "next")) for end in s.match(i, NEXT))
    j = s.skip(i, "for|a|the")
    for pick in ("longest", "shortest", "most", "least"):
        for k in s.match(j, PHRASES[pick]):
            yield s.skip(k, "amount of time|time|period|period of time|while|duration"), ("pick", pick)
    yield from ((end, ("manner", "together")) for end in s.match(i, "at the same time|at once|together|simultaneously"))
    yield from ((end, ("manner", "throughout")) for end in s.match(s.skip(i, "for"), PHRASES["throughout"]))
    yield from _repeats(s, i)
    for j in s.match(i, "for"):
        for k in s.optional(j, "more than|over|longer than|at least|less than|under|about|around|exactly"):
            for end, seconds in length(s, k):
                bounds = {"more": (seconds + _INSTANT, MANY), "at": (seconds, MANY), "less": (0.0, seconds - _INSTANT)}
                side = {"over": "more", "longer": "more", "under": "less"}.get(s.at(j), s.at(j))
                yield (
                    end,
                    ("lasts", bounds.get(side, ((1 - _ABOUT) * seconds - _SLACK, (1 + _ABOUT) * seconds + _SLACK))),
                )


def _repeats(s: Sentence, i: int) -> Iterator[tuple[int, Item]]:
    yield from ((end, ("repeats", (2, MANY))) for end in s.match(i, "repeatedly|several times|multiple times"))
    yield from ((end, ("manner", "again")) for end in s.match(i, "again|once more|a second time"))
    for j in s.optional(i, "more than|at least|only|exactly|just|fewer than|less than"):
        counts = [(j + 1, n) for word, n in (("once", 1), ("twice", 2), ("thrice", 3)) if s.at(j) == word]
        counts += [(end + 1, int(n)) for end, n in number(s, j) if s.at(end) in ("time", "times")]
        for end, n in counts:
            bounds = {"more": (n + 1, MANY), "at": (n, MANY), "fewer": (0, n - 1), "less": (0, n - 1)}
            yield end, ("repeats", bounds.get(s.at(i), (n, n)))


@rule
def _items(s: Sentence, i: int) -> Iterator[Parse[Item]]:
    yield from ((end, 0.0 if item[0] else price.IDLE_WORD, item) for end, item in adverb(s, i))
    yield from ((end, cost, ("times", limits)) for end, cost, limits in times.time_phrase(s, s.skip(i, ",")))
    yield from ((end, cost, ("target", ref)) for end, cost, ref in nouns.phrase(s, i))
    preposition, j = s.preposition(i)
    if j <= i + 1 and (s.at(i) in PARTICLES or s.at(i) in _RARE_PARTICLES):
        yield i + 1, 0.0, ("particle", s.at(i))
    if s.at(i) in COMPLEMENTS:
        yield i + 1, price.IDLE_WORD, ("complement", s.at(i))
    if s.at(i) in ("open", "shut", "closed"):  # "pushed it open"
        yield i + 1, price.RESULTATIVE, ("other_verbs", ("open" if s.at(i) == "open" else "close",))
    if s.at(i) in ("outside", "inside", "outdoors", "indoors"):
        yield i + 1, price.PLACE_ADVERB, ("obliques", Oblique("in", Thing((s.at(i),), text=s.at(i))))
    exceptions = s.match(s.skip(i, ","), PHRASES["except"])
    markers = [*((k, "besides") for k in exceptions), *((k, "with") for k in s.match(i, "using"))]
    markers += [(k, ANY_ROLE) for k in s.match(i, "relative to|in relation to|with respect to|compared to")]
    markers += [(i + 1, "outside of")] if s.at(i) == "outside" and s.match(i + 1, "the|a|an|his|her|their") else []
    for k, meaning in [*markers, *([(j, preposition)] if preposition else [])]:
        yield k, price.STRANDED_PREPOSITION, ("obliques", Oblique(meaning, None))
        for end, cost, ref in nouns.phrase(s, k):
            yield end, cost, ("", None) if ref == THE_VIDEO else ("obliques", Oblique(meaning, ref))
            for m in s.match(end, "and|or|but not"):  # "on the bench and on the swing"
                again, n = s.preposition(m)
                for last, more, other in nouns.described(s, n) if again == meaning else ():
                    parts = (ref, Not(other) if s.at(end) == "but" else other)
                    yield (
                        last,
                        cost + more,
                        ("obliques", Oblique(meaning, Joined("or" if s.at(end) == "or" else "and", parts))),
                    )
    if s.at(i) == "of":  # "the opening of the door"
        yield from ((end, cost + price.OF_OBJECT, ("target", ref)) for end, cost, ref in nouns.phrase(s, i + 1))
    for end, cost, predicate in clauses.predicate(s, i, "ing"):  # "sat reading"
        if (event := with_subject(predicate, IMPLIED)) and is_closed(event):
            yield end, cost + price.TRAILING_GERUND, ("times", (Relative("while", event),))
    for k in s.match(i, "than"):
        rivals: list[Parse[Condition | Ref | None]] = [*clauses.clause(s, k), *times.deed(s, k)]
        rivals += [
            (end, cost + price.VERB_AFTER_THAN, with_subject(said, IMPLIED))
            for end, cost, said in clauses.predicate(s, k, "base")
        ]
        rivals += [(s.skip(end, f"{DO}|was|is"), cost, ref) for end, cost, ref in nouns.phrase(s, s.preposition(k)[1])]
        yield from ((end, cost, ("than", rival)) for end, cost, rival in rivals)


def add(event: Event, item: Item) -> tuple[Event, float] | None:
    """The event with one more item, and what that costs. None when it doesn't fit."""
    field, value = item
    if not field:
        return event, 0.0
    if field == "complement":
        return (event, 0.0) if {event.verb, sense(event.verb)} & {*COMPLEMENTS[value]} else None
    if field == "times":
        return replace(event, times=event.times + value), 0.0
    if field == "obliques":
        stranded_twice = value.ref is None and not is_closed(event)
        phrasal = not event.target and not event.particle and f"{event.verb} {value.preposition}" in SENSES
        return (
            None
            if stranded_twice
            else (replace(event, obliques=(*event.obliques, value)), price.PARTICLE_AS_PREPOSITION * phrasal)
        )
    if field == "particle":
        known = f"{event.verb} {value}" in SENSES
        if event.particle or event.obliques or event.times or event.verb == "be" or not (known or value in PARTICLES):
            return None
        return replace(
            event, particle=value
        ), -price.KNOWN_PARTICLE if known else price.PREPOSITION_AS_PARTICLE if value in (
            "on",
            "in",
            "over",
            "off",
        ) else price.UNKNOWN_PARTICLE
    if field == "target":
        if event.verb == "be" or event.obliques or event.times:
            return None
        if event.target is not None:  # "gave the girl a cup"
            if event.verb not in _TRANSFERS:
                return None
            return replace(event, target=value, obliques=(Oblique("to", event.target),)), price.SECOND_OBJECT
    elif field == "other_verbs" and event.verb not in _FORCES:
        return None
    elif getattr(event, field):
        return (event, 0.0) if field == "mood" else None
    # A late "first" more likely belongs to the time phrase before it, and "than" wants a comparative.
    doubtful = (field == "pick" and event.times) or (field == "than" and not event.pick)
    return replace(event, **{field: value}), price.MISPLACED_COMPARATIVE if doubtful else 0.0


def complete(s: Sentence, head: int, i: int, event: Event) -> Iterator[Parse[Event]]:
    """Every way to extend the verb at `head` with the words from `i` on."""
    pending: dict[int, list[Parse[Event]]] = {i: [(i, 0.0, event)]}
    while pending:
        j = min(pending)
        readings = cheapest(s.counted(pending.pop(j)))
        yield from readings
        for end, cost, item in _items(s, j):
            cost += s.link(head, j, end) if item[0] not in ("", "complement") else 0.0
            for _, so_far, partial in readings:
                if added := add(partial, item):
                    pending.setdefault(end, []).append((end, so_far + cost + added[1], added[0]))
