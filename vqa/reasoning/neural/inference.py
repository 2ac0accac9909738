"""Answers with a trained model, and finds the evidence by attribution."""

import re
from collections.abc import Sequence

import numpy as np
import torch

from vqa.encoders.vectors import Vectors
from vqa.graph.timeline import clock
from vqa.language.words import levels, read_words
from vqa.reasoning.answer import Answer, AttentionMap, Evidence, Explanation, Step, value_of
from vqa.reasoning.neural.config import ACTION, LEVELS, model_name
from vqa.reasoning.neural.hstt.model import Hstt
from vqa.reasoning.neural.model import Model
from vqa.reasoning.neural.outline import WHOLE, Outline
from vqa.reasoning.neural.sample import UNKNOWN, Sample, make_sample

_LEAST_CONFIDENCE = 0.25  # below this, an open question gets no answer
_MOST_EVIDENCE = 4
_ASKS_THE_TIME = re.compile(r"\W*(when (did|do|does|is|are|was|were)|at (what|which) (time|point|moment))\b", re.I)
_ANSWERS_EXPLAINED = 5
_NODES_EXPLAINED = 8
_LEAST_ATTRIBUTION = 0.3


def reason(model: Model, outline: Outline, question: str, choices: Sequence[str] | None, *, explain: bool) -> Answer:
    name, sample = model_name(model.config), make_sample(outline, question, choices, model.config)
    prepared = model.prepare([sample])
    with torch.enable_grad():
        nodes, present = model.nodes([sample])
        nodes = nodes.detach().requires_grad_()
        scores = model.score(prepared, nodes, present)[0]
        best = int(scores.argmax())
        [gradient] = torch.autograd.grad(scores[best] - scores.mean(), nodes)
    chances = scores.detach().softmax(dim=0).tolist()
    attribution = (gradient.norm(dim=-1) * nodes.detach().norm(dim=-1))[0].cpu().numpy()
    text: str | None = sample.candidates[best]
    claim = question if text == "yes" else sample.candidates[best]
    evidence = _evidence(outline, sample, claim, attribution) if text not in ("no", "0") else []
    why = None
    graph, count = outline.facts.graph, int(text) if text and text.isdecimal() else 0
    is_baseless = (not evidence and text not in ("no", "0")) or count > max(len(graph.entities), len(graph.actions))
    if not choices and (text == UNKNOWN or chances[best] < _LEAST_CONFIDENCE or is_baseless):
        text, evidence, why = None, [], "the model finds no answer to that in the video's graph"
    elif not choices and evidence and _ASKS_THE_TIME.match(question):
        text = f"{clock(evidence[0].start)} to {clock(evidence[0].end)}"
    explanation = None
    if explain:
        names = [_described(sample, node) for node in range(len(sample.labels))]
        ranked = sorted(zip(chances, sample.candidates, strict=True), reverse=True)[:_ANSWERS_EXPLAINED]
        steps = [
            Step("the nodes that weigh most", [names[node] for node in np.argsort(-attribution)[:_NODES_EXPLAINED]]),
            Step("the likeliest answers", [f"{candidate} ({chance:.2f})" for chance, candidate in ranked]),
        ]
        attention = None
        if isinstance(model, Hstt):
            words, weights = model.word_attention(prepared[0], best)
            attention = AttentionMap(words, names, np.round(weights, 4).tolist())
        explanation = Explanation(levels(read_words(question)), "", steps, attention)
    confidence = 0.0 if text is None else round(chances[best], 3)
    return Answer(text, confidence, name, evidence, why, explanation=explanation, value=value_of(text))


def _evidence(outline: Outline, sample: Sample, claim: str, attribution: Vectors) -> list[Evidence]:
    """The facts that the answer's score is most sensitive to. Those that its `claim` names come first."""
    rows = sample.selection.rows
    named = outline.fit(claim)[rows] >= WHOLE
    weights = attribution * np.where(sample.levels == ACTION, 2, 1) * (rows < len(outline.rows) - 1)
    ranked = [node for node in np.lexsort((-weights, ~named)) if weights[node] > 0]
    kept = [node for node in ranked if weights[node] >= _LEAST_ATTRIBUTION * weights[ranked[0]]]
    facts = [outline.rows[row] for row in dict.fromkeys(rows[kept])][:_MOST_EVIDENCE]
    return [outline.facts.evidence(fact, fact.start, fact.end) for fact in facts]


def _described(sample: Sample, node: int) -> str:
    frame = sample.selection.frames[node]
    t = sample.spans[node, 0] if frame < 0 else sample.selection.times[frame]
    return f"{LEVELS[sample.levels[node] - 1]} {clock(float(t))} {sample.labels[node]}"
