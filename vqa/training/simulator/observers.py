"""The graphs that a labeller or a detector would make of an exact one."""

from random import Random

from msgspec.structs import replace

from vqa.graph import Action, Box, Entity, EventGraph, Object, Relation, Scene
from vqa.graph.validate import complete
from vqa.language.labels import read_label
from vqa.language.lexicon import OPPOSITES, gerund, with_article
from vqa.vocabulary.terms import builtin_vocabulary


def labelled(truth: EventGraph, rng: Random) -> EventGraph:
    """Every action, but only some frames, with no boxes, and with some things noted as not in use."""
    share, scenes = rng.choice([0.0, 0.4, 0.7, 1.0, 1.0]), []
    for scene in truth.scenes:
        if rng.random() < share or scene is truth.scenes[len(truth.scenes) // 2]:
            person, *things = (item.entity for item in scene.objects)
            busy = {link.target for link in scene.relations}
            idle = [
                Relation(person, rng.choice(["not looking at", "not touching"]), t) for t in things if t not in busy
            ]
            scenes.append(replace(scene, relations=scene.relations + idle * (share == 0.7)))
    return EventGraph(video=truth.video, entities=truth.entities, actions=truth.actions, scenes=scenes)


def detected(truth: EventGraph, rng: Random) -> EventGraph:
    """Misses, false finds, reversed verbs, shifted times, boxes, and scores that are lower for what is false."""
    noise, duration, vocabulary = rng.uniform(0.05, 0.45), truth.video.duration, builtin_vocabulary()
    people = sorted({action.agent for action in truth.actions if action.agent})

    def score(true: bool) -> float:
        return round(0.35 + 0.65 * rng.betavariate(*((2.5, 1.5) if true else (1.3, 3))), 2)

    entities = {
        e.id: Entity(e.id, e.label, score=score(True)) for e in truth.entities if e.id in people or rng.random() > noise
    }
    extras = [name for name in rng.sample(vocabulary.objects[2:], rng.randrange(6)) if name not in entities]
    entities |= {name: Entity(name, name, score=score(False)) for name in extras}
    actions = []
    for action in truth.actions:
        times = sorted(min(duration, max(0.0, t + rng.gauss(0, 3 * noise))) for t in (action.start, action.end))
        seen = replace(
            action, start=times[0], end=times[1], target=action.target if action.target in entities else None
        )
        if rng.random() > noise:
            actions.append(replace(seen, score=score(True)))
        elif action.target and rng.random() < 0.7:
            verb = OPPOSITES.get(action.verb, "hold") if rng.random() < 0.5 else "hold"
            label = f"{gerund('put down' if verb == 'put' else verb)} {with_article(action.target)}"
            actions.append(replace(seen, label=label, verb=verb, score=score(False)))
        if rng.random() < noise:
            label, start = rng.choice(vocabulary.actions), rng.uniform(0, duration - 1)
            end = min(duration, start + rng.uniform(1, 6))
            actions.append(Action(label, read_label(label).verb, start, end, action.agent, None, score(False)))
    boxes, scenes = {name: _box(rng) for name in entities}, []
    for scene in truth.scenes:
        names = [name for name in dict.fromkeys([*(o.entity for o in scene.objects), *extras]) if name in entities]
        names = [name for name in names if rng.random() > noise / 4]
        links = [replace(r, score=score(True)) for r in scene.relations if {r.subject, r.target} <= {*names}]
        if len(names) > 1 and rng.random() < noise:
            links.append(
                Relation(names[0], rng.choice(["holding", "touching", "next to"]), rng.choice(names[1:]), score(False))
            )
        objects = [Object(name, boxes[name], entities[name].score) for name in names]
        scenes.append(Scene(scene.t, scene.label, objects, links, 0.6))
    actions.sort(key=lambda action: action.start)
    return complete(EventGraph(video=truth.video, entities=list(entities.values()), actions=actions, scenes=scenes))


def _box(rng: Random) -> Box:
    (x1, x2), (y1, y2) = (sorted([rng.random(), rng.random()]) for _ in "xy")
    return x1, y1, x2, y2
