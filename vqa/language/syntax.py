"""The program's operators. References name things, conditions match moments, and queries ask."""

from collections.abc import Callable, Iterator
from typing import Literal, TypeGuard, cast

from msgspec import Struct
from msgspec.structs import astuple, replace

from vqa.language.time_words import TimeRelation

# 1 is the first, 2 the second, -1 the last.
Pick = int | Literal["longest", "shortest", "most", "least"]
Operator = Literal["and", "or"]


class Node(Struct, frozen=True, cache_hash=True):
    def __str__(self) -> str:
        names = self.__struct_fields__
        defaults = dict(zip(names[::-1], self.__struct_defaults__[::-1], strict=False))
        shown = [
            f"{name}={_show(value)}" if name in defaults else _show(value)
            for name, value in zip(names, astuple(self), strict=True)
            if value != defaults.get(name, ...) and name not in ("text", "texts", "position")
        ]
        return f"{type(self).__name__}({', '.join(shown)})"


def _show(value: object) -> str:
    return f"[{', '.join(map(_show, value))}]" if isinstance(value, tuple) else str(value)


# References


class Thing(Node, frozen=True):
    """Entities by name; any entity when there is none."""

    names: tuple[str, ...] = ()  # alternatives
    modifiers: tuple[str, ...] = ()
    definite: bool = False
    pronoun: str = ""
    number: int = 1  # at least this many
    every: bool = False
    pick: Pick | None = None
    text: str = ""
    position: int = -1

    def __str__(self) -> str:
        if self.pick or self.number > 1 or self.every:
            return super().__str__()
        return " ".join([*self.modifiers, "/".join(self.names) or "anything"])


class Gap(Node, frozen=True):
    """The role that is asked about. `head` says what may fill it."""

    head: Thing
    besides: Ref | None = None


class Which(Node, frozen=True):
    """Whatever fills the gap in a condition: "the thing he took"."""

    condition: Condition
    text: str = ""


class Joined[Part](Node, frozen=True):
    """Several references, or several conditions."""

    op: Operator
    parts: tuple[Part, ...]
    inclusive: bool = False  # "either ... or": a yes/no question, not a choice
    texts: tuple[str, ...] = ()


class Not[Part](Node, frozen=True):
    part: Part


# Times


class Relative(Node, frozen=True):
    relation: TimeRelation
    anchor: Condition
    immediately: bool = False


class Clock(Node, frozen=True):
    """Seconds into the video; a share of its length; seconds from either edge; hours of the day; or days."""

    start: float
    end: float
    scale: Literal["seconds", "share", "from start", "from end", "day", "weekday", "days ago"] = "seconds"


# Conditions


class Oblique(Node, frozen=True):
    preposition: str
    ref: Ref | None  # None while the preposition is stranded: "sit on"


class Event(Node, frozen=True):
    """Matches actions and relations. "be" matches presence and position, "do" any action, "equal" identity."""

    verb: str
    particle: str = ""
    agent: Ref | None = None
    target: Ref | None = None
    obliques: tuple[Oblique, ...] = ()
    times: tuple[Limit, ...] = ()
    pick: Pick | None = None
    other_verbs: tuple[str, ...] = ()  # from "watching/reading"
    quality: str = ""  # "open", "red"
    ongoing: bool = False
    phase: Literal["", "start", "end"] = ""
    mood: Literal["", "next", "future", "possible"] = ""
    repeats: tuple[int, int] | None = None  # fewest and most times
    lasts: tuple[float, float] | None = None  # fewest and most seconds
    how: str = ""  # an adverb such as "quickly", which no graph records
    manner: Literal["", "together", "throughout", "again"] = ""
    than: Condition | Ref | None = None  # the other side of a comparison by `pick`

    def refs(self) -> list[Ref]:
        return [ref for ref in (self.agent, self.target, *(item.ref for item in self.obliques)) if ref]


class Described(Node, frozen=True):
    """A moment in free words, matched by embeddings, and by its parse when it has one."""

    words: str
    parsed: Condition | None = None


# Queries


Wanted = Literal[
    "truth",
    "gap",
    "where",
    "place",
    "when",
    "duration",
    "count",
    "times",
    "colour",
    "videos",
    "video count",
    "every video",
    "margin",
    "timeline",
]


