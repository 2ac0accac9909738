"""Conditions put back into words, for answers and for reasons."""

from vqa.language.labels import ANY_ROLE
from vqa.language.lexicon import gerund, with_article
from vqa.language.syntax import (
    Condition,
    Event,
    Gap,
    Ref,
    events,
)


def describe(event: Event, *, with_agent: bool = False) -> str:
    """Such as "putting down a cup"."""
    words = [_named(event.agent)] if with_agent and event.agent else []
    words += [event.quality] if event.verb in ("be", "equal") else [gerund(event.verb), event.particle]
    words += [f"{'as ' * (event.verb == 'equal')}{_named(event.target)}"] if event.target else []
    words += [f"{item.preposition.replace(ANY_ROLE, 'with')} {_named(item.ref)}" for item in event.obliques]
    return " ".join(filter(None, words))


def in_words(condition: Condition) -> str:
    first = events(condition)[:1]
    return describe(first[0], with_agent=True) + " at that time" * bool(first[0].times) if first else "that"


def _named(ref: Ref | None) -> str:
    head = ref.head if isinstance(ref, Gap) else ref
    name = next(iter(getattr(head, "names", ())), "")
    vague = {
        "": "something",
        "action": "anything",
        "person": "anyone",
        "male": "a man or boy",
        "female": "a woman or girl",
    }
    return getattr(head, "text", "") or vague.get(name) or with_article(name)
