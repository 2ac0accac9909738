"""Answers that weigh events against each other: which of these, before or after, longer than."""

from vqa.language.matching import LIKELY
from vqa.language.syntax import (
    Choose,
    Compare,
    Condition,
    Not,
    Option,
    Order,
    Which,
    amend,
    events,
)
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.execute.hits import Hit, best_score, measure, ranked, strongest, total_time
from vqa.reasoning.program.verdict import Unanswerable, Unseen, Verdict, in_seconds, stated, yes_or_no
from vqa.reasoning.temporal import overlap, precedes


def best_option(run: Executor, query: Choose) -> Verdict:
    conditions = [option.value for option in query.options]
    scores = [run.truth(condition) for condition in conditions]
    found = [[] if isinstance(condition, Not) else run.find(condition) for condition in conditions]
    if not run.forced:
        if query.or_truth and (max(scores) < LIKELY or min(scores) >= LIKELY):
            return yes_or_no(max(scores), ranked(hit for hits in found for hit in hits if hit.score >= LIKELY))
        if max(scores) < run.plausible:
            raise Unseen("any of the alternatives")
        if query.pick and len(scores) == 2 and min(scores) < run.plausible:
            raise Unseen.of(conditions[scores.index(min(scores))])
    values = [max((_value(run, hit) for hit in hits), default=score) for hits, score in zip(found, scores, strict=True)]
    shares: tuple[float, ...] = ()
    if query.pick:
        # From pixels, a question that compares two events vouches for them, however faintly they were seen.
        bar = 0.0 if run.grounder and len(scores) == 2 else min(run.plausible, max(scores))
        ranks = [measure(strongest(hits), query.pick) if hits and best_score(hits) >= bar else -1e18 for hits in found]
        if isinstance(query.pick, int) and len(scores) == 2 and (lead := _lead_in_pictures(*found)):
            ranks = [lead * query.pick, 0.0]
        index = max(range(len(found)), key=lambda n: (ranks[n], values[n]))
        confidence = 1 / len(scores) + (1 - 1 / len(scores)) * min(sorted(scores)[-2:])
    else:
        index = values.index(max(values))
        sharp = [(value + weights.CHOICE_SMOOTHING) ** weights.CHOICE_SHARPNESS for value in values]
        shares = tuple(value / sum(sharp) for value in sharp)
        confidence = shares[index]
    option, hits = query.options[index], ranked(strongest(found[index]))
    return Verdict(option.words if run.forced else _name(option, hits), confidence, hits, shares=shares)


def _lead_in_pictures(one: list[Hit], other: list[Hit]) -> float:
    """By how many seconds the pictures put `one` before `other`; 0 when they don't show both."""
    first, second = (next((h.fact.centre for h in hits if h.fact.centre is not None), None) for hits in (one, other))
    return 0.0 if first is None or second is None else second - first


def _value(run: Executor, hit: Hit) -> float:
    """Whoever picks an excerpt is pointing at it, so of several true answers the one that fills it is meant."""
    if not run.facts.is_excerpt or run.grounder:
        return hit.value
    length = run.facts.end - run.facts.start + 1e-6
    story = [hit.fact, *(fact for fact in hit.support[-1:] if fact.kind == "action")]
    told = max(fact.end for fact in story) - min(fact.start for fact in story)
    return hit.score * (
        weights.WINDOW_BASE
        + weights.WINDOW_FILLED_BY_STORY * told / length
        + weights.WINDOW_FILLED_BY_FACT * (hit.fact.end - hit.fact.start) / length
    )


def _name(option: Option[Condition], hits: list[Hit]) -> str:
    """The option without its article. One that only describes a thing gives way to the thing's name."""
    first, _, rest = option.words.partition(" ")
    described = any(isinstance(ref, Which) for event in events(option.value) for ref in event.refs())
    if described and first == "the" and hits and hits[0].fact.roles and (thing := hits[0].fact.roles[0].filler):
        return thing.name
    return rest if rest and first in ("the", "a", "an", "some") else option.words


def order(run: Executor, query: Order) -> Verdict:
    hits, anchors = run.require(query.condition), run.require(query.anchor)
    pairs = [(hit, anchor) for hit in hits for anchor in anchors if hit.fact is not anchor.fact]
    if not pairs:
        raise Unanswerable("those are one and the same event")
    if query.lag:
        hit, anchor = min(pairs, key=lambda pair: abs(overlap(pair[0].span, pair[1].span)))
        pause = -overlap(hit.span, anchor.span)
        return in_seconds(pause if pause >= 0 else abs(hit.start - anchor.start), [hit, anchor])
    before = [precedes(hit.span, anchor.span) for hit, anchor in pairs]
    after = [precedes(anchor.span, hit.span) for hit, anchor in pairs]
    if max(before) == max(after) < LIKELY and not run.forced:
        raise Unanswerable("the two start together")
    earlier = (sum(before), measure(hits, 1)) > (sum(after), measure(anchors, 1))
    if lead := _lead_in_pictures(run.find(query.condition), run.find(query.anchor)):
        earlier = lead > 0
    share = sum(before if earlier else after) / (sum(before) + sum(after))
    certainty = min(best_score(hits), best_score(anchors)) * min(1.0, share / weights.CLEAR_ORDER_SHARE)
    return Verdict("before" if earlier else "after", 0.5 + certainty / 2, [hits[0], anchors[0]])


def compare(run: Executor, query: Compare) -> Verdict:
    if query.measure == "count":
        left, right = ([hit for hit in run.find(side) if hit.score >= LIKELY] for side in (query.left, query.right))
        lead = len({hit.filler for hit in left}) - len({hit.filler for hit in right})
        wins = lead > 0 if query.pick == "most" else lead < 0
        return stated(wins, min((hit.score for hit in left + right), default=1.0), left + right)
    left, right = (run.require(amend(side, pick=None)) for side in (query.left, query.right))
    if query.measure == "margin":
        return in_seconds(abs(total_time(left) - total_time(right)), [left[0], right[0]])
    wins = measure(left, query.pick) > measure(right, query.pick)
    return stated(wins, min(best_score(left), best_score(right)), [left[0], right[0]])
