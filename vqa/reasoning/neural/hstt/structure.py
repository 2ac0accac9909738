"""The event graph's edges, and the two ways in which HSTT uses them: a search order and an attention mask."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from vqa.reasoning.neural.config import ACTION, OBJECT, RELATION, SCENE
from vqa.reasoning.neural.outline import Integers
from vqa.reasoning.neural.sample import Sample

Matrix = NDArray[np.bool_]


def downward_edges(sample: Sample) -> Matrix:
    """(N, N): from an action to the scenes in its span, a scene to its relations, and a relation to its objects."""
    levels, frames, entities = sample.levels, sample.selection.frames, sample.entities
    times = sample.selection.times[frames]
    same_frame = frames[:, None] == frames

    def between(upper: int, lower: int) -> Matrix:
        return np.asarray((levels == upper)[:, None] & (levels == lower))

    return np.asarray(
        (between(ACTION, SCENE) & (sample.spans[:, :1] <= times) & (times <= sample.spans[:, 1:]))
        | (between(SCENE, RELATION) & same_frame)
        | (between(RELATION, OBJECT) & same_frame & (entities[:, :, None] == entities[:, 0]).any(axis=1))
    )


def search_order(sample: Sample, edges: Matrix, kind: str) -> Integers:
    """(N,): when a search from the actions reaches each node, counted from 1.

    It takes earlier nodes first, and of those at one time the more confident. What it can't reach
    starts a new search, from the top level down.
    """
    frames = sample.selection.frames
    times = np.where(frames < 0, sample.spans[:, 0], sample.selection.times[frames])
    ranked = np.lexsort((-sample.measures[:, 0], times))
    children = [ranked[row].tolist() for row in edges[:, ranked]]
    order = np.zeros(len(ranked), np.int64)
    reached = 0
    for level in (ACTION, SCENE, RELATION, OBJECT):
        pending = deque(ranked[sample.levels[ranked] == level].tolist())
        while pending:
            if not order[node := pending.popleft()]:
                order[node] = reached = reached + 1
                if kind == "bfs":
                    pending.extend(children[node])
                else:
                    pending.extendleft(reversed(children[node]))
    return order


def attention_mask(levels: Integers, edges: Matrix, kind: str) -> Matrix:
    """(N, N), symmetric: who may see whom. Nodes of one level all do, and others only along an edge."""
    same_level = levels[:, None] == levels
    if kind == "none":
        return np.ones_like(edges)
    if kind == "random-inter":  # as many edges, between any nodes of different levels
        return np.asarray(same_level | _random_pairs(~same_level, int(edges.sum())))
    mask = same_level | edges | edges.T
    if kind == "random-intra":  # as many pairs blocked within levels as there are edges
        mask &= ~_random_pairs(same_level, int(edges.sum()))
    return np.asarray(mask)


def _random_pairs(allowed: Matrix, count: int) -> Matrix:
    """Seeded by the graph's size, so that a question always gets the same answer."""
    pairs = np.random.default_rng([len(allowed), count]).permutation(np.flatnonzero(np.triu(allowed, 1)))[:count]
    chosen = np.zeros_like(allowed)
    chosen.flat[pairs] = True
    return np.asarray(chosen | chosen.T)
