"""Turns a query's hits into an answer."""

from dataclasses import replace

from msgspec import structs

from vqa.graph.timeline import clock
from vqa.language.grammar.compose import THE_VIDEO
from vqa.language.lexicon import COLOURS, NOUNS, QUALITIES, kinds
from vqa.language.matching import LIKELY, senses_of
from vqa.language.syntax import (
    Ask,
    Choose,
    Compare,
    Condition,
    Described,
    Event,
    Not,
    Order,
    Query,
    Ref,
    Thing,
    events,
    gap_of,
    names_of,
    walk,
)
from vqa.perception.direction import CLEAR
from vqa.reasoning.program import weights
from vqa.reasoning.program.answers.comparisons import best_option, compare, order
from vqa.reasoning.program.answers.summary import summary
from vqa.reasoning.program.answers.where import where
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.execute.hits import Hit, best_score, by_filler, occasions, ranked, strongest, total_time
from vqa.reasoning.program.execute.timing import local_time, recording_time
from vqa.reasoning.program.grounding.motion import is_told_by_motion
from vqa.reasoning.program.verdict import UNSEEN_VERBS, Unanswerable, Undirected, Unseen, Verdict, in_seconds, yes_or_no

_TIMES_FROM_PIXELS = 0.6  # how often the span is about right, when the action is there


def answer(run: Executor, query: Query) -> Verdict:
    if isinstance(query, Choose | Compare):
        verdict = best_option(run, query) if isinstance(query, Choose) else compare(run, query)
        if verdict.value is True:
            _check_qualities(run, query)
        return verdict
    if isinstance(query, Order):
        return order(run, query)
    if any(event.verb in UNSEEN_VERBS for event in events(query.condition)) and not _likely(run, query.condition):
        raise Unanswerable("the graph holds only what can be seen, not speech, sound or thoughts")
    return _ASKERS[query.what](run, query)


def _likely(run: Executor, condition: Condition) -> list[Hit]:
    return [hit for hit in run.find(condition) if hit.score >= LIKELY]


def _is_unknown(ref: Ref | None) -> bool:
    return any(kinds(name).isdisjoint(NOUNS) for name in names_of(ref))


def _truth(run: Executor, query: Ask) -> Verdict:
    probability = run.truth(query.condition)
    seen = ranked(hit for event in events(query.condition) for hit in _likely(run, event))
    if seen:
        _check_qualities(run, query)
    if probability < LIKELY or isinstance(query.condition, Not):
        for event in events(query.condition):
            at_other_times = _likely(run, structs.replace(event, times=()))
            if not at_other_times:
                _check_knowable(run, event)
            seen += at_other_times
    verdict = yes_or_no(probability, seen)
    verdict.is_settled = bool(run.grounder) and _is_settled(run, query.condition, probability)
    return verdict


def _is_settled(run: Executor, condition: Condition, probability: float) -> bool:
    """From pixels: whether motion or direction decides, which stills can't overrule."""
    if not isinstance(condition, Event):
        return False
    opposed = [hit for hit in run.find(condition) if hit.direction < LIKELY <= hit.fact.score]
    if probability < LIKELY and any(hit.direction > 1 - CLEAR for hit in opposed):
        raise Undirected(f"it may be {opposed[0].fact.label} or the opposite; I can't tell which way it goes")
    return is_told_by_motion(condition, run.facts) or (probability < LIKELY and bool(opposed))


def _check_qualities(run: Executor, query: Query) -> None:
    """Before resting on a match: did it take a word on trust?"""
    for node in walk(query):
        doubtful = (word for word in node.modifiers if word in run.unverified) if isinstance(node, Thing) else iter(())
        if unknown := node.how if isinstance(node, Event) else next(doubtful, ""):
            raise Unanswerable(f'the graph doesn\'t record qualities such as "{unknown}"')


def _check_knowable(run: Executor, event: Event) -> None:
    """Before saying no: would the graph have known?"""
    subject = event.agent
    only_exists = event.verb == "be" and not event.obliques and not event.quality
    if isinstance(subject, Thing) and subject.text and not only_exists:
        is_indefinite = subject.text.split()[0] in ("a", "an", "any", "some")
        if not is_indefinite and (_is_unknown(subject) or event.quality):
            run.assume(Event("be", agent=subject))
    for extra in (item for item in event.obliques if _is_unknown(item.ref)):
        rest = structs.replace(event, obliques=tuple(item for item in event.obliques if item is not extra))
        says_nothing = [h for h in _likely(run, rest) if all(r.preposition != extra.preposition for r in h.fact.roles)]
        if says_nothing and not _likely(run, Event("be", agent=extra.ref)):
            raise Unanswerable(f"the graph says nothing about {names_of(extra.ref)[0]}")
    is_colour = QUALITIES.get(event.quality, event.quality) in COLOURS
    if event.quality and not (is_colour and _colours(run, Event("be", agent=subject))):
        raise Unanswerable(f"the graph doesn't say whether anything is {event.quality}")


