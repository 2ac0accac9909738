"""How meanings combine: giving a predicate its subject, opening a gap, reading a noun as an event."""

from msgspec.structs import replace

from vqa.language.lexicon import EVENT_NOUNS, NOUNS, is_animate, kinds, noun, sense, verb_lemma
from vqa.language.syntax import (
    Clock,
    Condition,
    Event,
    Gap,
    Joined,
    Node,
    Not,
    Oblique,
    Ref,
    Thing,
    Which,
    amend,
    events,
    fill_gap,
    gap_of,
    is_condition,
    is_ref,
    on_events,
    on_refs,
)

SUBJECT = Thing(pronoun="subject")  # stands in until a predicate meets its subject
IMPLIED = Thing(pronoun="implied")  # the unspoken subject of "after opening the door"
THE_VIDEO = Thing(("video",), pronoun="video")
OWNERS = {"his": Thing(("male",), definite=True, pronoun="he"), "her": Thing(("female",), definite=True, pronoun="she")}
SPOT = Thing(pronoun="where")  # what "where" asks for
ACTION = Thing(("action",))

SHOWS = {"show", "have", "contain", "feature", "include", "depict", "capture"}
PHASES = {"start": "start", "begin": "start", "stop": "end", "finish": "end", "end": "end", "quit": "end"}
_LIGHT_VERBS = {"happen", "occur", "last", "take", "come", "be", "go", *PHASES}


def is_closed(condition: Node) -> bool:
    """No preposition is left without its object."""
    return all(item.ref is not None for event in events(condition) for item in event.obliques)


def with_subject(predicate: Condition, subject: Ref | Condition | None) -> Condition | None:
    """None when the two don't go together."""
    failed = False

    def give(event: Event) -> Condition:
        nonlocal failed
        given = _give_subject(event, subject)
        failed = failed or given is None
        return given or event

    condition = on_events(predicate, give)
    return None if failed else condition


def _give_subject(event: Event, subject: Ref | Condition | None) -> Condition | None:
    light = event.verb in _LIGHT_VERBS and event.agent == SUBJECT and not event.target and not event.quality
    happens = light and sense(event.verb, event.particle) == "do"
    if light and isinstance(subject, Joined) and all(events(part) or is_eventive(part) for part in subject.parts):
        parts = [_give_subject(replace(event, verb="happen", particle=""), part) for part in subject.parts]
        return Joined(subject.op, tuple(filter(None, parts)), subject.inclusive, subject.texts) if all(parts) else None
    if subject == THE_VIDEO:
        return _about_the_video(event, light)
    if isinstance(subject, Gap) and light and subject.head.names in ((), ACTION.names):
        timed = event.verb not in ("be", "go") and (event.verb != "come" or not event.particle)
        if happens or (timed and (event.pick or event.times or event.mood)) or (event.verb == "be" and event.pick):
            return replace(event, verb="do", particle="", agent=None, target=Gap(ACTION))
    lasts = event.verb in ("last", "take", *PHASES) and not event.particle
    if light and isinstance(subject, Thing) and subject.names and (happens or (lasts and is_eventive(subject))):
        subject = as_event(subject)
    if is_condition(subject):
        if not light:
            return None
        carried = {
            name: value
            for name in ("pick", "than", "repeats", "mood", "manner", "how")
            if (value := getattr(event, name))
        }
        merged = amend(subject, phase=PHASES.get(event.verb, ""), **carried)
        return on_events(
            merged, lambda e: replace(e, times=e.times + event.times, obliques=e.obliques + event.obliques)
        )
    doer = subject if is_ref(subject) else None
    return on_refs(event, lambda ref: doer if ref == SUBJECT else ref)


def is_eventive(ref: Node | None) -> bool:
    """A noun that names no known thing and can be a verb: "the call", "the reading"."""
    head = ref.names[0].split()[-1] if isinstance(ref, Thing) and ref.names and not ref.pronoun else ""
    return bool(head) and noun(head) not in NOUNS and verb_lemma(head) is not None


