"""A relation head in the manner of Neural Motifs (Zellers et al. 2018), with TDE (Tang et al. 2020)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta, Struct
from torch import Tensor, nn

from vqa.encoders.vectors import unpack
from vqa.graph import EventGraph, Relation, Scene

_NO_BOX = (0.0, 0.0, 0.0, 0.0)


class MotifsConfig(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="model", tag="relations"):
    width: Annotated[int, Meta(ge=2, le=4096, multiple_of=2)] = 64
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.3
    least: Annotated[float, Meta(gt=0, lt=1)] = 0.25  # probability; under a half, since labels leave much unsaid
    tde: bool = False  # choose predicates by their total direct effect
    # Training fills these in.
    visual_encoder: str = ""
    visual_width: int = 0
    labels: tuple[str, ...] = ()
    predicates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Lineup:
    """One scene's N objects of known labels, from left to right."""

    entities: list[str]
    labels: Tensor  # (N,)
    boxes: Tensor  # (N, 4)
    features: Tensor  # (N, D)


class Motifs(nn.Module):
    """logits(i, j) = W (c_i * c_j + geometry(i, j)) + prior[label_i, label_j], with c from a BiLSTM."""

    def __init__(self, config: MotifsConfig) -> None:
        super().__init__()
        self.config, width, labels = config, config.width, len(config.labels)
        self.register_buffer("average", torch.zeros(config.visual_width))
        self.look = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(config.visual_width, width))
        self.label, self.box = nn.Embedding(labels, width), nn.Linear(4, width)
        self.context = nn.LSTM(width, width // 2, bidirectional=True, batch_first=True)
        self.roles = nn.Linear(2 * width, 2 * width)
        self.geometry = nn.Sequential(nn.Linear(8, width), nn.ReLU(), nn.Linear(width, width))
        self.out = nn.Linear(width, len(config.predicates))
        self.prior = nn.Parameter(torch.zeros(labels, labels, len(config.predicates)))
        nn.init.constant_(self.out.bias, -3.0)

    def forward(self, lineups: list[Lineup], *, blind: bool = False) -> list[Tensor]:
        """(N, N, predicates) for each scene. When `blind`, every object has the average features."""
        return [self._logits(lineup, blind) for lineup in lineups]

    def _logits(self, lineup: Lineup, blind: bool) -> Tensor:
        labels, boxes, features = (t.to(self.average.device) for t in (lineup.labels, lineup.boxes, lineup.features))
        unusual = (features - self.average) * (0 if blind else self.config.visual_width**0.5)
        own = self.look(unusual) + self.label(labels) + self.box(boxes)
        subjects, targets = self.roles(torch.cat([own, self.context(own[None])[0][0]], dim=-1)).chunk(2, dim=-1)
        layout = torch.cat(torch.broadcast_tensors(boxes[:, None], boxes[None] - boxes[:, None]), dim=-1)
        pairs = subjects[:, None] * targets[None] + self.geometry(layout)
        return self.out(pairs) + self.prior[labels[:, None], labels[None]]

    def refine(self, graph: EventGraph) -> None:
        """Replace the relations between objects whose labels it was trained on."""
        for scene, lineup in zip(graph.scenes, lineups(graph, self.config), strict=True):
            if lineup:
                known = set(lineup.entities)
                others = [link for link in scene.relations if not {link.subject, link.target} <= known]
                scene.relations = others + self._relations(lineup)

    def _relations(self, lineup: Lineup) -> list[Relation]:
        """With TDE a pair gets as many predicates as without: those that gain most from its own features."""
        logits = self([lineup])[0].cpu()
        chances = logits.sigmoid() * (1 - torch.eye(len(logits)))[..., None]
        ranking = logits - self([lineup], blind=True)[0].cpu() if self.config.tde else logits
        counts = (chances >= self.config.least).sum(dim=-1, keepdim=True)
        stated = ranking.argsort(dim=-1, descending=True).argsort(dim=-1) < counts
        names, predicates = lineup.entities, self.config.predicates
        return [
            Relation(names[i], predicates[p], names[j], round(float(chances[i, j, p]), 3))
            for i, j, p in stated.nonzero().tolist()
        ]


def lineups(graph: EventGraph, config: MotifsConfig) -> list[Lineup | None]:
    """For each scene; None where it has fewer than two objects of known labels."""
    entities = {entity.id: entity for entity in graph.entities if entity.label in config.labels}

    def lineup(scene: Scene) -> Lineup | None:
        shown = sorted((item for item in scene.objects if item.entity in entities), key=lambda o: o.box or _NO_BOX)
        if len(shown) < 2 or not scene.embedding:
            return None
        vectors = [item.embedding or entities[item.entity].embedding or scene.embedding for item in shown]
        return Lineup(
            [item.entity for item in shown],
            torch.tensor([config.labels.index(entities[item.entity].label) for item in shown]),
            torch.from_numpy(np.array([item.box or _NO_BOX for item in shown], np.float32)),
            torch.from_numpy(unpack(vectors)),
        )

    return [lineup(scene) for scene in graph.scenes]
