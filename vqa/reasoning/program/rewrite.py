"""Turns a parse into its plainest program: pronouns resolved, coordination lifted, choices made explicit."""

from typing import Any

from msgspec.structs import replace

from vqa.reasoning.program.grammar.compose import (
    ACTION,
    IMPLIED,
    PHASES,
    SHOWS,
    SUBJECT,
    as_event,
    as_scene,
    is_eventive,
)
from vqa.reasoning.program.nodes import (
    Ask,
    Choose,
    Compare,
    Event,
    Gap,
    Joined,
    Node,
    Not,
    Oblique,
    Option,
    Order,
    Query,
    Relative,
    Thing,
    Which,
    amend,
    events,
    fill_gap,
    gap_of,
    on_events,
    on_refs,
    transform,
    walk,
)  # fmt: skip
from vqa.vocabulary.lexicon import (
    CONVERSES,
    IDIOMS,
    SENSES,
    STATES,
    gerund,
    is_animate,
    kinds,
    noun,
    sense,
    verb_lemma,
)

SAME_AGENT = Thing(pronoun="same agent")  # whoever does the main event; known only when it runs
_ON_THE_BODY = {("in", "hand"): "hold", ("in", "arm"): "hold", ("on", "head"): "wear", ("on", "foot"): "wear"}
_LENGTHS = ("longest", "shortest")


def simplify(query: Query) -> Query:
    query = transform(query, _inherit_agents)
    query = transform(query, _PronounResolver(query))
    query = transform(query, plain)
    return _sharpen(query) if isinstance(query, Ask) else query


def _inherit_agents(node: Any) -> Any:
    """ "He sat after pouring": the one who pours is the one who sits."""
    if not isinstance(node, Event) or node.agent in (IMPLIED, SUBJECT):
        return node
    agent = node.agent
    if node.verb == "equal":
        inner = (event for ref in node.refs() if isinstance(ref, Which) for event in events(ref.condition))
        agent = next((event.agent for event in inner), None)
    agent = SAME_AGENT if isinstance(agent, Gap | Joined | Not) else agent

    def give(inner: Any) -> Any:
        return agent if inner in (IMPLIED, SUBJECT) else inner

    return replace(node, times=transform(node.times, give), than=transform(node.than, give))


class _PronounResolver:
    """Points a pronoun at a fitting noun in the question. "It" means the nearest thing before it."""

    def __init__(self, query: Query) -> None:
        asked = [gap.head for gap in walk(query) if isinstance(gap, Gap)]
        self._nouns: list[tuple[Thing, Any]] = []
        for node in walk(query):
            if isinstance(node, Which) and (gap := gap_of(node.condition)):
                self._nouns.append((gap.head, node))
            elif isinstance(node, Thing) and node.names and not node.pronoun and node not in asked:
                self._nouns.append((node, node))

    def __call__(self, node: Any) -> Any:
        if not isinstance(node, Thing) or node.pronoun not in ("he", "she", "they", "it"):
            return node
        fitting = [
            (head.position, ref)
            for head, ref in self._nouns
            if _can_mean(node, head) and (head.position < node.position or node.pronoun in ("he", "she"))
            and node not in walk(ref)
        ]  # fmt: skip
        nearest = max if node.pronoun == "it" else min
        return nearest(fitting, key=lambda pair: pair[0])[1] if fitting else node


def _can_mean(pronoun: Thing, head: Thing) -> bool:
    found = kinds(head.names[0]) if head.names else frozenset()
    if pronoun.pronoun == "it":
        return found.isdisjoint({"person", "place", "action"})
    if pronoun.pronoun == "they":
        return "person" in found
    ungendered = "person" in found and found.isdisjoint({"male", "female"}) and head.position < pronoun.position
    return pronoun.names[0] in found or ungendered


