"""Chooses the nodes that a model sees. What the question names comes first, so a long video loses no short event."""

from dataclasses import dataclass

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.reasoning.neural.config import ACTION, LEVELS, OBJECT, RELATION, SCENE, Config
from vqa.reasoning.neural.outline import Integers, Outline, Seconds

# Chosen on simulated questions.
_SHOWN_BEFORE = 0.3  # how much a fact is still worth when an earlier frame shows it
_LEAST_SCORE = 0.05
_LEAST_RELEVANCE = 0.1


@dataclass(frozen=True, slots=True)
class Selection:
    """Nodes in the order object, relation, scene, action."""

    rows: Integers  # (nodes,): each node's fact in the outline
    frames: Integers  # (nodes,): its frame, or -1 for an action
    times: Seconds  # (frames,)


def select(outline: Outline, relevance: Vectors, config: Config) -> Selection:
    """`relevance` (facts,) is 0 for a fact that the question and its choices don't name."""
    levels = outline.levels
    dropped = np.isin(levels, [LEVELS.index(level) + 1 for level in config.without])
    worth = np.where(dropped, 0, (_LEAST_SCORE + outline.scores) * (_LEAST_RELEVANCE + relevance**2))
    actions = _best(np.flatnonzero(levels == ACTION), worth, config.actions)
    worth[np.setdiff1d(np.flatnonzero(levels == ACTION), actions)] = 0
    times = _frame_times(outline, worth, config.frames)
    nodes = [(row, -1) for row in actions]
    for frame, t in enumerate(times):
        here = (outline.starts <= t) & (t <= outline.ends)
        places = _best(np.flatnonzero(here & (levels == SCENE)), worth, 1)
        shown = _scene_graph(outline, here, worth, config)
        worth[shown] *= _SHOWN_BEFORE
        nodes += [(row, frame) for row in shown + (places or [len(levels) - 1])]
    nodes.sort(key=lambda node: (levels[node[0]], node[1], outline.starts[node[0]]))
    rows, frames = np.array(nodes).T
    return Selection(rows, frames, times)


def _best(rows: Integers, worth: Vectors, most: int) -> list[int]:
    rows = rows[worth[rows] > 0]
    return list(rows[np.argsort(-worth[rows], kind="stable")[:most]].tolist())


def _frame_times(outline: Outline, worth: Vectors, count: int) -> Seconds:
    """Each pick is the moment that shows most of what no earlier pick shows; among equals, the farthest from them."""
    moments = outline.moments
    if len(moments) <= count:
        return moments
    first, past = moments.searchsorted(outline.starts), moments.searchsorted(outline.ends, "right")
    unseen, distance = worth.copy(), np.full(len(moments), float(len(moments)))
    for _ in range(count):
        changes = np.bincount(first, unseen, len(moments) + 1) - np.bincount(past, unseen, len(moments) + 1)
        gains = changes.cumsum()[:-1] + 1e-3 * distance / len(moments)
        pick = int(np.where(distance > 0, gains, -1).argmax())
        unseen[(first <= pick) & (pick < past)] = 0
        distance = np.minimum(distance, np.abs(np.arange(len(moments)) - pick))
    return moments[distance == 0]


def _scene_graph(outline: Outline, here: Integers, worth: Vectors, config: Config) -> list[int]:
    """One frame's best objects and relations. A relation comes with both its objects."""
    objects = np.flatnonzero(here & (outline.levels == OBJECT) & (worth > 0))
    row_of = dict(zip(outline.entities[objects, 0].tolist(), objects.tolist(), strict=True))
    candidates = np.concatenate([np.flatnonzero(here & (outline.levels == RELATION)), objects])
    kept: dict[int, None] = {}
    relations: list[int] = []
    for row in _best(candidates, worth, len(candidates)):
        is_relation = outline.levels[row] == RELATION
        needed = [row_of[end] for end in outline.entities[row].tolist() if end in row_of] if is_relation else [row]
        if len(kept.keys() | needed) <= config.objects and (not is_relation or len(relations) < config.relations):
            kept |= dict.fromkeys(needed)
            relations += [row] * bool(is_relation)
    return [*kept, *relations]
