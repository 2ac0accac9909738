"""Each frame's scene graph: objects and actions as nodes, and relations as edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from vqa.language.labels import preposition_at
from vqa.language.lexicon import sense, verb_lemma
from vqa.reasoning.neural.config import ACTION, OBJECT, RELATION
from vqa.reasoning.neural.outline import Integers
from vqa.reasoning.neural.sample import Sample

NODE_TYPES = ("object", "action")
EDGE_TYPES = (
    ("object", "contact", "object"),
    ("object", "attention", "object"),
    ("object", "spatial", "object"),
    ("object", "takes_part_in", "action"),
    ("action", "involves", "object"),
)
CONTACT, ATTENTION, SPATIAL, TAKES_PART, INVOLVES = range(len(EDGE_TYPES))


@dataclass(frozen=True, slots=True)
class FrameGraphs:
    """One sample's frames. An action is a vertex of every frame in its span, or else of the nearest."""

    vertices: Integers  # (V, 3): type, the sample's node, frame
    edges: Integers  # (E, 5): type, source vertex, target vertex, the node that describes it, and 1 at its far end


@dataclass(frozen=True, eq=False)
class Edges:
    """A batch's edges, sorted by type, between vertices that are sorted by type."""

    source: Tensor  # (E,)
    target: Tensor  # (E,)
    types: Tensor  # (E,)
    per_type: list[int]
    vertices_per_type: list[int]

    def untyped(self) -> Edges:
        return Edges(self.source, self.target, 0 * self.types, [len(self.types)], [sum(self.vertices_per_type)])


def frame_graphs(sample: Sample) -> FrameGraphs:
    levels, frames, entities = sample.levels, sample.selection.frames.tolist(), sample.entities.tolist()
    vertices = [(0, node, frames[node]) for node in np.flatnonzero(levels == OBJECT).tolist()]
    shown = {(frame, entities[node][0]): n for n, (_, node, frame) in enumerate(vertices) if entities[node][0] >= 0}
    edges = []
    for node in np.flatnonzero(levels == RELATION).tolist():
        one, other = (shown.get((frames[node], entity)) for entity in entities[node])
        if one is not None and other is not None:
            family = _family(sample.labels[node])
            edges += [(family, one, other, node, 0), (family, other, one, node, 1)]
    times = sample.selection.times
    for node in np.flatnonzero(levels == ACTION).tolist():
        away = np.maximum(sample.spans[node, 0] - times, times - sample.spans[node, 1]).clip(0)
        for frame in np.flatnonzero(away == away.min()).tolist():
            for role, entity in enumerate(entities[node]):
                if (one := shown.get((frame, entity))) is not None:
                    edges += [(TAKES_PART, one, len(vertices), node, role), (INVOLVES, len(vertices), one, node, role)]
            vertices.append((1, node, frame))
    return FrameGraphs(np.array(vertices, np.int32).reshape(-1, 3), np.array(edges, np.int32).reshape(-1, 5))


@lru_cache(maxsize=50_000)
def _family(label: str) -> int:
    """Of a relation's label, such as "man looking at dog"."""
    words = label.split()[1:-1]
    verbs = {sense(verb_lemma(word) or word) for word in words if word.endswith(("ing", "ed"))}
    if verbs & {"watch", "look", "see"}:
        return ATTENTION
    return SPATIAL if not verbs and any(preposition_at(words, n)[1] for n in range(len(words))) else CONTACT


def join(graphs: Sequence[FrameGraphs], nodes: int, frames: int, device: torch.device) -> tuple[Tensor, Tensor, Edges]:
    """Many samples as one graph, where each sample has room for `nodes` nodes and `frames` frames.

    Returns (V, 2) each vertex's node and frame, (E, 2) each edge's node and end, and the edges.
    """
    firsts = np.cumsum([0, *(len(graph.vertices) for graph in graphs)])
    vertices = np.concatenate([g.vertices + np.array([0, n * nodes, n * frames]) for n, g in enumerate(graphs)])
    edges = np.concatenate([g.edges + np.array([0, firsts[n], firsts[n], n * nodes, 0]) for n, g in enumerate(graphs)])
    by_type = vertices[:, 0].argsort(kind="stable")
    edges[:, 1:3] = by_type.argsort()[edges[:, 1:3]]
    counts = [np.bincount(edges[:, 0], minlength=len(EDGE_TYPES)), np.bincount(vertices[:, 0], minlength=2)]
    columns = torch.from_numpy(edges[edges[:, 0].argsort(kind="stable")].T.copy()).to(device)
    joined = Edges(columns[1], columns[2], columns[0], counts[0].tolist(), counts[1].tolist())
    return torch.from_numpy(vertices[by_type, 1:]).to(device), columns[3:].T, joined
