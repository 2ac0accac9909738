"""Turns a query's hits into an answer."""

from dataclasses import replace
from typing import Any

from msgspec import structs

from vqa.graph.timeline import clock
from vqa.reasoning.program.events import COLOURS, QUALITIES
from vqa.reasoning.program.executor import Executor, Unanswerable, in_words
from vqa.reasoning.program.grammar.compose import ACTION, FOOTAGE
from vqa.reasoning.program.hits import (
    Hit,
    best_score,
    by_filler,
    measure,
    occasions,
    overlap,
    ranked,
    strongest,
    total_time,
)  # fmt: skip
from vqa.reasoning.program.matching import LIKELY, senses_of
from vqa.reasoning.program.nodes import (
    Ask,
    Choose,
    Compare,
    Event,
    Not,
    Order,
    Query,
    Thing,
    Which,
    amend,
    events,
    gap_of,
)  # fmt: skip
from vqa.reasoning.program.timing import local_time, precedes
from vqa.reasoning.program.verdict import Verdict, yes_or_no
from vqa.reasoning.program.where import where
from vqa.vocabulary.lexicon import NOUNS, kinds

# A graph holds what can be seen, and so nothing about these.
_UNSEEN_VERBS = {"say", "hear", "think", "feel", "want", "know", "like", "love", "mean", "believe", "smell", "ask", "tell"}


def answer(run: Executor, query: Query) -> Verdict:
    if isinstance(query, Choose):
        return _choose(run, query)
    if isinstance(query, Order):
        return _order(run, query)
    if isinstance(query, Compare):
        return _compare(run, query)
    if any(event.verb in _UNSEEN_VERBS for event in events(query.condition)):
        raise Unanswerable("the graph holds only what can be seen, not speech, sound or thoughts")
    return _ASKERS[query.what](run, query)


def _truth(run: Executor, query: Ask) -> Verdict:
    probability = run.truth(query.condition)
    seen = ranked(hit for event in events(query.condition) for hit in run.find(event) if hit.score >= LIKELY)
    if probability < LIKELY or isinstance(query.condition, Not):
        for event in events(query.condition):
            _check_knowable(run, event)
            # A "no" about time shows when it did happen.
            seen += [hit for hit in run.find(structs.replace(event, times=())) if hit.score >= LIKELY]
    return yes_or_no(probability, seen)


def _check_knowable(run: Executor, event: Event) -> None:
    """Before saying no: would the graph have known?"""
    subject = event.agent
    if isinstance(subject, Thing) and subject.names and not subject.pronoun and (event.verb != "be" or event.obliques or event.quality):
        introduced = subject.text.split()[:1] in (["a"], ["an"], ["any"], ["some"]) or not subject.text
        if not introduced and (kinds(subject.names[0]).isdisjoint(NOUNS) or event.quality):
            run.assume(Event("be", agent=subject))
    if event.quality and not any(hit.score >= LIKELY for hit in run.find(structs.replace(event, times=()))):
        if QUALITIES.get(event.quality, event.quality) not in COLOURS or not _colours(run, Event("be", agent=subject)):
            raise Unanswerable(f"the graph doesn't say whether anything is {event.quality}")


def _gap(run: Executor, query: Ask) -> Verdict:
    gap = gap_of(query.condition)
    first = events(query.condition)[0]
    hits = [hit for hit in run.find(query.condition) if hit.filler and hit.score >= run.plausible]
    if not hits:
        raise Unanswerable(f"the video doesn't show {in_words(query.condition)}")
    # Among equals, the one that lasts longer is the likelier meaning; a time asked about decides by itself.
    groups = sorted(by_filler(hits), key=lambda group: (-round(max(h.value for h in group), 6), -total_time(group)))
    best = ranked(groups[0])
    assert best[0].filler
    name = best[0].filler.name
    rivals = sum(best_score(group) >= best[0].score for group in groups[1:]) if not first.times else 0
    return Verdict(_short(name) if gap and gap.head == ACTION else name, best[0].score * (0.9 if rivals else 1), best)


def _short(label: str) -> str:
    """ "putting a cup/glass somewhere" -> "putting a cup somewhere"."""
    return " ".join(word.partition("/")[0] for word in label.split())


