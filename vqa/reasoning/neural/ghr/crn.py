"""Conditional relation units, and their hierarchy over clips and the video."""

import torch
from torch import Tensor, nn

from vqa.reasoning.neural.config import GhrConfig

_MOST_STACKED = 2


class Crn(nn.Module):
    """For each size k from n-1 down to 2: r_k = the mean over subsets S of ELU(W_k [mean(S), c]) * sigmoid(G_k [...]).

    Takes (B, n, D) items and a (B, D) condition c, and returns (B, n-2, D). Training draws the subsets at
    random. Evaluation takes every run of k neighbours round the circle, so that each item counts equally.
    """

    def __init__(self, items: int, width: int, subsets: int, gated: bool) -> None:
        super().__init__()
        self._subsets, self._gated = subsets, gated
        self.sizes = nn.ModuleList(nn.Linear(2 * width, (1 + gated) * width) for _ in range(items - 2))

    def forward(self, items: Tensor, condition: Tensor) -> Tensor:
        count, places = items.shape[1], torch.arange(items.shape[1], device=items.device)
        results = []
        for size, layer in zip(range(count - 1, 1, -1), self.sizes, strict=True):
            if self.training:
                ranks = torch.rand(len(items), self._subsets, count, device=items.device).argsort(dim=-1)
            else:
                ranks = (places - places[:, None]) % count
            means = (ranks < size).to(items.dtype) / size @ items
            joined = layer(torch.cat([means, condition[:, None].expand_as(means)], dim=-1))
            value, gate = joined.chunk(2, dim=-1) if self._gated else (joined, None)
            results.append((nn.functional.elu(value) * (1 if gate is None else gate.sigmoid())).mean(dim=1))
        return torch.stack(results, dim=1)


class Hcrn(nn.Module):
    """Units within each clip, then over the clips, then attention by the question.

    Takes (B, clips * frames, D) frames and (B, D) questions, and returns (B, D).
    """

    def __init__(self, config: GhrConfig) -> None:
        super().__init__()
        width, self._clips = config.crn_width, config.clips

        def stack(items: int, left: int) -> nn.ModuleList:
            """Each unit takes two items away. A second one is added where `left` remain after it."""
            units = max(1, min(_MOST_STACKED, (items - left) // 2))
            return nn.ModuleList(Crn(items - 2 * n, width, config.subsets, config.gated) for n in range(units))

        self.within_clips, self.over_clips = stack(config.clip_frames, 1), stack(config.clips, 2)
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.key, self.query = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
        self.attend = nn.Sequential(nn.Linear(2 * width, width), nn.ELU(), nn.Linear(width, 1))

    def forward(self, frames: Tensor, question: Tensor) -> Tensor:
        batch, _, width = frames.shape
        items = self._stacked(self.within_clips, frames.reshape(batch * self._clips, -1, width), question)
        items = self.norms[0](items).view(batch, self._clips, -1, width).transpose(1, 2).flatten(0, 1)
        items = self.norms[1](self._stacked(self.over_clips, items, question)).view(batch, -1, width)
        keys = self.key(items)
        weights = self.attend(torch.cat([keys, keys * self.query(question)[:, None]], dim=-1)).softmax(dim=1)
        return (weights * items).sum(dim=1)

    @staticmethod
    def _stacked(units: nn.ModuleList, items: Tensor, question: Tensor) -> Tensor:
        for unit in units:
            items = unit(items, question.repeat_interleave(len(items) // len(question), dim=0))
        return items
