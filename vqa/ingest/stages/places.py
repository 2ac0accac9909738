"""The place that each scene shows."""

from collections.abc import Sequence

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.graph import EventGraph
from vqa.ingest.stage import Stage
from vqa.ingest.trajectories import scene_features
from vqa.perception.scorer import PhraseScorer, stays, steadiest
from vqa.vocabulary.terms import digest

# Chosen on the Charades videos.
_MOVE_COST = 6.0  # in log probability; keeps a glance at a doorway from counting as a change of room
_LEAST_SCORE = 0.22
_SMOOTHING = 0.01


class PlaceStage(Stage[None]):
    name = "places"
    needs = ("objects",)

    def settings(self) -> dict[str, object]:
        return {"vocabulary": digest(self.resources.vocabulary.places)}

    def write(self, graph: EventGraph, seen: None) -> None:
        if features := scene_features(graph):
            places = name_places(
                np.stack([*features.values()]), self.resources.vocabulary.places, self.resources.scorer
            )
            for index, (place, score) in zip(features, places, strict=True):
                graph.scenes[index].label, graph.scenes[index].score = place, score

    def clear(self, graph: EventGraph) -> None:
        for scene in graph.scenes:
            scene.label, scene.score = None, 0.0


def name_places(embeddings: Vectors, places: Sequence[str], scorer: PhraseScorer) -> list[tuple[str | None, float]]:
    """The likeliest run of places through (T, D) embeddings. A doubtful place is None."""
    shares = scorer.shares(embeddings, places)
    chosen = steadiest(np.log(shares + _SMOOTHING), _MOVE_COST)
    found: list[tuple[str | None, float]] = []
    for stay in stays(chosen):
        score = round(float(shares[stay, chosen[stay]].mean()), 3)
        found += [(places[chosen[stay[0]]] if score >= _LEAST_SCORE else None, score)] * len(stay)
    return found