class Ask(Node, frozen=True):
    what: Wanted
    condition: Condition
    options: tuple[Option[Choice], ...] = ()


class Option[Part](Node, frozen=True):
    words: str
    value: Part


class Choose(Node, frozen=True):
    """The option whose condition holds best, or comes first by `pick`."""

    options: tuple[Option[Condition], ...]
    pick: Pick | None = None
    or_truth: bool = False  # when none or all hold, answer no or yes


class Order(Node, frozen=True):
    """Is `condition` before or after `anchor`? With `lag`, by how long?"""

    condition: Condition
    anchor: Condition
    lag: bool = False


class Compare(Node, frozen=True):
    """Does `left` win over `right` by `pick`?"""

    left: Condition
    right: Condition
    pick: Pick
    measure: Literal["", "count", "margin"] = ""


type Ref = Thing | Gap | Which | Joined[Ref] | Not[Ref]
type Condition = Event | Joined[Condition] | Not[Condition] | Described
type Choice = Ref | Oblique | Condition  # "a cup", "under the table", "waving"
type Limit = Relative | Clock
type Query = Ask | Choose | Order | Compare


def walk(node: object, *, nested: bool = True) -> Iterator[Node]:
    """Every node under `node`. Without `nested`, it stays out of times and relative clauses."""
    if isinstance(node, tuple):
        for item in node:
            yield from walk(item, nested=nested)
    elif isinstance(node, Node):
        yield node
        if nested or not isinstance(node, Which | Relative):
            yield from walk(astuple(node), nested=nested)


def transform[N](node: N, change: Callable[[Node], Node | None], *, nested: bool = True) -> N:
    """A copy with `change` applied to every node that `walk` gives, from the leaves up.

    `change` gives a reference for a reference, and a condition for a condition.
    """
    if isinstance(node, tuple):
        return cast(N, tuple(transform(item, change, nested=nested) for item in node))
    if not isinstance(node, Node):
        return node
    if nested or not isinstance(node, Which | Relative):
        return cast(N, change(type(node)(*transform(astuple(node), change, nested=nested))))
    return cast(N, change(node))


def events(condition: Node | None) -> list[Event]:
    """The events that a condition joins, without those that they refer to. Any other node has none."""
    if isinstance(condition, Joined):
        return [event for part in condition.parts for event in events(part)]
    if isinstance(condition, Not):
        return events(condition.part)
    return [condition] if isinstance(condition, Event) else []


def is_condition(node: Node | None) -> TypeGuard[Condition]:
    return isinstance(node, Described) or bool(events(node))


def is_ref(node: Node | None) -> TypeGuard[Ref]:
    return isinstance(node, Thing | Gap | Which | Joined | Not) and not events(node)


def on_events(condition: Condition, change: Callable[[Event], Condition]) -> Condition:
    if isinstance(condition, Joined):
        return replace(condition, parts=tuple(on_events(part, change) for part in condition.parts))
    if isinstance(condition, Not):
        return Not(on_events(condition.part, change))
    return change(condition) if isinstance(condition, Event) else condition


def amend(condition: Condition, **changes: object) -> Condition:
    return on_events(condition, lambda event: replace(event, **changes))


def gap_of(condition: Condition) -> Gap | None:
    return next((ref for event in events(condition) for ref in event.refs() if isinstance(ref, Gap)), None)


def names_of(ref: Node | None) -> tuple[str, ...]:
    """The nouns of a thing, or of a gap's head; none for any other node."""
    head = ref.head if isinstance(ref, Gap) else ref
    return head.names if isinstance(head, Thing) else ()


def with_oblique(condition: Condition, extra: Oblique) -> Condition:
    return on_events(condition, lambda event: replace(event, obliques=(*event.obliques, extra)))


def on_refs(event: Event, change: Callable[[Ref | None], Ref | None]) -> Event:
    obliques = tuple(Oblique(item.preposition, change(item.ref)) for item in event.obliques)
    return replace(event, agent=change(event.agent), target=change(event.target), obliques=obliques)


def fill_gap(condition: Condition, ref: Ref) -> Condition:
    return on_events(condition, lambda event: on_refs(event, lambda old: ref if isinstance(old, Gap) else old))