def _when(run: Executor, query: Ask) -> Verdict:
    if query.condition == Event("be", agent=FOOTAGE):
        if (recorded := run.facts.graph.video.recorded_at) is None:
            raise Unanswerable("the video doesn't say when it was recorded")
        return Verdict(f"{local_time(recorded):%Y-%m-%d %H:%M}", 1.0)
    located = run.sight and not events(query.condition)
    hits = run.find(query.condition)[:3] if located else run.require(query.condition)
    if not hits:
        raise Unanswerable("the video has no scenes to search")
    asked = events(query.condition)[:1]
    if asked and asked[0].phase == "end":
        return Verdict(clock(hits[0].end), hits[0].score, [replace(h, start=h.fact.start) for h in hits], hits[0].end)
    best = hits[0]
    at_start = asked and (asked[0].phase == "start" or (best.fact.kind == "presence" and asked[0].verb != "be"))
    text = clock(best.start) if at_start else f"{clock(best.start)} to {clock(best.end)}"
    return Verdict(text, best.score, hits, best.start)


def _duration(run: Executor, query: Ask) -> Verdict:
    hits = run.require(query.condition)
    return _in_seconds(total_time([hit for group in occasions(hits) for hit in group]), hits)


def _in_seconds(amount: float, hits: list[Hit]) -> Verdict:
    shown = round(amount, 1)
    return Verdict(f"{shown:g} second{'' if shown == 1 else 's'}", best_score(hits), hits, amount)


def _counted(run: Executor, query: Ask) -> Verdict:
    for event in events(query.condition):
        for ref in event.refs():
            if isinstance(ref, Thing) and ref.names and not ref.pronoun and (query.what == "count" or ref is event.agent):
                if ref.definite or gap_of(event) is not event.agent:
                    _assume_exists(run, ref)
    everything = run.find(query.condition)
    hits = [hit for hit in everything if hit.score >= LIKELY]
    gap, others = gap_of(query.condition), events(query.condition)[0].refs()[1:]
    if not hits and gap and others and gap.head.names and kinds(gap.head.names[0]).isdisjoint(NOUNS):
        raise Unanswerable(f"the graph says nothing about {gap.head.names[0]}")
    if query.what == "times":
        groups = occasions(strongest(hits))
    else:
        comings = any(senses_of(event) & {"enter", "appear"} for event in events(query.condition))
        groups = by_filler(strongest(hits) if comings and not run.sight else hits)
    doubt = best_score(hit for hit in everything if hit.score < LIKELY)
    confidence = min([1 - doubt / 2, *map(best_score, groups)])
    return Verdict(str(len(groups)), confidence, [ranked(group)[0] for group in groups], len(groups))


def _assume_exists(run: Executor, thing: Thing) -> None:
    if not any(run.matcher.names(thing.names, (place.label,)) >= LIKELY for place in run.facts.places):
        run.assume(Event("be", agent=thing))


def _colours(run: Executor, condition: Any) -> list[tuple[float, str, Hit]]:
    found = []
    for hit in run.require(condition):
        if thing := hit.filler or hit.fact.agent:
            words = [QUALITIES.get(word, word) for name in thing.names for word in name.split()[:-1]]
            found += [(hit.score, word, hit) for word in words if word in COLOURS]
            if run.sight and (seen := run.sight.colour(thing)):
                found.append((hit.score * seen[1], seen[0], hit))
    return found


def _colour(run: Executor, query: Ask) -> Verdict:
    if not (found := _colours(run, query.condition)):
        raise Unanswerable("the graph doesn't say what colour that is")
    score, colour, hit = max(found, key=lambda item: item[0])
    return Verdict(colour, score, [hit])


def _choose(run: Executor, query: Choose) -> Verdict:
    found = [run.find(option.value) for option in query.options]
    scores = [run.truth(option.value) for option in query.options]
    if query.or_truth and not run.forced and (max(scores) < LIKELY or min(scores) >= LIKELY):
        return yes_or_no(max(scores), ranked(hit for hits in found for hit in hits if hit.score >= LIKELY))
    if max(scores) < run.plausible and not run.forced:
        raise Unanswerable("the video shows none of the alternatives")
    values = [
        score if isinstance(option.value, Not) else max((_value(run, hit) for hit in hits), default=0.0)
        for option, hits, score in zip(query.options, found, scores, strict=True)
    ]
    if query.pick:
        if min(scores) < run.plausible and len(scores) == 2 and not run.forced:
            missing = query.options[scores.index(min(scores))].value
            raise Unanswerable(f"the video doesn't show {in_words(missing)}")
        # From pixels, a question that compares events vouches for them, however faintly they were seen.
        bar = 0.0 if run.sight and len(scores) == 2 else min(run.plausible, max(scores))
        ranks = [(measure(strongest(hits), query.pick), value) if hits and best_score(hits) >= bar else (-1e18, value)
                 for hits, value in zip(found, values, strict=True)]  # fmt: skip
        index = ranks.index(max(ranks))
        confidence = 1 / len(scores) + (1 - 1 / len(scores)) * min(sorted(scores)[-2:])
    else:
        index = values.index(max(values))
        sharp = [(value + 0.02) ** 3 for value in values]
        confidence = sharp[index] / sum(sharp)
    hits = [] if isinstance(query.options[index].value, Not) else ranked(strongest(found[index]))
    return Verdict(query.options[index].words if run.forced else _option_name(query, index, hits), confidence, hits)


