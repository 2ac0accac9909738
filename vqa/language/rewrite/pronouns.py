"""Says who is meant by pronouns, and by subjects that go unspoken."""

from msgspec.structs import replace

from vqa.language.grammar.compose import IMPLIED, SUBJECT
from vqa.language.lexicon import kinds
from vqa.language.syntax import (
    Event,
    Gap,
    Joined,
    Node,
    Not,
    Query,
    Ref,
    Thing,
    Which,
    events,
    gap_of,
    names_of,
    transform,
    walk,
)

SAME_AGENT = Thing(pronoun="same agent")  # whoever does the main event; known only when it runs


def resolve_pronouns(query: Query) -> Query:
    query = transform(query, _inherit_agent)
    asked = [gap.head for gap in walk(query) if isinstance(gap, Gap)]
    nouns: list[tuple[Thing, Ref]] = []  # each head, with the reference that it heads
    for node in walk(query):
        if isinstance(node, Which) and (gap := gap_of(node.condition)):
            nouns.append((gap.head, node))
        elif isinstance(node, Thing) and node.names and not node.pronoun and node not in asked:
            nouns.append((node, node))

    def antecedent(node: Node) -> Node:
        if not isinstance(node, Thing) or node.pronoun not in ("he", "she", "they", "it"):
            return node
        fitting = [(head.position, ref) for head, ref in nouns if _can_mean(node, head) and node not in walk(ref)]
        # "It" means the nearest thing before it, and the others the first person named.
        choose = max if node.pronoun == "it" else min
        return choose(fitting, key=lambda pair: pair[0])[1] if fitting else node

    return transform(query, antecedent)


def _inherit_agent(node: Node) -> Node:
    """In "he sat after pouring", the one who pours is the one who sits."""
    if not isinstance(node, Event) or node.agent in (IMPLIED, SUBJECT):
        return node
    agent = node.agent
    if node.verb == "equal":
        inner = (event for ref in node.refs() if isinstance(ref, Which) for event in events(ref.condition))
        agent = next((event.agent for event in inner), None)
    agent = SAME_AGENT if isinstance(agent, Gap | Joined | Not) else agent

    is_it = any("person" not in kinds(name) for name in names_of(agent))

    def give(inner: Node) -> Node | None:
        if isinstance(inner, Event) and getattr(inner.agent, "pronoun", "") == "it" and is_it:
            return replace(inner, agent=agent)  # "the horse drank before it ate"
        return agent if inner in (IMPLIED, SUBJECT) else inner

    return replace(node, times=transform(node.times, give), than=transform(node.than, give))


def _can_mean(pronoun: Thing, head: Thing) -> bool:
    found = kinds(head.names[0]) if head.names else frozenset()
    is_earlier = head.position < pronoun.position
    if pronoun.pronoun == "it":
        return is_earlier and found.isdisjoint({"person", "place", "action"})
    if pronoun.pronoun == "they":
        return is_earlier and "person" in found
    return pronoun.names[0] in found or (is_earlier and "person" in found and found.isdisjoint({"male", "female"}))
