"""A graph as flat node and edge rows, and back. Both stores load the same rows."""

import zlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter
from typing import Any

from vqa.graph import Action, Entity, EventGraph, Object, Relation, Scene, Video
from vqa.graph.formats import to_json

Row = tuple[Any, ...]

FIELDS = {
    "Video": (
        "vqa_key", "id", "name", "source", "path", "duration", "recorded_at", "settings", "encoder", "revision",
    ),
    "Entity": ("vqa_key", "position", "id", "label", "t_start", "t_end", "score", "kind", "colour", "embedding"),
    "Scene": ("vqa_key", "t", "label", "score", "embedding"),
    "Object": ("vqa_key", "position", "t", "label", "box", "score", "entity_id", "embedding"),
    "Relation": ("vqa_key", "position", "t", "predicate", "score", "subject_id", "target_id"),
    "Action": ("vqa_key", "position", "label", "verb", "t_start", "t_end", "score", "agent_id", "target_id"),
}  # fmt: skip

EDGES = {
    "has_scene": ("Video", "Scene"),
    "has_action": ("Video", "Action"),
    "has_entity": ("Video", "Entity"),
    "next": ("Scene", "Scene"),
    "spans": ("Action", "Scene"),
    "agent": ("Action", "Entity"),
    "action_target": ("Action", "Entity"),
    "relation_target": ("Relation", "Object"),
    "has_relation": ("Scene", "Relation"),
    "subject": ("Relation", "Object"),
    "has_object": ("Scene", "Object"),
    "instance_of": ("Object", "Entity"),
}


@dataclass
class Rows:
    """One video. An edge is a pair of row numbers in the node lists that `EDGES` names."""

    nodes: dict[str, list[Row]]
    edges: dict[str, list[tuple[int, int]]]


def flatten(graph: EventGraph) -> Rows:
    video = graph.video
    rows = Rows({label: [] for label in FIELDS}, {name: [] for name in EDGES})
    nodes, edges = rows.nodes, rows.edges
    recorded_at = video.recorded_at.isoformat() if video.recorded_at else None
    described = (
        video.name,
        video.source,
        video.path,
        video.duration,
        recorded_at,
        video.settings,
        video.encoder,
    )
    nodes["Video"].append((video.id, video.id, *described, zlib.crc32(to_json(graph))))

    entity_row = {entity.id: n for n, entity in enumerate(graph.entities)}
    for n, e in enumerate(graph.entities):
        nodes["Entity"].append(
            (f"{video.id}/e{n}", n, e.id, e.label, e.start, e.end, e.score, e.kind, e.colour, e.embedding)
        )
        edges["has_entity"].append((0, n))

    for s, scene in enumerate(graph.scenes):
        nodes["Scene"].append((f"{video.id}/s{s}", scene.t, scene.label, scene.score, scene.embedding))
        edges["has_scene"].append((0, s))
        if s:
            edges["next"].append((s - 1, s))
        object_row = {}
        for n, item in enumerate(scene.objects, len(nodes["Object"])):
            object_row[item.entity] = n
            label = graph.entities[entity_row[item.entity]].label
            nodes["Object"].append(
                (f"{video.id}/o{n}", n, scene.t, label, item.box, item.score, item.entity, item.embedding)
            )
            edges["has_object"].append((s, n))
            edges["instance_of"].append((n, entity_row[item.entity]))
        for n, r in enumerate(scene.relations, len(nodes["Relation"])):
            nodes["Relation"].append((f"{video.id}/r{n}", n, scene.t, r.predicate, r.score, r.subject, r.target))
            edges["has_relation"].append((s, n))
            edges["subject"].append((n, object_row[r.subject]))
            edges["relation_target"].append((n, object_row[r.target]))

    times = [scene.t for scene in graph.scenes]
    for n, a in enumerate(graph.actions):
        nodes["Action"].append((f"{video.id}/a{n}", n, a.label, a.verb, a.start, a.end, a.score, a.agent, a.target))
        edges["has_action"].append((0, n))
        edges["spans"] += [(n, s) for s in range(bisect_left(times, a.start), bisect_right(times, a.end))]
        for edge, role in (("agent", a.agent), ("action_target", a.target)):
            if role is not None:
                edges[edge].append((n, entity_row[role]))
    return rows


def to_video(row: Row) -> Video:
    name, duration, video_id, source, path, recorded_at, settings, encoder, _ = row
    moment = datetime.fromisoformat(recorded_at) if recorded_at else None
    return Video(name, duration, video_id, source, path, moment, settings, encoder)


def assemble(video: Video, parts: list[list[Row]], vectors: list[list[Row]]) -> EventGraph:
    """The graph from the results of `shared/subgraph` and, when it was run, `shared/vectors`."""
    entities, actions, scenes, objects, relations = (sorted(rows, key=itemgetter(0)) for rows in parts)
    scene_at = {t: Scene(t, label, score=score) for t, label, score in scenes}
    for _, t, entity, box, score in objects:
        scene_at[t].objects.append(Object(entity, box and (box[0], box[1], box[2], box[3]), score))
    for _, t, *relation in relations:
        scene_at[t].relations.append(Relation(*relation))
    graph = EventGraph(
        video=video,
        entities=[Entity(*row[1:]) for row in entities],
        actions=[Action(*row[1:]) for row in actions],
        scenes=list(scene_at.values()),
    )
    if vectors:
        for position, embedding in vectors[0]:
            graph.entities[position].embedding = embedding
        for t, embedding in vectors[1]:
            scene_at[t].embedding = embedding
        shown = [item for scene in graph.scenes for item in scene.objects]
        for position, embedding in vectors[2]:
            shown[position].embedding = embedding
    return graph
