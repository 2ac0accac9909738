"""A batch's nodes as vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vqa.encoders.vectors import Vectors
from vqa.reasoning.neural.config import LEVELS, Config
from vqa.reasoning.neural.sample import MEASURES, Sample

Phrases = Callable[[Sequence[str]], Vectors]


def padded(arrays: Sequence[NDArray[Any]], device: torch.device) -> Tensor:
    """Arrays of one rank, filled with zeros to the largest size along each axis, and stacked."""
    whole = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), arrays[0].dtype)
    for index, array in enumerate(arrays):
        whole[index][tuple(map(slice, array.shape))] = array
    return torch.from_numpy(whole).to(device)


@dataclass(frozen=True)
class Texts:
    """Lists of texts, with each distinct one embedded once."""

    vectors: Tensor  # (distinct, E), of about unit variance
    index: Tensor  # (B, most texts)
    present: Tensor  # (B, most texts)

    @classmethod
    def of(cls, lists: Sequence[Sequence[str]], phrases: Phrases, device: torch.device) -> Texts:
        rows: dict[str, int] = {}
        index = padded([np.array([rows.setdefault(t, len(rows)) + 1 for t in texts]) for texts in lists], device)
        vectors = torch.from_numpy(phrases(list(rows))).to(device)
        return cls(vectors * vectors.shape[1] ** 0.5, (index - 1).clamp(min=0), index > 0)


class NodeEmbedding(nn.Module):
    """x = W_level label + V_level visual + MLP(score, times, box, word links) + the level's embedding."""

    def __init__(self, config: Config, phrases: Phrases) -> None:
        super().__init__()
        width = config.width
        self._phrases, self._label_dropout = phrases, config.label_dropout
        self.label = nn.Linear(phrases(["person"]).shape[1], len(LEVELS) * width, bias=False)
        self.visual = nn.Linear(config.visual_width, len(LEVELS) * width, bias=False) if config.visual_width else None
        self.measures = nn.Sequential(nn.Linear(MEASURES, width), nn.GELU(), nn.Linear(width, width))
        self.level = nn.Embedding(len(LEVELS) + 1, width)
        nn.init.normal_(self.level.weight, std=0.3)
        for layer in self.measures[::2]:
            nn.init.kaiming_normal_(layer.weight)

    def forward(self, samples: Sequence[Sample]) -> tuple[Tensor, Tensor]:
        """(B, N, D) vectors, and (B, N) whether a node is there."""
        device = self.level.weight.device
        labels = Texts.of([sample.labels for sample in samples], self._phrases, device)
        levels = padded([sample.levels for sample in samples], device)
        own = (levels - 1).clamp(min=0)
        by_level = self.label(0.5 * labels.vectors).view(-1, self.level.embedding_dim)
        nodes = self._dropped(nn.functional.embedding(labels.index * len(LEVELS) + own, by_level))
        if self.visual is not None:
            width = self.visual.in_features
            visual = padded(
                [np.zeros((len(s.labels), width), np.float16) if s.visual is None else s.visual for s in samples],
                device,
            )
            by_level = self.visual(visual.float() * width**0.5).unflatten(-1, (len(LEVELS), -1))
            nodes = nodes + self._dropped(by_level.take_along_dim(own[..., None, None], dim=2)[:, :, 0])
        measures = padded([sample.measures for sample in samples], device).float()
        return nodes + self.measures(measures) + self.level(levels), labels.present

    def _dropped(self, nodes: Tensor) -> Tensor:
        """Without its label now and then, a model also learns to use nodes whose label it has never seen."""
        return nodes * (torch.rand_like(nodes[..., :1]) >= self._label_dropout) if self.training else nodes