def plain(node: Any) -> Any:
    """One event in its plainest form. Several things in one role become several events."""
    if not isinstance(node, Event):
        return node
    event = _without_idioms(node)
    if event.verb == "equal":
        return _identity(event)
    if event.quality in ("alone", "empty") and (event.quality == "alone" or _is_place(event.agent)):
        here = event.obliques if event.quality == "alone" else (Oblique("in", event.agent),)
        others = Gap(Thing(("person",)), event.agent if event.quality == "alone" else None)
        return Not(Event("be", agent=others, obliques=here, times=event.times))
    if event.quality == "awake":
        return Not(replace(event, verb="sleep", quality=""))
    owned = event.verb in ("have", "own") and any("animal" in kinds(n) for n in getattr(getattr(event.target, "head", event.target), "names", ()))
    if owned or (event.verb in SHOWS and getattr(event.agent, "pronoun", "") == "it" and event.target):
        return amend(as_scene(event.target), times=event.times)
    if both := next((t for t in event.times if getattr(t, "relation", "") == "before and after"), None):
        sides = (replace(event, times=(replace(both, relation=side),)) for side in ("before", "after"))
        return Joined("and", tuple(map(plain, sides)))
    if (excluded := [item for item in event.obliques if item.preposition == "besides"]) and not events(excluded[0].ref):
        event = replace(event, obliques=tuple(item for item in event.obliques if item not in excluded))
        opened = gap_of(event) or next((ref for ref in event.refs()[::-1] if isinstance(ref, Thing) and not ref.definite), None)
        gap = Gap(opened.head if isinstance(opened, Gap) else opened or Thing(), excluded[0].ref)
        event = on_refs(event, lambda ref: gap if ref is not None and ref == opened else ref)
    return _lifted(event)


def _without_idioms(event: Event) -> Event:
    target, first = event.target, event.obliques[0] if event.obliques else None
    if isinstance(target, Thing) and target.names and not target.definite:
        idiom = IDIOMS.get(" ".join([event.verb, *target.modifiers, noun(target.names[0])]))
        if idiom and not event.obliques[:1] == (Oblique("from", Thing()),):
            return replace(event, verb=idiom, target=None, pick=event.pick or target.pick)
    if event.verb in PHASES and isinstance(target, Thing) and is_eventive(target):  # "finish the call"
        return replace(event, verb=verb_lemma(target.names[0]) or "do", target=None, phase=PHASES[event.verb])
    if event.verb in ("follow", "precede") and isinstance(event.agent, Gap) and isinstance(target, Thing) and target.names:
        if event.agent.head == ACTION or is_eventive(target):
            limit = Relative("after" if event.verb == "follow" else "before", as_event(target))
            return Event("do", target=Gap(ACTION), times=(limit,))
    if event.verb == "spend" and event.obliques and not target:  # "spend on the phone"
        return replace(event, verb="be")
    if (event.verb, event.particle) == ("end", "up"):
        return replace(event, verb="be", particle="", pick=-1)
    if event.verb == "do" and isinstance(target, Thing) and is_eventive(target):  # "do the digging"
        return replace(event, verb=verb_lemma(target.names[0]) or "do", target=None)
    on_body = first and isinstance(first.ref, Thing) and first.ref.names and _ON_THE_BODY.get((first.preposition, noun(first.ref.names[0])))
    if on_body and event.verb in ("be", "have", "hold", "carry", "wear"):
        holder, held = (None, event.agent) if event.verb == "be" else (event.agent, target)
        return replace(event, verb=on_body, agent=holder, target=held, obliques=event.obliques[1:])
    if event.verb == "leave" and target and not _is_place(target):
        return replace(event, other_verbs=("put",))
    if event.verb in ("have", "contain") and _is_place(event.agent):
        return replace(event, verb="be", agent=target, target=None, obliques=(Oblique("in", event.agent), *event.obliques))
    if first and first.preposition == "for" and event.verb in ("go", "be") and is_eventive(first.ref):  # "go for a run"
        return replace(event, verb=verb_lemma(first.ref.names[0]) or "do", particle="", obliques=event.obliques[1:])  # type: ignore[union-attr]
    if first and event.verb == "go" and first.preposition in CONVERSES and first.preposition != "on":
        return replace(event, verb="be")  # "go behind the sofa"
    if first and first.preposition == "in" and not event.particle and SENSES.get(f"{event.verb} in") == "enter":
        if event.verb in ("come", "go") and not isinstance(first.ref, Gap):
            return replace(event, verb="enter", target=first.ref, obliques=event.obliques[1:])
    if sense(event.verb) == "do" and first and first.preposition in ("with", "to") and isinstance(target, Gap):
        return replace(event, verb="do", obliques=(Oblique("*", first.ref), *event.obliques[1:]))
    if event.verb in ("see", "spot") and (event.agent is None or getattr(event.agent, "pronoun", "") == "they"):
        return replace(event, verb="be", agent=target, target=None)
    return event


