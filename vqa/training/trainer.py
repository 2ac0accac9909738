"""Trains HSTT or GHR-VQA on a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn

from vqa.encoders.vectors import unpack
from vqa.reasoning.neural import checkpoint
from vqa.reasoning.neural.answer_head import IMPOSSIBLE
from vqa.reasoning.neural.config import Config
from vqa.reasoning.neural.nodes import padded
from vqa.training.corpus import Corpus, Progress
from vqa.training.lessons import Lesson, Lessons
from vqa.training.loop import Recipe, Worker, fit

_JUDGED_TOGETHER = 64


@dataclass(frozen=True)
class Trained:
    questions: int
    held_out: int
    accuracy: float | None  # on the held-out videos' questions, in percent


def train(
    corpus: Corpus, config: Config, recipe: Recipe, out: Path, me: Worker, progress: Progress, *, gnn: str = "torch"
) -> Trained | None:
    """Writes the checkpoint to `out`. Under torchrun, only the first process does, and returns the result."""
    torch.manual_seed(recipe.seed)
    model = checkpoint.build(_with_features(config, corpus), me.device, gnn)
    lessons = Lessons(model, corpus.graphs, corpus.training)

    def loss_at(together: nn.Module, step: int) -> Tensor:
        scores, right = _scored(together, lessons.batch(step, recipe, me))
        taught = right.any(dim=1)  # none of a question's choices may be its answer
        losses = scores.logsumexp(dim=1) - scores.masked_fill(~right, IMPOSSIBLE).logsumexp(dim=1)
        return (losses * taught).mean()

    fit(model, loss_at, recipe, me, out, [(item.question, item.answer) for item in corpus.training], progress)
    if me.rank:
        return None
    results = judge(model, Lessons(model, corpus.graphs, corpus.held_out).at(range(len(corpus.held_out))))
    return Trained(len(corpus.training), len(results), 100 * sum(results) / len(results) if results else None)


@torch.inference_mode()
def judge(model: nn.Module, lessons: Sequence[Lesson]) -> list[bool]:
    """Whether the model's best candidate is a right one."""
    results = []
    for first in range(0, len(lessons), _JUDGED_TOGETHER):
        scores, right = _scored(model, lessons[first : first + _JUDGED_TOGETHER])
        results += right.gather(1, scores.argmax(dim=1, keepdim=True)).flatten().tolist()
    return results


def _scored(model: nn.Module, lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
    scores = model([prepared for prepared, _ in lessons]).float()
    return scores, padded([right for _, right in lessons], scores.device)


def _with_features(config: Config, corpus: Corpus) -> Config:
    """Visual features are those of the commonest encoder. Graphs from any other are used without them."""
    found = Counter(
        (graph.video.encoder, unpack([vector]).shape[1])
        for graph in corpus.graphs.values()
        if (vector := next((scene.embedding for scene in graph.scenes if scene.embedding), None))
    )
    encoder, width = max(found, key=lambda kind: found[kind], default=(None, 0))
    return msgspec.structs.replace(config, visual_encoder=encoder, visual_width=width)
