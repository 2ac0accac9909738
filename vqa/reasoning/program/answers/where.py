"""Answers "where": by what something is on, in or beside, or else by the place."""

from collections import defaultdict

from msgspec.structs import replace

from vqa.graph.timeline import merged
from vqa.language.grammar.compose import SPOT, THE_VIDEO
from vqa.language.labels import ANY_ROLE
from vqa.language.lexicon import is_animate, kinds
from vqa.language.matching import LIKELY, senses_of
from vqa.language.syntax import (
    Ask,
    Choice,
    Condition,
    Gap,
    Oblique,
    Option,
    Thing,
    events,
    is_ref,
    on_events,
    transform,
    with_oblique,
)
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.execute.hits import Hit, best_score, total_time
from vqa.reasoning.program.verdict import Unanswerable, Unseen, Verdict
from vqa.reasoning.temporal import overlap

_CONTAINING = ("to", "on", "in", "at")  # the bare noun answers these
_POSITIONAL = {"be", "put", "take", "drop", "hang", "sit", "stand", "lie", "sleep", "rest", "hide", "park", "throw"}
_BESIDE = ("beneath", "behind", "in front of", "above", "next to")


def where(run: Executor, query: Ask) -> Verdict:
    event = events(query.condition)[0]
    landmark = next((item.ref for item in event.obliques if item.preposition == ANY_ROLE), None)  # "relative to X"
    condition = on_events(
        query.condition, lambda e: replace(e, obliques=tuple(o for o in e.obliques if o.preposition != ANY_ROLE))
    )
    hits = run.require(condition)
    if query.options:
        options = transform(
            query.options, lambda node: landmark if landmark and isinstance(node, Thing) and node.pronoun else node
        )
        return _best_option(run, condition, options, hits)
    someone = hits[0].fact.kind == "presence" and "person" in kinds(hits[0].fact.label)
    if landmark or (query.what == "where" and event.agent != THE_VIDEO and not someone):
        tries = ("from",) if "take" in senses_of(event) else _CONTAINING + _BESIDE
        gap = Gap(landmark if isinstance(landmark, Thing) else SPOT)
        spots = [
            (preposition, spot)
            for preposition in tries
            if all(item.preposition != preposition for item in event.obliques)
            for spot in run.find(with_oblique(condition, Oblique(preposition, gap)))
            if spot.filler
            and spot.score >= weights.SPOT_CLOSE_TO_BEST * hits[0].score
            and (landmark or not is_animate(spot.filler.name))
            # What stands near an action isn't where it happens, unless the action is about position.
            if senses_of(event) & _POSITIONAL or spot.filler in spot.fact.fillers()
        ]
        if spots:
            preposition, spot = max(spots, key=lambda pair: round(pair[1].score, 2))
            name = spot.filler.name if spot.filler else ""
            return Verdict(f"{preposition} the {name}" if preposition in _BESIDE else name, spot.score, [spot])
    places = {} if landmark else _places(run, hits[:1] if "go" in senses_of(event) else hits)
    if not places:
        raise Unanswerable("the graph doesn't say where that is")
    shares = {label: _weight(found) for label, found in places.items()}
    best = max(shares, key=lambda label: shares[label])
    return Verdict(best, best_score(places[best]) * shares[best] / sum(shares.values()), places[best])


def _places(run: Executor, hits: list[Hit]) -> dict[str, list[Hit]]:
    """The stretches of each place that `hits` lie in."""
    found = defaultdict(list)
    for start, end in merged([hit.span for hit in hits]):
        for place in run.facts.places_during((start, end)):
            shared = overlap((start, end), (place.start, place.end))
            if shared > 0 or (shared == 0 and start == end):
                found[place.label].append(Hit(place, place.score, max(start, place.start), min(end, place.end)))
    return found


def _weight(hits: list[Hit]) -> float:
    return (total_time(hits) or 1.0) * best_score(hits) + 1e-9


def _best_option(run: Executor, condition: Condition, options: tuple[Option[Choice], ...], hits: list[Hit]) -> Verdict:
    spots = [
        o.value if isinstance(o.value, Oblique) else Oblique("at", o.value if is_ref(o.value) else None)
        for o in options
    ]
    things = [
        spot.ref if isinstance(spot.ref, Thing) and spot.ref.names else Thing((o.words,))
        for spot, o in zip(spots, options, strict=True)
    ]
    places = _places(run, hits)
    total = sum(map(_weight, places.values()))
    names = [" ".join((*thing.modifiers, thing.names[0])) for thing in things]
    seen = run.grounder.places(names, [hit.span for hit in hits]) if run.grounder else None
    candidates: list[tuple[float, list[Hit]]] = []
    for index, (spot, thing) in enumerate(zip(spots, things, strict=True)):
        named = [found for label, found in places.items() if run.matcher.names(thing.names, (label,)) > LIKELY]
        is_place = (
            bool(named) or any("place" in kinds(name) for name in thing.names) or (seen and spot.preposition == "at")
        )
        if is_place or events(condition)[0].agent == THE_VIDEO:
            share = seen[index] if seen else sum(map(_weight, named)) / (total or 1.0)
            candidates.append((share, [hit for found in named for hit in found]))
        else:
            found = run.find(with_oblique(condition, Oblique(spot.preposition, thing)))
            candidates.append((best_score(found), found[:1]))
    best = max(range(len(options)), key=lambda index: candidates[index][0])
    score, evidence = candidates[best]
    shares = tuple(found[0] for found in candidates) if seen else ()
    if score < run.plausible and not run.forced:
        raise Unseen("any of those places")
    return Verdict(options[best].words, max(score, 1 / len(options)), evidence or hits, shares=shares)
