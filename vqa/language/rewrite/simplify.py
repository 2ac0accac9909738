"""Turns a parse into its plainest program, and sees what kind of query it really is."""

from msgspec.structs import replace

from vqa.language.grammar.compose import ACTION
from vqa.language.lexicon import STATES, is_animate, sense
from vqa.language.rewrite.choices import choose
from vqa.language.rewrite.plain import plain
from vqa.language.rewrite.pronouns import resolve_pronouns
from vqa.language.syntax import (
    Ask,
    Choose,
    Compare,
    Condition,
    Event,
    Gap,
    Joined,
    Option,
    Order,
    Query,
    Relative,
    Thing,
    Which,
    amend,
    events,
    is_condition,
    is_ref,
    names_of,
    on_events,
    on_refs,
    transform,
)
from vqa.language.wording import describe

ANYTHING = Event("do", target=Gap(ACTION))


def simplify(query: Query) -> Query:
    query = transform(resolve_pronouns(query), plain)
    return _sharpen(query) if isinstance(query, Ask) else query


def _sharpen(query: Ask) -> Query:
    condition = query.condition
    limits = (limit for event in events(condition) for limit in event.times)
    if either := next((x for x in limits if isinstance(x, Relative) and x.relation == "before or after"), None):
        untimed = on_events(condition, lambda e: replace(e, times=tuple(t for t in e.times if t != either)))
        return Order(untimed, either.anchor)
    if query.what == "gap" and query.options:
        return choose(condition, query.options)
    if query.what == "gap" and isinstance(condition, Event) and replace(condition, ongoing=False) == ANYTHING:
        return replace(query, what="timeline")
    if query.what in ("truth", "margin") and isinstance(condition, Event) and condition.than:
        return _comparison(condition, margin=query.what == "margin")
    if query.what != "truth":
        return query
    if isinstance(condition, Joined) and condition.op == "or" and not condition.inclusive and all(_labels(condition)):
        pick = next((event.pick for event in events(condition) if event.pick), None)
        options = map(Option, _labels(condition), (amend(part, pick=None) for part in condition.parts), strict=True)
        return Choose(tuple(options), pick, or_truth=pick is None)
    if isinstance(condition, Event) and condition.pick in (1, -1, "longest", "shortest") and condition.verb != "equal":
        return Ask("truth", _is_foremost(condition))
    return query


def _labels(alternatives: Joined[Condition]) -> list[str]:
    """How to name each alternative; "" for one too vague to be chosen, as in "a shelf or something"."""
    if alternatives.texts:
        return ["" if text.startswith(("something", "anything")) else text for text in alternatives.texts]
    several_agents = len({str(event.agent) for event in events(alternatives)}) > 1
    return [describe(part, with_agent=several_agents) if isinstance(part, Event) else "" for part in alternatives.parts]


def _comparison(event: Event, *, margin: bool) -> Compare:
    left, rival = replace(event, pick=None, than=None), event.than
    if is_condition(rival):
        right = rival
    else:  # "longer than the girl", "longer than the book"
        other = rival if is_ref(rival) else None
        replaced = left.agent if any(map(is_animate, names_of(other))) else next(reversed(left.refs()), None)
        right = on_refs(left, lambda ref: other if ref and ref is replaced else ref)
    return Compare(left, right, event.pick or "longest", "margin" if margin else "")


def _is_foremost(event: Event) -> Event:
    """First of the things held, in "Was he holding the cup first?"; of all he did, in "Did he wave first?"."""
    thing = event.target or next((item.ref for item in event.obliques), None)
    if thing and (event.ongoing or sense(event.verb) in STATES):
        opened = on_refs(event, lambda ref: Gap(Thing()) if ref is thing else ref)
        return Event("equal", agent=thing, target=Which(opened))
    everything = Event("do", agent=event.agent, target=Gap(ACTION), times=event.times, pick=event.pick)
    return Event("equal", agent=Which(replace(event, pick=None)), target=Which(everything))
