"""A graph's entities with their boxes and vectors through time, as arrays."""

from dataclasses import dataclass, field

import numpy as np

from vqa.encoders.vectors import Vectors, unpack
from vqa.graph import EventGraph
from vqa.perception.boxes import centre


@dataclass(eq=False)
class Trajectory:
    id: str
    label: str
    score: float
    boxes: dict[int, Vectors] = field(default_factory=dict)  # by scene
    actor_features: dict[int, Vectors] = field(default_factory=dict)  # by scene: the embedding of a person's upper body

    def distance(self, box: Vectors, scene: int) -> float:
        """Between its centre and the box's; infinite where it isn't in view."""
        return float(np.linalg.norm(centre(self.boxes[scene]) - centre(box))) if scene in self.boxes else np.inf


def trajectories(graph: EventGraph) -> list[Trajectory]:
    found = {entity.id: Trajectory(entity.id, entity.label, entity.score) for entity in graph.entities}
    for index, scene in enumerate(graph.scenes):
        for item in scene.objects:
            if item.box:
                found[item.entity].boxes[index] = np.array(item.box, np.float32)
            if item.embedding:
                found[item.entity].actor_features[index] = unpack([item.embedding])[0]
    return list(found.values())


def scene_features(graph: EventGraph) -> dict[int, Vectors]:
    """The embedding of each whole picture. A blank one has none."""
    return {index: unpack([scene.embedding])[0] for index, scene in enumerate(graph.scenes) if scene.embedding}
