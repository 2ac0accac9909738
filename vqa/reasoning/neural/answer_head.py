"""Scores answers as text, so that a label which training never saw can be the answer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vqa.reasoning.neural.nodes import Phrases, Texts, padded
from vqa.reasoning.neural.outline import FITS
from vqa.reasoning.neural.sample import Sample

IMPOSSIBLE = -1e4  # a score; finite, so that it is safe in half precision and in gradients


class AnswerHead(nn.Module):
    """score(c) = MLP(summary) . W text(c) + log(1 + the sum of exp pointer(n, fit) over the nodes n that c names)."""

    def __init__(self, summary_width: int, node_width: int, phrases: Phrases) -> None:
        super().__init__()
        self._phrases = phrases
        self.expected = nn.Sequential(
            nn.Linear(summary_width, summary_width), nn.GELU(), nn.Linear(summary_width, summary_width)
        )
        self.text = nn.Linear(phrases(["yes"]).shape[1], summary_width)
        self.context = nn.Linear(summary_width, 2 * node_width)
        self.node = nn.Linear(node_width, 2 * node_width)
        self.pointer = nn.Sequential(nn.GELU(), nn.Linear(2 * node_width, FITS))

    def forward(self, samples: Sequence[Sample], summary: Tensor, nodes: Tensor) -> Tensor:
        """(B, most candidates) scores, from (B, S) summaries and (B, N, D) node states."""
        texts = Texts.of([sample.candidates for sample in samples], self._phrases, summary.device)
        scores = (self.expected(summary) @ self.text(texts.vectors).T).gather(1, texts.index)
        fits = padded([sample.fits for sample in samples], summary.device).long().transpose(1, 2)  # (B, N, C)
        pointers = 3 * self.pointer(self.node(nodes[:, : fits.shape[1]]) + self.context(summary)[:, None])
        named = pointers.gather(2, fits).float().masked_fill(fits == 0, IMPOSSIBLE)
        scores = scores / summary.shape[1] ** 0.25 + nn.functional.softplus(torch.logsumexp(named, dim=1))
        return scores.masked_fill(~texts.present, IMPOSSIBLE)
