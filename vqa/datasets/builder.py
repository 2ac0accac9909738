"""Builds one video's graph from labels, and joins the graphs that several data sets give for it."""

from bisect import bisect_left
from collections.abc import Sequence

from vqa.graph import Action, Box, Entity, EventGraph, Object, Relation, Scene, Video
from vqa.graph.model import labelled_id
from vqa.graph.validate import complete
from vqa.language.labels import alternatives, read_label

PERSON = "person"
_SAME_FRAME = 0.06  # seconds; AGQA rounds its times to a tenth


class GraphBuilder:
    """These data sets follow one person and don't tell objects of a class apart, so a class is an entity."""

    def __init__(self, name: str, duration: float = 0.0) -> None:
        self.name = name
        self.duration = duration
        self.place: str | None = None
        self.actions: list[Action] = []
        self._scenes: dict[float, tuple[dict[str, Box | None], dict[tuple[str, str, str], None]]] = {}

    def add_action(self, label: str, verb: str, target: str | None, start: float, end: float) -> None:
        self.actions.append(Action(label, verb, start, end, PERSON, target))

    def add_object(self, t: float, label: str, box: Box | None = None) -> None:
        boxes, _ = self._scenes.setdefault(t, ({PERSON: None}, {}))
        boxes[label] = boxes.get(label) or box

    def add_relation(self, t: float, subject: str, predicate: str, target: str) -> None:
        self.add_object(t, subject)
        self.add_object(t, target)
        self._scenes[t][1][subject, predicate.replace("_", " "), target] = None

    def build(self) -> EventGraph:
        duration = max([self.duration, *self._scenes, *(action.end for action in self.actions)])
        if self.place and not self._scenes:
            self.add_object(round(duration / 2, 3), PERSON)  # a scene to carry the place
        scenes = [
            Scene(t, self.place, [Object(*item) for item in boxes.items()], [Relation(*link) for link in links])
            for t, (boxes, links) in self._scenes.items()
        ]
        targets = (action.target for action in self.actions if action.target)
        labels = dict.fromkeys([*(item.entity for scene in scenes for item in scene.objects), *targets])
        entities = [
            Entity(PERSON, PERSON, 0.0, duration),
            *(Entity(name, name) for name in labels if name != PERSON),
        ]
        video = Video(self.name, duration, labelled_id(self.name))
        actions = sorted(self.actions, key=lambda action: (action.start, action.end))
        return complete(EventGraph(video=video, entities=entities, actions=actions, scenes=scenes))


def join(graphs: Sequence[EventGraph]) -> EventGraph:
    """All that `graphs` say about one video. Where two tell of the same action, the earlier graph's stays."""
    if len(graphs) == 1:
        return graphs[0]
    joined = GraphBuilder(graphs[0].video.name, max(graph.video.duration for graph in graphs))
    times: list[float] = []
    for graph in graphs:
        joined.actions += [a for a in graph.actions if not any(_same(a, known) for known in joined.actions)]
        for scene in graph.scenes:
            joined.place = joined.place or scene.label
            if not scene.relations and len(scene.objects) == 1:
                continue
            index = bisect_left(times, scene.t - _SAME_FRAME)
            near = [t for t in times[index : index + 4] if t <= scene.t + _SAME_FRAME]
            t = min(near, key=lambda t: abs(t - scene.t), default=scene.t)
            for item in scene.objects:
                joined.add_object(t, item.entity, item.box)
            for link in scene.relations:
                joined.add_relation(t, link.subject, link.predicate, link.target)
        times = sorted(joined._scenes)
    return joined.build()


def _same(one: Action, other: Action) -> bool:
    if one.start > other.end or other.start > one.end:
        return False
    targets = [set(alternatives(action.target or "")) for action in (one, other)]
    shared_sense = read_label(one.label, one.verb).senses & read_label(other.label, other.verb).senses
    return bool(shared_sense) and (targets[0] == targets[1] or bool(targets[0] & targets[1]))
