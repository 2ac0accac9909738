"""Event graphs of everyday activity that come from no data set."""

from random import Random

from vqa.graph import EventGraph
from vqa.training.simulator.observers import detected, labelled
from vqa.training.simulator.world import live

_DETECTED = 0.35


def simulate(count: int, seed: int = 0) -> list[tuple[EventGraph, EventGraph]]:
    """For each video, the graph that questions are written from and the graph that a model is shown."""
    rng, videos = Random(seed), []
    for number in range(count):
        truth = live(f"simulated-{number}", rng)
        if rng.random() < _DETECTED:
            videos.append((truth, detected(truth, rng)))
        else:
            seen = labelled(truth, rng)
            videos.append((seen, seen))
    return videos
