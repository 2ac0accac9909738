"""Puts each option in the place of what a question asks for."""

from msgspec.structs import replace

from vqa.language.grammar.compose import ACTION, IMPLIED, with_object
from vqa.language.labels import ANY_ROLE
from vqa.language.rewrite.plain import plain
from vqa.language.syntax import (
    Choice,
    Choose,
    Condition,
    Event,
    Not,
    Oblique,
    Option,
    Thing,
    amend,
    events,
    fill_gap,
    gap_of,
    is_condition,
    is_ref,
    on_events,
    transform,
)


def choose(condition: Condition, options: tuple[Option[Choice], ...]) -> Choose:
    """With "first", "last" or "longest", the options are ranked by that. "Second" stays in the condition."""
    pick = next((event.pick for event in events(condition) if event.pick), None)
    pick = pick if pick in (1, -1) or isinstance(pick, str) else None
    frame = amend(condition, pick=None) if pick else condition
    filled = (Option(option.words, transform(_fill(frame, option.value), plain)) for option in options)
    return Choose(tuple(filled), pick)


def _fill(frame: Condition, choice: Choice) -> Condition:
    gap, value = gap_of(frame), choice.ref if isinstance(choice, Oblique) else choice
    asks_action = gap and gap.head == ACTION
    if not is_condition(value):
        ref = value if is_ref(value) else Thing()
        if not asks_action:
            return fill_gap(frame, ref)
        value = Event("be", agent=ref)
    elif not asks_action:
        return value
    # For "what did he do", an option is the event itself, in the question's setting.
    asked = events(frame)[0]
    filled = on_events(value, lambda event: _in_setting(event, asked))
    return Not(filled) if isinstance(frame, Not) else filled


def _in_setting(event: Event, asked: Event) -> Event:
    topic = next((item.ref for item in asked.obliques if item.preposition == ANY_ROLE), None)  # "do with the cup"
    setting = tuple(item for item in asked.obliques if item.preposition != ANY_ROLE)
    event = with_object(event, topic) if topic else event
    return replace(
        event,
        agent=asked.agent if event.agent in (IMPLIED, None) else event.agent,
        obliques=tuple(item for item in event.obliques if item.ref) + setting,
        times=event.times + asked.times,
        mood=asked.mood,
        ongoing=asked.ongoing,
    )