def _is_place(ref: Any) -> bool:
    return isinstance(ref, Thing) and any("place" in kinds(name) for name in ref.names)


def _identity(event: Event) -> Any:
    """ "What was the first thing he held?" asks the relative clause itself, and a time belongs inside it."""

    def timed(ref: Any) -> Any:
        if not isinstance(ref, Which):
            return ref
        return replace(ref, condition=on_events(ref.condition, lambda e: replace(e, times=e.times + event.times)))

    if isinstance(event.agent, Gap) and isinstance(event.target, Which):
        inner = timed(event.target).condition
        narrower = event.agent.head.names and not gap_of(inner).head.names  # type: ignore[union-attr]
        return fill_gap(inner, event.agent) if narrower else inner
    if isinstance(event.target, Which) and any(getattr(r, "pronoun", "") == "it" for r in [event.agent]):
        return fill_gap(timed(event.target).condition, gap_of(event.target.condition).head)  # type: ignore[union-attr]
    if isinstance(event.agent, Which) and (events(event.agent.condition)[0].pick or not isinstance(event.target, Which)):
        return _lifted(replace(event, agent=timed(event.agent), times=()))
    return _lifted(replace(event, target=timed(event.target), times=()))


def _lifted(event: Event) -> Any:
    group = next((ref for ref in event.refs() if isinstance(ref, Joined | Not)), None)
    if group is None:
        return event

    def with_part(part: Any) -> Any:
        return _lifted(on_refs(event, lambda ref: part if ref is group else ref))

    if isinstance(group, Not):
        return Not(with_part(group.part))
    texts = tuple(getattr(part, "text", "") for part in group.parts)
    return Joined(group.op, tuple(map(with_part, group.parts)), group.inclusive, texts)


def _sharpen(query: Ask) -> Query:
    condition = query.condition
    parts = events(condition)
    for limit in (limit for event in parts for limit in event.times):
        if isinstance(limit, Relative) and limit.relation == "before or after":
            untimed = on_events(condition, lambda e, x=limit: replace(e, times=tuple(t for t in e.times if t != x)))  # type: ignore[misc]
            return Order(untimed, limit.anchor)
    if query.what == "gap" and query.options:
        return choose(condition, query.options)
    if query.what == "margin" and isinstance(condition, Event) and condition.than:
        return replace(_comparison(condition), measure="margin")
    if query.what != "truth":
        return query
    if isinstance(condition, Event) and condition.than:
        return _comparison(condition)
    if isinstance(condition, Joined) and condition.op == "or" and not condition.inclusive and all(_labels(condition)):
        pick = next((event.pick for event in parts if event.pick), None)
        options = map(Option, _labels(condition), amend(condition, pick=None).parts)
        return Choose(tuple(options), pick, or_truth=pick is None)
    if isinstance(condition, Event) and condition.pick in (1, -1, *_LENGTHS) and condition.verb != "equal":
        return Ask("truth", _is_foremost(condition))
    return query


