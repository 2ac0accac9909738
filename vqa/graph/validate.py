"""The rules that every stored graph keeps, beyond its field types."""

from collections.abc import Iterator, Sequence

from vqa.errors import InputError
from vqa.graph.model import EventGraph
from vqa.graph.nodes import Action, Box, Object, Scene, Signal
from vqa.graph.timeline import fill_entity_times

MAX_NODES = 5_000_000


def complete(graph: EventGraph) -> EventGraph:
    """Check `graph`, sort its scenes and signals, and fill in what may be left out. Changes it in place."""
    if fault := next(_faults(graph), None):
        raise InputError(fault)
    graph.scenes.sort(key=lambda scene: scene.t)
    for nodes in graph.signals.values():
        nodes.sort(key=lambda node: node.start)
    for scene in graph.scenes:
        shown = {item.entity for item in scene.objects}
        related = dict.fromkeys(role for link in scene.relations for role in (link.subject, link.target))
        scene.objects += [Object(entity) for entity in related if entity not in shown]
    fill_entity_times(graph)
    return graph


def _faults(graph: EventGraph) -> Iterator[str]:
    duration = graph.video.duration
    if graph.size() > MAX_NODES:
        yield f"a graph may have at most {MAX_NODES:,} nodes"
    if graph.video.recorded_at and not 1900 <= graph.video.recorded_at.year <= 2999:
        yield "video: recorded_at must lie between the years 1900 and 2999"
    known: set[str] = set()
    for index, entity in enumerate(graph.entities):
        if entity.id in known:
            yield f"entities[{index}]: the id {entity.id!r} is used twice"
        if entity.end is not None and not (entity.start or 0) <= entity.end <= duration:
            yield f"entities[{index}]: start and end must be in order and within the video's {duration:g} s"
        known.add(entity.id)
    timed: dict[str, Sequence[Action | Signal]] = {"actions": graph.actions, **graph.signals}
    for name, nodes in timed.items():
        for index, node in enumerate(nodes):
            if not node.start <= node.end <= duration:
                yield f"{name}[{index}]: start and end must be in order and within the video's {duration:g} s"
    for index, action in enumerate(graph.actions):
        for role in (action.agent, action.target):
            if role is not None and role not in known:
                yield f"actions[{index}]: no entity has the id {role!r}"
    for index, line in enumerate(graph.screen_text):
        if not _is_box(line.box):
            yield f"screen_text[{index}]: the box must be [x1, y1, x2, y2] within 0..1"
    times: set[float] = set()
    for index, scene in enumerate(graph.scenes):
        if scene.t > duration:
            yield f"scenes[{index}]: t = {scene.t:g} is past the video's {duration:g} s"
        if scene.t in times:
            yield f"scenes[{index}]: another scene has t = {scene.t:g}"
        times.add(scene.t)
        yield from (f"scenes[{index}]: {fault}" for fault in _scene_faults(scene, known))


def _scene_faults(scene: Scene, known: set[str]) -> Iterator[str]:
    shown = [item.entity for item in scene.objects]
    if len(set(shown)) < len(shown):
        yield "an entity is listed twice"
    for entity in shown + [role for link in scene.relations for role in (link.subject, link.target)]:
        if entity not in known:
            yield f"no entity has the id {entity!r}"
    for item in scene.objects:
        if not _is_box(item.box):
            yield f"the box of {item.entity!r} must be [x1, y1, x2, y2] within 0..1"


def _is_box(box: Box | None) -> bool:
    return not box or (0 <= box[0] <= box[2] <= 1 and 0 <= box[1] <= box[3] <= 1)
