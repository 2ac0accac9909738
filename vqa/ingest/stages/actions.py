"""What people do: their posture, the vocabulary's phrases that the VLM agrees to, and what they take and put down."""

from collections import defaultdict
from collections.abc import Set

from msgspec.structs import replace

from vqa.files import load_table
from vqa.graph import Action, EventGraph
from vqa.ingest import motion
from vqa.ingest.actions import handling, postures
from vqa.ingest.actions.actor import Actor, actors, objects_of
from vqa.ingest.actions.held import held, held_queries
from vqa.ingest.actions.phrases import phrases
from vqa.ingest.stage import Resources, Stage
from vqa.ingest.trajectories import trajectories
from vqa.ingest.witness import Witness, weighed
from vqa.language.labels import read_label
from vqa.language.lexicon import OPPOSITES, kinds
from vqa.language.matching import LIKELY
from vqa.perception.activity import is_change
from vqa.vocabulary.terms import builtin_vocabulary, digest

_REPEAT_SHARE = 0.5
_SOON = 5.0  # seconds
_ALIKE = [set(group) for group in load_table("vocabulary/stills")["alike"]]
_SAYS_MORE = 0.4  # a label with a thing goes before a bare verb that scores this much more, and any before "holding"


class ActionStage(Stage[None]):
    """Leaves alone the motions, which come with the objects."""

    name = "actions"
    method = 2
    needs = ("objects",)

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._bmn, self._checkpoint = resources.extractor("proposals")

    def settings(self) -> dict[str, object]:
        return {"vocabulary": digest(self.resources.vocabulary.actions), **self._checkpoint}

    def write(self, graph: EventGraph, seen: None) -> None:
        """Nothing is stated before the review."""

    def review(self, graph: EventGraph, witness: Witness) -> None:
        vocabulary, motions = self.resources.vocabulary, graph.actions
        everyone = [*actors(graph, self.resources.scorer)]
        seen = _in_stills(everyone, [*filter(_shows_in_stills, vocabulary.actions)], motions, witness)
        people = [entity for entity in trajectories(graph) if entity.label in ("person", "hand")]
        found = []
        for actor in everyone:
            own = _without_repeats(seen[actor])
            movable = [
                thing
                for thing in actor.things
                if "holding" in vocabulary.predicates_for(thing.label) and "clothes" not in kinds(thing.label)
            ]
            found += [*own, *handling.by_holding(actor, own), *handling.by_boxes(actor, movable, people)]
            found += postures.postures(actor, vocabulary.actions) if actor.who.label == "person" else ()
        graph.actions = [action for action in _without_repeats(found) if not _is_part_of_a_fall(action, motions)]
        if self._bmn:
            self._bmn.refine(graph)
        graph.actions = sorted(graph.actions + motions, key=lambda action: (action.start, action.end, action.label))

    def clear(self, graph: EventGraph) -> None:
        graph.actions = [action for action in graph.actions if action.label in motion.LABELS]


def _in_stills(
    everyone: list[Actor], labels: list[str], motions: list[Action], witness: Witness
) -> dict[Actor, list[Action]]:
    """The likeliest phrases get the looks, and any that are left go to what the actors hold."""
    walks = {actor: [a for a in motions if a.agent == actor.who.id and a.verb == "walk"] for actor in everyone}
    doubtful = [(actor, item) for actor in everyone for item in phrases(actor, labels, walks[actor])]
    doubtful.sort(key=lambda pair: -pair[1].action.score)
    times = {item.query.view.t for _, item in doubtful}
    hands = [(actor, *asked) for actor in everyone for asked in held_queries(actor, times, labels)]
    replies = iter(witness.ask([*(item.query for _, item in doubtful), *(query for *_, query in hands)]))
    found = defaultdict[Actor, list[Action]](list)
    for (actor, item), reply in zip(doubtful, replies, strict=False):
        found[actor].append(replace(item.action, score=weighed(item.action.score, reply, item.cue)))
    for (actor, row, _), reply in zip(hands, replies, strict=True):
        found[actor] += held(actor, row, reply) if reply else ()
    return found


def _shows_in_stills(label: str) -> bool:
    """Whether nothing better than its own phrase tells of it. A user's own phrases are all looked for."""
    reading = read_label(label)
    is_told_otherwise = reading.senses <= postures.SENSES | handling.SENSES or label == "standing"
    return label not in motion.LABELS and not (is_told_otherwise and label in builtin_vocabulary().actions)


def _overlap(one: Action, other: Action) -> float:
    return max(0.0, min(one.end, other.end) - max(one.start, other.start)) * (one.agent == other.agent)


def _is_part_of_a_fall(action: Action, motions: list[Action]) -> bool:
    """Whoever has just fallen hasn't lain down, and isn't asleep."""
    is_calm = action.label in ("sitting down", "lying down") or action.verb in ("sleep", "wake")
    return is_calm and any(
        fall.verb == "fall"
        and fall.agent == action.agent
        and action.start - _SOON < fall.end
        and fall.start < action.end
        for fall in motions
    )


def _share(one: Set[str], other: Set[str]) -> bool:
    """A word, or two words that make the same picture."""
    return bool(one & other) or any(one & group and other & group for group in _ALIKE)


def _are_rivals(one: Action, other: Action) -> bool:
    """Whether they are two readings of one deed, or opposites."""
    first, second = read_label(one.label), read_label(other.label)
    share_a_thing = _share(objects_of(one.label), objects_of(other.label))
    if any((reading.senses <= handling.SENSES) for reading in (first, second)):
        is_pair = min(second.senses) in (min(first.senses), OPPOSITES.get(min(first.senses)))
        return (
            is_pair
            and (share_a_thing or one.target is None or other.target is None)
            and not (one.target and other.target and one.target != other.target)
        )
    if first.senses <= postures.SENSES and second.senses <= postures.SENSES:
        return False
    if is_change(one.label) != is_change(other.label):
        return False
    look_alike = _share(first.senses, second.senses)
    return one.verb == other.verb or share_a_thing or look_alike


def _without_repeats(actions: list[Action]) -> list[Action]:
    """Those that are likelier than not, and of overlapping rivals the one that says most."""

    def worth(action: Action) -> float:
        return action.score + _SAYS_MORE * (bool(objects_of(action.label)) - (action.verb == "hold"))

    kept: list[Action] = []
    for action in sorted((action for action in actions if action.score >= LIKELY), key=worth, reverse=True):
        rivals = [other for other in kept if _overlap(other, action) and _are_rivals(other, action)]
        is_opposed = any(
            OPPOSITES.get(min(read_label(o.label).senses)) in read_label(action.label).senses for o in rivals
        )
        if not is_opposed and sum(_overlap(o, action) for o in rivals) <= _REPEAT_SHARE * (action.end - action.start):
            kept.append(action)
    return kept
