"""One event in its plainest form, in which every role holds a single reference."""

from msgspec.structs import replace

from vqa.language.rewrite.idioms import without_idioms
from vqa.language.syntax import (
    Condition,
    Event,
    Gap,
    Joined,
    Node,
    Not,
    Ref,
    Relative,
    Thing,
    Which,
    events,
    fill_gap,
    gap_of,
    on_events,
    on_refs,
)


def plain(node: Node) -> Node:
    if isinstance(node, Joined) and len(set(node.parts)) == 1:
        return node.parts[0]
    return on_events(without_idioms(node), _plain) if isinstance(node, Event) else node


def _plain(event: Event) -> Condition:
    if event.verb == "equal":
        return _identity(event)
    for limit in event.times:
        if isinstance(limit, Relative) and limit.relation == "before and after":
            sides = (replace(event, times=(replace(limit, relation=side),)) for side in ("before", "after"))
            return Joined("and", tuple(map(_plain, sides)))
    return _lifted(_excluding(event))


def _excluding(event: Event) -> Event:
    """Moves "besides X" onto what is asked for, or else onto the last vague participant."""
    besides = next((item for item in event.obliques if item.preposition == "besides"), None)
    if besides is None:
        return event
    event = replace(event, obliques=tuple(item for item in event.obliques if item is not besides))
    vague = (ref for ref in event.refs()[::-1] if isinstance(ref, Thing) and not ref.definite)
    if (opened := gap_of(event) or next(vague, None)) is None:
        return event
    gap = Gap(opened.head if isinstance(opened, Gap) else opened, besides.ref)
    return on_refs(event, lambda ref: gap if ref == opened else ref)


def _identity(event: Event) -> Condition:
    """A time belongs inside the relative clause, and "What was the thing he held?" asks that clause itself."""

    def at_that_time(condition: Condition) -> Condition:
        return on_events(condition, lambda inner: replace(inner, times=inner.times + event.times))

    def timed(ref: Ref | None) -> Ref | None:
        return replace(ref, condition=at_that_time(ref.condition)) if isinstance(ref, Which) else ref

    agent, target = event.agent, event.target
    if isinstance(target, Which) and (gap := gap_of(target.condition)):
        inner = at_that_time(target.condition)
        if isinstance(agent, Gap):
            return fill_gap(inner, agent) if agent.head.names and not gap.head.names else inner
        if isinstance(agent, Thing) and agent.pronoun == "it":
            return fill_gap(inner, gap.head)
    if isinstance(agent, Which) and (events(agent.condition)[0].pick or not isinstance(target, Which)):
        return _lifted(replace(event, agent=timed(agent), times=()))
    return _lifted(replace(event, target=timed(target), times=()))


def _lifted(event: Event) -> Condition:
    """Makes "he held A but not B" into "he held A, and not: he held B"."""
    group = next((ref for ref in event.refs() if isinstance(ref, Joined | Not)), None)
    if group is None:
        return event

    def with_part(part: Ref) -> Condition:
        return _lifted(on_refs(event, lambda ref: part if ref is group else ref))

    if isinstance(group, Not):
        return Not(with_part(group.part))
    texts = tuple(getattr(part, "text", "") for part in group.parts)
    return Joined(group.op, tuple(map(with_part, group.parts)), group.inclusive, texts)
