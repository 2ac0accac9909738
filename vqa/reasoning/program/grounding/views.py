"""A graph's embeddings as runs of pictures. What no question changes is worked out once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vqa.encoders.vectors import Vectors, unpack
from vqa.graph import Box, EventGraph
from vqa.perception.activity import Activity
from vqa.perception.scorer import PhraseScorer
from vqa.reasoning.facts import Filler

_WHOLE_PICTURE = (0.0, 0.0, 1.0, 1.0)


@dataclass(eq=False)
class View:
    scorer: PhraseScorer
    who: Filler | None
    scenes: list[int]
    vectors: Vectors  # (scenes, D)
    boxes: Vectors  # (scenes, 4)

    @cached_property
    def sentences(self) -> Callable[[Sequence[str]], Vectors]:
        return self.scorer.gauge(self.vectors, "actions")

    @cached_property
    def things(self) -> Callable[[Sequence[str]], Vectors]:
        return self.scorer.gauge(self.vectors, "objects")

    @cached_property
    def whether(self) -> Activity:
        return Activity(self.scorer, self.vectors)

    @cached_property
    def which(self) -> Activity:
        return Activity(self.scorer, self.vectors, ranking=True)


def whole_pictures(graph: EventGraph, scorer: PhraseScorer) -> list[View]:
    seen = [(index, scene.embedding, _WHOLE_PICTURE) for index, scene in enumerate(graph.scenes) if scene.embedding]
    return [_view(scorer, None, seen)] if seen else []


def people(graph: EventGraph, things: dict[str, Filler], scorer: PhraseScorer) -> list[View]:
    """Each person's own view; where only a hand shows, the whole picture."""
    seen = defaultdict(list)
    for index, scene in enumerate(graph.scenes):
        hands = [item for item in scene.objects if things[item.entity].name == "hand"]
        for item in [item for item in scene.objects if item.embedding] or hands[:1]:
            if vector := item.embedding or scene.embedding:
                seen[item.entity].append((index, vector, item.box or _WHOLE_PICTURE))
    return [_view(scorer, things[entity], rows) for entity, rows in seen.items()]


def _view(scorer: PhraseScorer, who: Filler | None, rows: Sequence[tuple[int, bytes, Box]]) -> View:
    scenes, vectors, boxes = zip(*rows, strict=True)
    return View(scorer, who, list(scenes), unpack(vectors), np.array(boxes, np.float32))
