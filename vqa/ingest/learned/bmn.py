"""Action proposals by a Boundary-Matching Network (Lin et al. 2019)."""

from typing import Annotated

import numpy as np
import torch
from msgspec import Meta, Struct
from torch import Tensor, nn

from vqa.encoders.vectors import unpack
from vqa.graph import EventGraph
from vqa.graph.timeline import Span, scene_spans, span_iou

_POINTS = 8  # sampled from each proposal and a quarter of its length to either side
_SOFTNESS = 0.4  # of soft-NMS
_KEPT_PER_SCENE = 3


class BmnConfig(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="model", tag="proposals"):
    width: Annotated[int, Meta(ge=2, le=4096)] = 32
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.3
    longest: Annotated[int, Meta(ge=2, le=256)] = 32  # scenes in a proposal
    # Training fills these in.
    visual_encoder: str = ""
    visual_width: int = 0


class Bmn(nn.Module):
    def __init__(self, config: BmnConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.base = nn.Sequential(
            *(nn.Dropout(config.dropout), nn.Conv1d(config.visual_width + 2, width, 1), nn.ReLU()),
            *(nn.Conv1d(width, width, 3, padding=1), nn.ReLU()),
        )
        self.boundaries = nn.Sequential(nn.Conv1d(width, width, 3, padding=1), nn.ReLU(), nn.Conv1d(width, 2, 1))
        self.confidences = nn.Sequential(
            *(nn.Conv2d(width * _POINTS, width, 1), nn.ReLU()),
            *(nn.Conv2d(width, width, 3, padding=1), nn.ReLU(), nn.Conv2d(width, 2, 1)),
        )

    def forward(self, sequences: list[Tensor]) -> list[tuple[Tensor, Tensor]]:
        """From each (T, D + 2) sequence, logits of starts and ends (2, T), and two maps (2, T starts, lengths)."""
        hidden = (self.base(features.to(self.base[1].weight.device).T) for features in sequences)
        return [(self.boundaries(item), self.confidences(self._sampled(item))) for item in hidden]

    def _sampled(self, hidden: Tensor) -> Tensor:
        """The boundary-matching layer: (C, T) to (C * points, T, lengths), by linear interpolation."""
        count, device = hidden.shape[1], hidden.device
        reach = torch.linspace(-0.25, 1.25, _POINTS, device=device)[:, None, None]
        at = torch.arange(count, device=device)[:, None] + reach * torch.arange(1, self.config.longest + 1).to(device)
        at = (at + 0.5).clamp(0, count + 1)  # in the sequence with a zero at each end
        padded, below = nn.functional.pad(hidden, (1, 2)), at.long()
        return torch.lerp(padded[:, below], padded[:, below + 1], (at - below).to(hidden.dtype)).flatten(0, 1)

    def proposals(self, graph: EventGraph) -> list[tuple[Span, float]]:
        """Each scores the product of its start, its end and both maps, less what soft-NMS takes."""
        [(boundaries, maps)] = self([features(graph, self.config)])
        spans, valid = grid(graph, self.config)
        firsts, lengths = valid.nonzero(as_tuple=True)
        starts, ends = boundaries.sigmoid().cpu()
        scores = starts[firsts] * ends[firsts + lengths] * maps.sigmoid().prod(dim=0).cpu()[valid]
        spans, kept = spans[valid], []
        for _ in range(min(len(spans), _KEPT_PER_SCENE * len(graph.scenes))):
            best = int(scores.argmax())
            kept.append(((round(float(spans[best, 0]), 3), round(float(spans[best, 1]), 3)), float(scores[best])))
            scores = scores * torch.exp(-(overlaps(spans, spans[best : best + 1]) ** 2) / _SOFTNESS)
            scores[best] = 0
        return kept

    def refine(self, graph: EventGraph) -> None:
        """Give each action the times of the proposal that is likeliest and fits it best."""
        proposals = self.proposals(graph) if graph.actions else []
        for action in graph.actions:
            fit, span = max(
                (score * span_iou(span, (action.start, action.end)) ** 2, span) for span, score in proposals
            )
            if fit > 0:
                action.start, action.end = span
        graph.actions.sort(key=lambda action: (action.start, action.end, action.label))


def features(graph: EventGraph, config: BmnConfig) -> Tensor:
    """(T, D + 2): how each scene's person, or else the scene, differs from their mean and from its neighbours."""
    nothing = bytes(2 * config.visual_width)
    views = unpack(
        [next((o.embedding for o in s.objects if o.embedding), s.embedding or nothing) for s in graph.scenes]
    )
    steps = np.linalg.norm(np.diff(views, axis=0, prepend=views[:1], append=views[-1:]), axis=1, keepdims=True)
    centred = (views - views.mean(axis=0)) * config.visual_width**0.5
    return torch.from_numpy(np.concatenate([centred, 10 * steps[:-1], 10 * steps[1:]], axis=1)).float()


def grid(graph: EventGraph, config: BmnConfig) -> tuple[Tensor, Tensor]:
    """Every proposal's times (T, lengths, 2), and whether it ends within the video (T, lengths)."""
    spans = torch.tensor(scene_spans(graph))
    lasts = torch.arange(len(spans))[:, None] + torch.arange(config.longest)
    ends = spans[lasts.clamp(max=len(spans) - 1), 1]
    return torch.stack([spans[:, :1].expand_as(ends), ends], dim=-1), lasts < len(spans)


def overlaps(spans: Tensor, others: Tensor) -> Tensor:
    """(...,): the greatest IoU of each of (..., 2) spans with (K, 2) others."""
    spans = spans[..., None, :]
    low, high = torch.minimum(spans, others), torch.maximum(spans, others)
    return ((low[..., 1] - high[..., 0]).clamp(min=0) / (high[..., 1] - low[..., 0] + 1e-6)).amax(dim=-1)
