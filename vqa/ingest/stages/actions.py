"""What people do: their posture, the vocabulary's phrases that the VLM agrees to, and what they take and put down."""

from collections import defaultdict

from msgspec.structs import replace

from vqa.graph import Action, EventGraph
from vqa.ingest import motion
from vqa.ingest.actions import handling, postures
from vqa.ingest.actions.actor import Actor, actors
from vqa.ingest.actions.held import held, held_queries
from vqa.ingest.actions.phrases import phrases
from vqa.ingest.actions.rivals import defies_posture, is_part_of_a_fall, without_repeats
from vqa.ingest.stage import Resources, Stage
from vqa.ingest.witness import Witness, weighed
from vqa.language.labels import read_label
from vqa.language.lexicon import kinds
from vqa.vocabulary.terms import builtin_vocabulary, digest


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
        found = []
        for actor in everyone:
            poses = [*postures.postures(actor, vocabulary.actions)] if actor.who.label == "person" else []
            own = without_repeats([action for action in seen[actor] if not defies_posture(action, poses)])
            movable = [
                thing
                for thing in actor.things
                if "holding" in vocabulary.predicates_for(thing.label) and "clothes" not in kinds(thing.label)
            ]
            own += [*handling.by_holding(actor, own), *handling.by_boxes(actor, movable)]
            found += without_repeats(own + poses)
        falls = [action for action in motions if action.verb == "fall"]
        graph.actions = [action for action in found if not is_part_of_a_fall(action, falls)]
        if self._bmn:
            self._bmn.refine(graph)
        graph.actions = sorted(graph.actions + motions, key=lambda action: (action.start, action.end, action.label))

    def clear(self, graph: EventGraph) -> None:
        graph.actions = [action for action in graph.actions if action.label in motion.LABELS]


def _in_stills(
    everyone: list[Actor], labels: list[str], motions: list[Action], witness: Witness
) -> dict[Actor, list[Action]]:
    """The likeliest phrases get the looks, and any that are left go to what the actors hold."""
    walks = defaultdict[str | None, list[Action]](list)
    for action in motions:
        walks[action.agent] += [action] * (action.verb == "walk")
    doubtful = [(actor, item) for actor in everyone for item in phrases(actor, labels, walks[actor.who.id])]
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