def names_an_event(thing: Thing) -> bool:
    """Where nothing else says so: "the call" and "a fight" do, but "a stand" is a thing."""
    is_indefinite = thing.text.startswith(("a ", "an "))
    return is_eventive(thing) and (
        not is_indefinite or noun(thing.names[0]) in EVENT_NOUNS or thing.text.endswith("ing")
    )


def _about_the_video(event: Event, light: bool) -> Condition | None:
    """ "The video shows X", "starts in the kitchen", "is filmed outside"."""
    if event.verb in SHOWS and event.agent == SUBJECT:
        shown = as_scene(event.target) if event.target else Event("show")
        return on_events(shown, lambda e: replace(e, times=e.times + event.times, obliques=e.obliques + event.obliques))
    if light or event.target == SUBJECT or sense(event.verb, event.particle) == "do":
        edge = {"start": (Clock(0, 0, "share"),), "end": (Clock(1, 1, "share"),)}.get(PHASES.get(event.verb, ""), ())
        return Event("be", agent=THE_VIDEO, obliques=event.obliques, times=event.times + edge)
    return None


def as_scene(ref: Ref | None) -> Condition:
    """That something is there: "a dog", "someone opening a door"."""
    if isinstance(ref, Which) and (gap := gap_of(ref.condition)):
        return fill_gap(ref.condition, gap.head)
    if isinstance(ref, Joined):
        return Joined(ref.op, tuple(map(as_scene, ref.parts)), True, ref.texts)
    return Not(as_scene(ref.part)) if isinstance(ref, Not) else Event("be", agent=ref)


def as_event(thing: Thing, agent: Ref | None = None) -> Condition:
    """A noun that names an event, such as "the wave", or failing that what is done with a thing."""
    head = thing.names[0].split()[-1]
    if "place" in kinds(thing.names[0]) or is_animate(thing.names[0]):  # "before the man" is before he is there
        return Event("be", agent=thing)
    involving = Event("do", agent=agent, target=replace(thing, pick=None), pick=thing.pick)
    if verb := verb_lemma(head):
        # In "the phone call" the modifier repeats the verb; in "the ball kick" it is the object.
        rest = [word for word in thing.modifiers if sense(word) != sense(verb)]
        target = Thing((rest[-1],), tuple(rest[:-1])) if rest else None
        return Joined("or", (Event(verb, agent=agent, target=target, pick=thing.pick), involving), inclusive=True)
    return involving


def with_object(event: Event, ref: Ref | None) -> Event:
    """Give `ref` to an event that has no object yet: to its stranded preposition, or else directly."""
    if event.target or any(item.ref for item in event.obliques):
        return event
    stranded = tuple(Oblique(item.preposition, ref) for item in event.obliques)
    return replace(event, obliques=stranded) if stranded else replace(event, target=ref)


def only(ref: Ref) -> Ref:
    """`ref`, and nothing else of its sort."""
    animate = isinstance(ref, Thing) and any(is_animate(name) or name in ("male", "female") for name in ref.names)
    return Joined("and", (ref, Not(Gap(Thing(("person",) if animate else ()), ref))))


def open_gap(condition: Condition, gap: Gap) -> Condition | None:
    """Put `gap` where each event lacks an object. None when one lacks nothing."""
    opened = on_events(condition, lambda event: _open(event, gap))
    parts = events(opened)
    return opened if parts and all(gap_of(event) for event in parts) and is_closed(opened) else None


def _open(event: Event, gap: Gap) -> Event:
    if event.verb == "show" and not event.agent:
        return replace(event, verb="be", agent=gap)
    if not is_closed(event):
        obliques = tuple(Oblique(item.preposition, item.ref or gap) for item in event.obliques)
        by = next((item for item in obliques if item == Oblique("by", gap)), None)
        if by and event.agent is None:
            return replace(event, agent=gap, obliques=tuple(item for item in obliques if item != by))
        return replace(event, obliques=obliques)
    if event.target is None and event.verb != "be":
        return replace(event, target=Gap(ACTION, gap.besides) if sense(event.verb) == "do" else gap)
    return event
