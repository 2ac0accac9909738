"""GHR-VQA: two graph layers over each frame, a sum per frame, HCRN, and the answer decoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from vqa.encoders.vectors import Vectors
from vqa.errors import UsageError
from vqa.language.words import split_words
from vqa.reasoning.neural.answer_head import AnswerHead
from vqa.reasoning.neural.config import SCENE, GhrConfig
from vqa.reasoning.neural.ghr.crn import Hcrn
from vqa.reasoning.neural.ghr.dgl_layer import check_device, through_dgl
from vqa.reasoning.neural.ghr.edge_gat import EdgeGat
from vqa.reasoning.neural.ghr.frames import EDGE_TYPES, NODE_TYPES, FrameGraphs, frame_graphs, join
from vqa.reasoning.neural.ghr.gine import Gine
from vqa.reasoning.neural.model import Model
from vqa.reasoning.neural.nodes import padded
from vqa.reasoning.neural.outline import Integers
from vqa.reasoning.neural.sample import Sample

TYPED_ENDS = [(NODE_TYPES.index(source), NODE_TYPES.index(target)) for source, _, target in EDGE_TYPES]

_LAYERS = 2


@dataclass(frozen=True, slots=True)
class Prepared:
    sample: Sample
    question: Vectors  # (E,)
    graphs: FrameGraphs
    slots: Integers  # (clips * clip frames, 2): a frame and its scene node. A short video repeats its frames.


class Ghr(Model):
    config: GhrConfig

    def __init__(self, config: GhrConfig, device: str) -> None:
        super().__init__(config, device)
        width, wide, text_width = config.width, config.crn_width, self.bert.table.shape[1]
        ends = TYPED_ENDS if config.gnn == "hetedgegat" else [(0, 0)]
        self._on_dgl = False
        self.end = nn.Embedding(2, width)
        self.layers = nn.ModuleList(
            Gine(width) if config.gnn == "gine" else EdgeGat(width, config.heads, ends) for _ in range(_LAYERS)
        )
        self.frame = nn.Sequential(nn.Linear(width, wide), nn.LayerNorm(wide), nn.Dropout(config.dropout))
        # [CLS] vectors differ little from one another, so each dimension is standardised first.
        self.question = nn.Sequential(nn.BatchNorm1d(text_width), nn.Linear(text_width, wide), nn.ELU())
        self.hcrn = Hcrn(config) if config.head == "hcrn" else None
        self.decoder = nn.Sequential(
            nn.Dropout(config.dropout), nn.Linear(2 * wide, wide), nn.ELU(), nn.LayerNorm(wide)
        )
        self.answer = AnswerHead(wide, width, self.phrases)
        nn.init.normal_(self.end.weight, std=0.3)

    def use_dgl(self) -> None:
        """From now on the graph layers run in DGL, with the same weights."""
        if self.config.gnn == "gine":
            raise UsageError("--gnn dgl runs EdgeGAT and HetEdgeGAT, and this model uses GINE")
        check_device(str(self.end.weight.device))
        self._on_dgl = True

    def prepare(self, samples: Sequence[Sample]) -> list[Prepared]:
        texts = [" ".join(word[0] for word in split_words(sample.question)) + "?" for sample in samples]
        prepared = []
        for sample, question in zip(samples, self.bert.questions(texts), strict=True):
            frames = np.arange(self.config.frames) * len(sample.selection.times) // self.config.frames
            slots = np.stack([frames, np.flatnonzero(sample.levels == SCENE)[frames]], axis=1)
            prepared.append(Prepared(sample, question, frame_graphs(sample), slots))
        return prepared

    def score(self, prepared: Sequence[Prepared], nodes: Tensor, present: Tensor) -> Tensor:
        (batch, count, width), device, frames = nodes.shape, nodes.device, self.config.frames
        vertices, described, edges = join([item.graphs for item in prepared], count, frames, device)
        edges = edges if self.config.gnn == "hetedgegat" else edges.untyped()
        flat = nodes.flatten(0, 1)
        x = flat.index_select(0, vertices[:, 0])
        features = flat.index_select(0, described[:, 0]) + self.end(described[:, 1])
        for layer in self.layers:
            x = nn.functional.elu(through_dgl(layer, x, features, edges) if self._on_dgl else layer(x, features, edges))
        x = x.to(flat.dtype)
        sums = x.new_zeros(batch * frames, width).index_add(0, vertices[:, 1], x).view(batch, frames, width)
        slots = padded([item.slots for item in prepared], device)
        # A subset's mean has no order, so each frame gets its time, and its place, from its scene node.
        timed = sums.take_along_dim(slots[..., :1], dim=1) + nodes.take_along_dim(slots[..., 1:], dim=1)
        question = self.question(padded([item.question for item in prepared], device))
        video = self.frame(timed).mean(dim=1) if self.hcrn is None else self.hcrn(self.frame(timed), question)
        summary = self.decoder(torch.cat([video, question], dim=-1))
        copies = vertices[:, 0].bincount(minlength=len(flat))[vertices[:, 0], None]
        states = flat.index_add(0, vertices[:, 0], x / copies).view_as(nodes)
        return self.answer([item.sample for item in prepared], summary, states)
