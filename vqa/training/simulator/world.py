"""A made-up stretch of everyday activity, as an exact event graph."""

import tomllib
from functools import cache
from importlib.resources import files
from random import Random

from vqa.graph import Action, Entity, EventGraph, Object, Relation, Scene, Video
from vqa.graph.validate import complete
from vqa.language.labels import read_label
from vqa.language.lexicon import NOUNS, kinds, with_article
from vqa.vocabulary.terms import builtin_vocabulary

_TABLE = tomllib.loads(files(__package__).joinpath("routines.toml").read_text(encoding="utf-8"))
_CONTACT = {verb: predicate for predicate, verbs in _TABLE["contact"].items() for verb in verbs}
_POSITIONS = ["in front of", "in front of", "next to", "on the side of", "behind", "above", "beneath"]
_OTHER_WORDS = {
    "taking {}": ["picking up {}", "grabbing {}", "taking {} from somewhere", "taking {} from a shelf"],
    "putting down {}": ["putting {} somewhere", "putting away {}", "placing {}", "putting {} on a table"],
    "throwing {}": ["throwing {} somewhere", "tossing {}"],
    "tidying {}": ["tidying up {}"],
}

Link = tuple[Relation, float, float]


def live(name: str, rng: Random) -> EventGraph:
    duration = rng.uniform(15, 45) if rng.random() < 0.9 else rng.uniform(45, 200)
    people = ["person"] if rng.random() < 0.6 else rng.sample(["man", "woman", "boy", "girl"], rng.choice([1, 2, 2, 3]))
    wording = {plain: rng.choice([plain, plain, *others]) for plain, others in _OTHER_WORDS.items()}
    blur = rng.choice([0.0, 1.0, 3.0])  # seconds by which an action's span may reach beyond it
    actions: list[Action] = []
    for person in people:
        for _ in range(rng.choice([1, 2, 2]) if len(people) == 1 else 1):  # one may do two things at once
            t = rng.uniform(-3, 8)
            while t < duration:
                steps = _routine(rng, person, t, wording, [action.target for action in actions if action.target])
                t = max((step.end for step in steps), default=t) + rng.uniform(0, 8)
                actions += steps
    for action in actions:
        action.start = round(max(0.0, action.start - rng.uniform(0, blur)), 1)
        action.end = round(min(duration, action.end + rng.uniform(0, blur)), 1)
    actions = sorted((action for action in actions if action.end > action.start), key=lambda action: action.start)
    return _graph(Video(name, round(duration + 0.1, 1), name), people, actions, rng)


def _routine(rng: Random, person: str, t: float, wording: dict[str, str], used: list[str]) -> list[Action]:
    if rng.random() < 0.25:  # anything that ingest can see
        label = rng.choice(builtin_vocabulary().actions[: rng.choice([45, None])])
        names = [name for slot in read_label(label).slots for name in slot.names if name in NOUNS]
        return [Action(label, read_label(label).verb, t, t + rng.uniform(2, 12), person, names[-1] if names else None)]
    routine = rng.choices(_TABLE["routine"], [item["weight"] for item in _TABLE["routine"]])[0]
    fitting = _members(rng.choice(routine["things"]))
    again = [thing for thing in used if thing in fitting]
    thing, steps = rng.choice(again if again and rng.random() < 0.5 else fitting), []
    for step in routine["steps"]:
        if step.endswith("?") and rng.random() < 0.5:
            continue
        plain = rng.choice(step.removesuffix("?").split("|")) + " {}"
        label = wording.get(plain, plain).format(with_article(thing))
        senses = read_label(label).senses
        lasts = not senses.isdisjoint(_TABLE["lengths"]["lasting"])
        length = rng.uniform(1, 4) if senses & {*_TABLE["lengths"]["brief"]} else rng.uniform(2, 25 if lasts else 12)
        steps.append(Action(label, read_label(label).verb, t, t + length, person, thing))
        t += length * (rng.uniform(0.1, 0.7) if lasts else rng.uniform(0.8, 1.3))
    return steps


@cache
def _members(kind: str) -> list[str]:
    """The kind itself comes up as often as all its narrower names together."""
    names = sorted({name for name in NOUNS.values() if kind in kinds(name)})
    return names + [kind] * len(names) * (len(names) < 8)


def _graph(video: Video, people: list[str], actions: list[Action], rng: Random) -> EventGraph:
    """Things show a while before and after they are used. Scenes are a second apart."""
    shown = {person: [(0.0, video.duration)] for person in people}
    links: list[Link] = []
    for action in actions:
        if action.target and action.agent:
            reach = [rng.choice([0, 2, 6, 30]) * rng.random() for _ in range(2)]
            shown.setdefault(action.target, []).append((action.start - reach[0], action.end + reach[1]))
            contact = _CONTACT.get(min(read_label(action.label).senses), "touching")
            for predicate, chance in ((contact, 0.9), ("looking at", 0.4), (rng.choice(_POSITIONS), 0.7)):
                if rng.random() < chance:
                    ends = (action.agent, action.target)[:: rng.choice([1, -1]) if predicate in _POSITIONS else 1]
                    links.append((Relation(ends[0], predicate, ends[1]), action.start + rng.uniform(-1, 1), action.end))
    for thing in rng.sample(builtin_vocabulary().objects[2:], rng.choice([0, 0, 1, 2, 5])):
        shown.setdefault(thing, [(rng.uniform(-20, 10), rng.uniform(12, 100))])
    place, scenes = rng.choice(builtin_vocabulary().places), []
    for t in (second + 0.5 for second in range(int(video.duration))):
        objects = [Object(name) for name, spans in shown.items() if any(start <= t <= end for start, end in spans)]
        relations = {(r.subject, r.predicate, r.target): r for r, start, end in links if start <= t <= end}
        scenes.append(Scene(t, place, objects, list(relations.values())))
    return complete(EventGraph(video=video, entities=[Entity(n, n) for n in shown], actions=actions, scenes=scenes))