def _labels(alternatives: Joined) -> list[str]:
    """How to name each alternative; "" for one too vague to be chosen, as in "a shelf or something"."""
    if alternatives.texts:
        return ["" if text.startswith(("something", "anything")) else text for text in alternatives.texts]
    agents = {str(event.agent) for event in events(alternatives)}
    return [describe(part, with_agent=len(agents) > 1) if isinstance(part, Event) else "" for part in alternatives.parts]


def describe(event: Event, *, with_agent: bool = False) -> str:
    """The event in words: "putting down a cup"."""

    def named(ref: Any) -> str:
        return getattr(ref, "text", "") or "something"

    words = [named(event.agent)] if with_agent and event.agent else []
    words += [event.quality] if event.verb == "be" else [gerund(event.verb), event.particle]
    words += [named(event.target)] if event.target else []
    words += [f"{item.preposition} {named(item.ref)}" for item in event.obliques]
    return " ".join(filter(None, words))


def _comparison(event: Event) -> Compare:
    left, rival = replace(event, pick=None, than=None), event.than
    right: Any = rival
    if left.verb == "be" and isinstance(rival, Thing) and not left.obliques:
        right = replace(left, agent=rival)
    elif isinstance(rival, Thing | Which):  # "longer than the book", "longer than the girl"
        person = isinstance(rival, Thing) and rival.names and is_animate(rival.names[0])
        last = left.refs()[-1] if left.refs() else None
        right = replace(left, agent=rival) if person else on_refs(left, lambda ref: rival if ref is last else ref)
    return Compare(left, right, event.pick or "longest")


def _is_foremost(event: Event) -> Event:
    """ "Was he holding the cup first?": of the things held. "Did he open the door first?": of all he did."""
    obliques = [item.ref for item in event.obliques]
    thing = event.target or (obliques[0] if obliques else None)
    if thing and (event.ongoing or sense(event.verb) in STATES):
        opened = on_refs(event, lambda ref: Gap(Thing()) if ref is thing else ref)
        return Event("equal", agent=thing, target=Which(opened))
    everything = Event("do", agent=event.agent, target=Gap(ACTION), times=event.times, pick=event.pick)
    return Event("equal", agent=Which(replace(event, pick=None)), target=Which(everything))


def choose(condition: Any, options: tuple[Option, ...]) -> Choose:
    """Each option in the gap's place. For "what did he do", an option is the event itself."""
    pick = next((event.pick for event in events(condition) if event.pick), None)
    pick = pick if pick in (1, -1) or isinstance(pick, str) else None
    frame = amend(condition, pick=None) if pick else condition
    filled = (Option(option.words, transform(_fill(frame, option.value), plain)) for option in options)
    return Choose(tuple(filled), pick)


def _fill(frame: Any, value: Node) -> Any:
    gap = gap_of(frame)
    if isinstance(value, Oblique) and value.ref:
        value = value.ref
    if not gap or gap.head != ACTION:
        return fill_gap(frame, value) if isinstance(value, Thing | Which | Joined) and not events(value) else value
    asked = events(frame)[0]
    topic = next((item.ref for item in asked.obliques if item.preposition == "*"), None)
    setting = tuple(item for item in asked.obliques if item.preposition != "*")

    def inherit(event: Event) -> Event:
        if topic and not event.target and not any(item.ref for item in event.obliques):
            stranded = tuple(Oblique(item.preposition, topic) for item in event.obliques)
            event = replace(event, obliques=stranded) if stranded else replace(event, target=topic)
        return replace(
            event,
            agent=asked.agent if event.agent in (IMPLIED, None) else event.agent,
            obliques=tuple(item for item in event.obliques if item.ref) + setting,
            times=event.times + asked.times,
            mood=asked.mood,
            ongoing=asked.ongoing,
        )

    filled = on_events(Event("be", agent=value) if isinstance(value, Thing | Which) else value, inherit)
    return Not(filled) if isinstance(frame, Not) else filled