def _value(run: Executor, hit: Hit) -> float:
    """Someone who picks an excerpt is pointing at it, so of several true answers the one that fills it is meant."""
    if not run.facts.is_excerpt or run.sight:
        return hit.value
    length = run.facts.end - run.facts.start + 1e-6
    story = [hit.fact, *(fact for fact in hit.support[-1:] if fact.kind == "action")]
    told = max(fact.end for fact in story) - min(fact.start for fact in story)
    return hit.score * (0.3 + 0.4 * told / length + 0.3 * (hit.fact.end - hit.fact.start) / length)


def _option_name(query: Choose, index: int, hits: list[Hit]) -> str:
    """The option without its article; one that only describes a thing gives way to the thing's name."""
    words = query.options[index].words.split()
    described = any(isinstance(ref, Which) for event in events(query.options[index].value) for ref in event.refs())
    if described and words[0] == "the" and hits and hits[0].fact.roles and (thing := hits[0].fact.roles[0].filler):
        return thing.name
    return " ".join(words[1:] if words[0] in ("the", "a", "an", "some") else words)


def _order(run: Executor, query: Order) -> Verdict:
    hits, anchors = (run.require(part) if not run.sight else strongest(run.find(part)) for part in (query.condition, query.anchor))
    if run.sight and not run.forced:
        run.assume(query.condition)
        run.assume(query.anchor)
    pairs = [(hit, anchor) for hit in hits for anchor in anchors if hit.fact is not anchor.fact]
    if not pairs:
        raise Unanswerable("the video doesn't show both events")
    if query.lag:
        hit, anchor = min(pairs, key=lambda pair: abs(overlap(_span(pair[0]), _span(pair[1]))))
        lag = -overlap(_span(hit), _span(anchor))
        return _in_seconds(lag if lag >= 0 else abs(hit.start - anchor.start), [hit, anchor])
    before = [precedes(_span(hit), _span(anchor)) for hit, anchor in pairs]
    after = [precedes(_span(anchor), _span(hit)) for hit, anchor in pairs]
    if max(before) == max(after) < LIKELY and not run.forced:
        raise Unanswerable("the two start together")
    earlier = sum(before) > sum(after) or (sum(before) == sum(after) and measure(hits, 1) > measure(anchors, 1))
    share = sum(before if earlier else after) / (sum(before) + sum(after))
    certainty = min(best_score(hits), best_score(anchors)) * min(1.0, share / 0.9)
    return Verdict("before" if earlier else "after", 0.5 + certainty / 2, [hits[0], anchors[0]])


def _span(hit: Hit) -> tuple[float, float]:
    return hit.start, hit.end


def _compare(run: Executor, query: Compare) -> Verdict:
    if query.measure == "count":
        counts = [_counted(run, Ask("count", side)) for side in (query.left, query.right)]
        lead = ((counts[0].amount or 0) - (counts[1].amount or 0)) * (1 if query.pick == "most" else -1)
        return Verdict("yes" if lead > 0 else "no", min(c.confidence for c in counts), counts[0].hits + counts[1].hits)
    left, right = (run.require(amend(side, pick=None)) for side in (query.left, query.right))
    if query.measure == "margin":
        return _in_seconds(abs(total_time(left) - total_time(right)), [left[0], right[0]])
    wins = measure(left, query.pick) > measure(right, query.pick)
    return Verdict("yes" if wins else "no", min(best_score(left), best_score(right)), [left[0], right[0]])


_ASKERS = {
    "truth": _truth, "videos": _truth, "video count": _truth, "gap": _gap, "when": _when, "duration": _duration, "margin": _duration,
    "count": _counted, "times": _counted, "where": where, "place": where, "colour": _colour,
}  # fmt: skip
