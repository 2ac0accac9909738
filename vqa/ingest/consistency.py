"""Makes the levels consistent: an action has its thing, and shows in the relations of the scenes that it spans."""

from bisect import bisect_left, bisect_right

from msgspec.structs import replace

from vqa.files import load_table
from vqa.graph import Action, Entity, EventGraph, Object, Relation, Scene
from vqa.language.labels import read_label
from vqa.language.lexicon import NOUNS, kinds, noun
from vqa.vocabulary.terms import Vocabulary

_TABLE = load_table("vocabulary/stills")


def is_large(name: str) -> bool:
    return not kinds(name).isdisjoint(_TABLE["large"])


def is_conspicuous(name: str) -> bool:
    return is_large(name) or not kinds(name).isdisjoint(_TABLE["conspicuous"])


def may_mean(name: str, label: str) -> bool:
    """Nobody says "clothes" for a shoe or a hat."""
    return name in kinds(label) and (name != "clothes" or kinds(label).isdisjoint({"shoe", "hat"}))


def shows_holding(label: str) -> bool:
    return min(read_label(label).senses) in _TABLE["shows"]["holding"] and not any(
        is_large(name) for slot in read_label(label).slots for name in slot.names
    )


def reconcile(graph: EventGraph, vocabulary: Vocabulary) -> None:
    times = [scene.t for scene in graph.scenes]
    for action in graph.actions:
        scenes = graph.scenes[bisect_left(times, action.start) : bisect_right(times, action.end)]
        target = _target(graph, action, scenes, vocabulary)
        if target is None or action.agent is None:
            continue
        action.target, possible = target.id, vocabulary.predicates_for(target.label)
        alike = {entity.id for entity in graph.entities if entity.label == target.label}
        verb = min(read_label(action.label).senses)
        predicates = [p for p, verbs in _TABLE["shows"].items() if verb in verbs and p in possible]
        predicates = ["touching"] if action.label.startswith("sitting at") else predicates
        for scene in scenes:
            shown = {item.entity for item in scene.objects}
            # A thing that the detector doesn't find has more likely gone, if it is large or others like it show.
            may_be_missed = shown.isdisjoint(alike) and _hides(action, target.label)
            if action.agent in shown and (target.id in shown or may_be_missed):
                if target.id not in shown:
                    scene.objects.append(Object(target.id, None, action.score))
                scene.relations += [Relation(action.agent, p, target.id, action.score) for p in predicates]
    backed = {entity.id for entity in graph.entities if kinds(entity.label) & {"chair", "sofa"}}
    for scene in graph.scenes:
        scene.relations = _with_positions(scene.relations, backed)


def undo_reconcile(graph: EventGraph) -> None:
    """Remove the entities and objects that only an action implied, and the entities' times, which rest on them."""
    implied = {entity.id for entity in graph.entities if entity.embedding is None}
    graph.entities = [replace(entity, start=None, end=None) for entity in graph.entities if entity.id not in implied]
    for scene in graph.scenes:
        scene.objects = [item for item in scene.objects if item.box]
    for action in graph.actions:
        action.target = None if action.target in implied else action.target


def _hides(action: Action, name: str) -> bool:
    """Whether the agent may keep the thing from the detectors: a small one with a hand, or a chair with their body."""
    return not is_large(name) or (action.verb == "sit" and "chair" in kinds(name))


def _target(graph: EventGraph, action: Action, scenes: list[Scene], vocabulary: Vocabulary) -> Entity | None:
    """The detector misses most small things in a hand. Those that a confident action names get no box."""
    if action.target:
        return next(entity for entity in graph.entities if entity.id == action.target)
    names = [noun(name) for slot in read_label(action.label).slots for name in slot.names if noun(name) in NOUNS]
    if not names or names[-1] not in vocabulary.objects or not _hides(action, names[-1]):
        return None
    if known := [entity for entity in graph.entities if may_mean(names[-1], entity.label)]:
        elsewhere = {item.entity for scene in scenes for item in scene.objects if item.box}
        return next((entity for entity in known if entity.id not in elsewhere), None)
    graph.entities.append(Entity(f"{names[-1].replace(' ', '-')}-1", names[-1], score=action.score))
    return graph.entities[-1]


def _with_positions(relations: list[Relation], backed: set[str]) -> list[Relation]:
    """What is held is in front of its holder. Contact says more than the boxes do, so it replaces their guesses."""
    implied = [
        Relation(link.target, position, link.subject, link.score)
        for link in relations
        for position, contacts in _TABLE["places"].items()
        if link.predicate in contacts
    ]
    seated = (link for link in relations if link.predicate == "sitting on" and link.target in backed)
    implied += [Relation(link.target, "behind", link.subject, link.score) for link in seated]
    in_contact = {frozenset((link.subject, link.target)) for link in implied}
    kept = [r for r in relations if read_label(r.predicate).verb != "be" or {r.subject, r.target} not in in_contact]
    best = {(r.subject, r.predicate, r.target): r for r in sorted(kept + implied, key=lambda link: link.score)}
    return [best[key] for key in sorted(best)]
