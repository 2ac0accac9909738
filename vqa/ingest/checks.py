"""What the VLM is asked about before it is stored: falls and rare things."""

import numpy as np
from msgspec.structs import replace

from vqa.files import load_table
from vqa.graph import Action, Box, Entity, EventGraph
from vqa.ingest.motion import falls
from vqa.ingest.witness import Query, Witness, weighed
from vqa.language.lexicon import kinds
from vqa.language.matching import LIKELY
from vqa.perception.boxes import area, with_context
from vqa.perception.scorer import Cue
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import View

_RARE = load_table("vocabulary/stills")["rare"]
# Asked only whether someone is lying down, the VLM says yes too readily.
_POSTURE = prompts.lettered("What is the person doing?", ("standing", "sitting", "bending over", "lying down"))

# Chosen on the Charades, motion and web videos.
_WORTH_A_LOOK, _SURE_THING = 0.25, 0.95
_THING, _ON_THE_GROUND = Cue(0.3, 1.2, most=1.5), Cue(-1.0, 0.7, most=1.5)
_SETTLED = 0.6  # seconds after a fall


def check_falls_and_things(graph: EventGraph, witness: Witness) -> None:
    """Keeps the motions and the entities that are likelier than not."""
    fallen = [a for a in graph.actions if a.label == falls.LABEL and a.score >= _WORTH_A_LOOK]
    rare = [e for e in graph.entities if e.score < _SURE_THING and not kinds(e.label).isdisjoint(_RARE)]
    rare.sort(key=lambda entity: -(entity.score + ("animal" in kinds(entity.label))))
    clearest: dict[str, tuple[float, float, Box]] = {}
    for scene in graph.scenes:
        for item in scene.objects:
            assert item.box
            seen = float(area(np.array(item.box, np.float32))), scene.t, item.box
            clearest[item.entity] = max(clearest.get(item.entity, seen), seen)
    queries = [Query(_POSTURE, View(a.end + _SETTLED)) for a in fallen]
    for entity in rare:
        _, t, box = clearest[entity.id]
        queries.append(Query(prompts.is_visible(entity.label), View(t, with_context(np.array(box, np.float32)))))
    claims: list[Action | Entity] = [*fallen, *rare]
    for node, reply in zip(claims, witness.ask(queries), strict=True):
        cue, option = (_ON_THE_GROUND, -1) if isinstance(node, Action) else (_THING, 0)
        node.score = weighed(node.score, reply, cue, option)
    graph.entities = [entity for entity in graph.entities if entity.score >= LIKELY]
    graph.actions = [action for action in graph.actions if action.score >= LIKELY]
    scores = {entity.id: entity.score for entity in graph.entities}
    for scene in graph.scenes:
        scene.objects = [replace(item, score=scores[item.entity]) for item in scene.objects if item.entity in scores]
