"""One question about one graph as arrays: the chosen nodes, and the answers to score."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.vectors import Vectors, unpack
from vqa.graph import Object, Scene
from vqa.language.labels import read_label
from vqa.language.lexicon import gerund
from vqa.language.mentions import CLAUSES
from vqa.reasoning.facts import Fact
from vqa.reasoning.neural.config import ACTION, OBJECT, SCENE, Config
from vqa.reasoning.neural.outline import PARTS, WHOLE, Integers, Outline, Seconds
from vqa.reasoning.neural.selection import Selection, select

UNKNOWN = "that can't be told from the video"
FIXED_ANSWERS = (UNKNOWN, "yes", "no", "before", "after", *map(str, range(11)))
MEASURES = 22 + CLAUSES * PARTS

_LONG = 45.0  # seconds; a longer video is squeezed, so that a model of short videos can read it
_SQUEEZED = 25.0


@dataclass(frozen=True, slots=True)
class Sample:
    question: str
    is_choice: bool  # for the multiple-choice head; a choice among fixed answers is an open question
    candidates: list[str]
    fits: NDArray[np.uint8]  # (candidates, nodes), as `Outline.fit` gives them
    selection: Selection
    labels: list[str]  # (nodes,)
    levels: Integers  # (nodes,)
    entities: Integers  # (nodes, 2): an object's entity, or who does what to which; -1 for none
    spans: Vectors  # (nodes, 2): in seconds
    measures: NDArray[np.float16]  # (nodes, MEASURES): score, times, box and word links
    visual: NDArray[np.float16] | None  # (nodes, visual width)


def make_sample(outline: Outline, question: str, choices: Sequence[str] | None, config: Config) -> Sample:
    links = outline.links(question)
    relevance = links.sum(axis=2).max(axis=1)
    if choices:
        fits = np.stack([outline.fit(choice) for choice in choices])
        relevance = relevance + (0.5 * (fits > 0) + (fits >= WHOLE)).max(axis=0)
    chosen = select(outline, relevance, config)
    rows = chosen.rows
    facts = [outline.rows[row] for row in rows]
    candidates = list(choices or dict.fromkeys([*FIXED_ANSWERS, *(text for f in facts for text in _answers_in(f))]))
    scenes = [_scene_at(outline, t) for t in chosen.times]
    shown = [_object(fact, scenes[frame]) for fact, frame in zip(facts, chosen.frames, strict=True)]
    boxes = np.array([(*item.box, 1) if item and item.box else (0,) * 5 for item in shown])
    measures = [_timing(outline, chosen), boxes, links[rows].reshape(len(rows), -1) * config.word_links]
    sees = config.visual_encoder and config.visual_encoder == outline.facts.graph.video.encoder
    return Sample(
        question=question,
        is_choice=any(choice.lower().strip(" .") not in FIXED_ANSWERS for choice in choices or ()),
        candidates=candidates,
        fits=np.stack([outline.fit(text)[rows] for text in candidates]) * np.uint8(config.word_links),
        selection=chosen,
        labels=[fact.label for fact in facts],
        levels=outline.levels[rows],
        entities=outline.entities[rows],
        spans=np.stack([outline.starts[rows], outline.ends[rows]], axis=1),
        measures=np.concatenate(measures, axis=1).astype(np.float16),
        visual=_visual(outline, chosen, scenes, shown, config.visual_width) if sees else None,
    )


def _answers_in(fact: Fact) -> list[str]:
    """A node's label, its verb alone, and the names of those who take part."""
    texts = [filler.name for filler in fact.fillers()]
    if fact.kind == "action":
        reading = read_label(fact.label)
        texts += [fact.label, f"{gerund(reading.verb)} {reading.particle}".strip()]
    return texts


def _scene_at(outline: Outline, t: float) -> Scene | None:
    scenes = outline.facts.graph.scenes
    index = bisect_left(scenes, t, key=lambda scene: scene.t)
    return scenes[index] if index < len(scenes) and scenes[index].t == t else None


def _object(fact: Fact, scene: Scene | None) -> Object | None:
    """How `scene` shows the thing that a presence or a relation is about."""
    if scene is None or fact.kind not in ("presence", "relation"):
        return None
    return next((item for item in scene.objects if item.entity == fact.fillers()[-1].entity), None)


def _timing(outline: Outline, chosen: Selection) -> Vectors:
    """(nodes, 17). Ranks keep events apart when they are close in a long video."""
    opens, closes = outline.facts.start, outline.facts.end
    rows = chosen.rows
    starts, ends, levels = outline.starts[rows], outline.ends[rows], outline.levels[rows]
    seconds = np.stack([starts, ends, np.where(chosen.frames < 0, starts, chosen.times[chosen.frames])], axis=1)
    squeezed, length = _squeezed(seconds - opens, max(closes - opens, 1e-3))
    shares, (first, last, _) = 2 * squeezed / length - 1, squeezed.T
    order = np.unique(seconds, return_inverse=True)[1].reshape(seconds.shape)
    ranks = 4 * order / order.max(initial=1) - 2
    lengths, peers = ends - starts, levels[:, None] == levels
    extremes = [~(peers & (values[:, None] < values)).any(axis=1) for values in (starts, -starts, lengths, -lengths)]
    return np.column_stack([
        2 * outline.scores[rows] - 1, shares, ranks, shares[:, 1] - shares[:, 0],
        *np.log1p([last - first, length - first, length - last]) - 1.5,
        starts <= opens, ends >= closes, *extremes,
    ])  # fmt: skip


def _squeezed(seconds: Seconds, length: float) -> tuple[Seconds, float]:
    """The times and the video's length. In a long video, each stretch between two times shrinks to its logarithm."""
    if length <= _LONG:
        return seconds, length
    marks = np.unique([0, *seconds.ravel(), length])
    shrunk = np.cumsum([0, *np.log1p(np.diff(marks))])
    return np.interp(seconds, marks, shrunk * _SQUEEZED / shrunk[-1]), _SQUEEZED


def _visual(
    outline: Outline, chosen: Selection, scenes: list[Scene | None], shown: list[Object | None], width: int
) -> NDArray[np.float16]:
    """A scene's picture, an object's crop, a relation's two crops, and an action's pictures; each a mean."""
    graph = outline.facts.graph
    portraits = [entity.embedding for entity in graph.entities]
    visual = np.zeros((len(chosen.rows), width), np.float16)
    for node, (row, frame, item) in enumerate(zip(chosen.rows, chosen.frames, shown, strict=True)):
        level, fact = outline.levels[row], outline.rows[row]
        packed = [portraits[entity] for entity in outline.entities[row] if entity >= 0]
        if level == ACTION:
            packed = [scene.embedding for scene in graph.scenes if fact.start <= scene.t <= fact.end]
        elif level == SCENE and (scene := scenes[frame]):
            packed = [scene.embedding]
        elif level == OBJECT and item and item.embedding:
            packed = [item.embedding]
        if vectors := list(filter(None, packed)):
            visual[node] = unpack(vectors).mean(axis=0)
    return visual