def _gap(run: Executor, query: Ask) -> Verdict:
    """The best filler. Among equals the one that lasts longer is meant, and the others join the evidence."""
    hits = [hit for hit in run.find(query.condition) if hit.filler and hit.score >= run.plausible]
    if not hits:
        raise Unseen.of(query.condition)
    if run.grounder and all(hit.fact.kind == "presence" and not hit.support for hit in hits):
        hits = max(by_filler(strongest(hits)), key=total_time)  # all are there, so the one that shows most is meant
    best, *others = sorted(
        map(ranked, by_filler(hits)), key=lambda group: (-round(group[0].value, 6), -total_time(group))
    )
    rivals = [group[0] for group in others if group[0].value >= best[0].value - 1e-6]
    name = " ".join(word.partition("/")[0] for word in best[0].filler.name.split()) if best[0].filler else ""
    return Verdict(name, best[0].score * (weights.WITH_EQUAL_RIVALS if rivals else 1), best + rivals)


def _when(run: Executor, query: Ask) -> Verdict:
    if query.condition == Event("be", agent=THE_VIDEO):
        return Verdict(f"{local_time(recording_time(run.facts)):%Y-%m-%d %H:%M}", 1.0)
    # A description is taken to be true, so its best match counts however faint it is.
    searched = (
        run.find(query.condition)[: weights.FAINT_MOMENTS]
        if run.grounder and isinstance(query.condition, Described)
        else []
    )
    hits = searched or run.require(query.condition)
    best, asked = hits[0], next(iter(events(query.condition)), Event("be"))
    if asked.phase == "end":
        return Verdict(
            clock(best.end), best.score, [replace(hit, start=hit.fact.start) for hit in hits], float(best.end)
        )
    at_start = asked.phase == "start" or (best.fact.kind == "presence" and asked.verb != "be")
    text = clock(best.start) if at_start else f"{clock(best.start)} to {clock(best.end)}"
    trust = _TIMES_FROM_PIXELS if run.grounder and best.fact.kind != "presence" else 1.0
    return Verdict(text, trust * best.score, hits, float(best.start))


def _duration(run: Executor, query: Ask) -> Verdict:
    hits = run.require(query.condition)
    return in_seconds(total_time([hit for group in occasions(hits) for hit in group]), hits)


def _counted(run: Executor, query: Ask) -> Verdict:
    hits, asked = _likely(run, query.condition), events(query.condition)
    if not hits:
        for event in asked:
            _check_countable(run, event)
    comings = any(senses_of(event) & {"enter", "appear"} for event in asked) and not run.grounder
    groups = occasions(strongest(hits)) if query.what == "times" else by_filler(strongest(hits) if comings else hits)
    doubt = best_score(hit for hit in run.find(query.condition) if hit.score < LIKELY)
    confidence = min([1 - doubt / 2, *map(best_score, groups)])
    return Verdict(str(len(groups)), confidence, [ranked(group)[0] for group in groups], len(groups))


def _check_countable(run: Executor, event: Event) -> None:
    """Before saying zero: is what the question takes for granted there, and could the graph have counted?"""
    gap = gap_of(event)
    for ref in event.refs():
        is_named = isinstance(ref, Thing) and ref.names and not ref.pronoun
        if is_named and (ref is event.agent or (gap and getattr(ref, "definite", False))):
            run.assume(Event("be", agent=ref))
    if _is_unknown(gap) and len(event.refs()) > 1:
        raise Unanswerable(f"the graph says nothing about {names_of(gap)[0]}")


def _colours(run: Executor, condition: Condition) -> list[Verdict]:
    found = []
    for hit in run.require(condition):
        if thing := hit.filler or hit.fact.agent:
            words = [QUALITIES.get(word, word) for name in thing.names for word in name.split()[:-1]]
            found += [Verdict(word, hit.score, [hit]) for word in words if word in COLOURS]
            if run.grounder and (seen := run.grounder.colour(thing)):
                found.append(Verdict(seen[0], hit.score * seen[1], [hit]))
    return found


def _colour(run: Executor, query: Ask) -> Verdict:
    if not (found := _colours(run, query.condition)):
        raise Unanswerable("the graph doesn't say what colour that is")
    return max(found, key=lambda verdict: verdict.confidence)


_ASKERS = {
    **dict.fromkeys(("truth", "videos", "video count", "every video"), _truth),
    **dict.fromkeys(("duration", "margin"), _duration),
    **dict.fromkeys(("count", "times"), _counted),
    **dict.fromkeys(("where", "place"), where),
    "gap": _gap,
    "timeline": summary,
    "when": _when,
    "colour": _colour,
}
