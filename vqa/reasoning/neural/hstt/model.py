"""HSTT: one transformer over the question's word pieces and the four levels of nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from vqa.language.words import Word, read_many
from vqa.reasoning.neural.answer_head import IMPOSSIBLE, AnswerHead
from vqa.reasoning.neural.config import LEVELS, HsttConfig
from vqa.reasoning.neural.hstt.layer import Layer
from vqa.reasoning.neural.hstt.structure import Matrix, attention_mask, downward_edges, search_order
from vqa.reasoning.neural.model import Model
from vqa.reasoning.neural.nodes import padded
from vqa.reasoning.neural.outline import FITS, Integers
from vqa.reasoning.neural.sample import Sample

_POSITIONS = 64  # later word pieces share the last position
_REMEMBERED_CHOICES = 100_000


@dataclass(frozen=True, slots=True)
class Prepared:
    sample: Sample
    texts: list[Integers]  # the question, or it and each choice: (pieces, 4) of id, level, position, and 1 or 2
    order: Integers  # (N,)
    mask: Matrix  # (N, N)


class Hstt(Model):
    """Nodes get level and order embeddings, and see each other along the graph's edges. Text sees everything.

    Each choice is appended to the question and scored from [CLS] by two layers. An open question goes
    through once, and [CLS] scores the candidates.
    """

    config: HsttConfig

    def __init__(self, config: HsttConfig, device: str) -> None:
        super().__init__(config, device)
        width, table = config.width, self.bert.table
        self.register_buffer("pieces", nn.functional.layer_norm(table, table.shape[1:]), persistent=False)
        self.word = nn.Linear(table.shape[1], width)
        self.position = nn.Embedding(_POSITIONS, width)
        self.segment = nn.Embedding(3, width)
        self.order = nn.Embedding(config.frames * (1 + config.objects + config.relations) + config.actions + 1, width)
        self.fit = nn.Embedding(FITS, width, padding_idx=0)
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            Layer(width, config.heads, config.expansion, config.dropout) for _ in range(config.layers)
        )
        self.choice_head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1))
        self.open_head = AnswerHead(width, width, self.phrases)
        for embedding in (self.position, self.segment, self.order):
            nn.init.normal_(embedding.weight, std=0.1)
        self._choices: dict[str, Integers] = {}

    def prepare(self, samples: Sequence[Sample]) -> list[Prepared]:
        if len(self._choices) > _REMEMBERED_CHOICES:
            self._choices.clear()
        new = sorted({text for s in samples if s.is_choice for text in s.candidates if text not in self._choices})
        for text, words in zip(new, read_many(new, closing=".", tree=False), strict=True):
            self._choices[text] = self._tokens(words, 2)[1:]
        prepared = []
        for sample, words in zip(samples, read_many([s.question for s in samples], tree=False), strict=True):
            texts = [self._tokens(words, 1)]
            if sample.is_choice:
                texts = [np.concatenate([texts[0], self._choices[text]]) for text in sample.candidates]
            edges, config = downward_edges(sample), self.config
            order = 0 * sample.levels if config.order == "none" else search_order(sample, edges, config.order)
            prepared.append(Prepared(sample, texts, order, attention_mask(sample.levels, edges, config.mask)))
        return prepared

    def score(self, prepared: Sequence[Prepared], nodes: Tensor, present: Tensor) -> Tensor:
        counts = torch.tensor([len(item.sample.candidates) for item in prepared], device=nodes.device)
        wanted = torch.arange(int(counts.max()), device=nodes.device) < counts[:, None]
        is_choice = torch.tensor([item.sample.is_choice for item in prepared], device=nodes.device)
        scores = torch.full(wanted.shape, IMPOSSIBLE, device=nodes.device)
        if group := [item for item in prepared if item.sample.is_choice]:
            first = self._encode(*self._inputs(group, nodes[is_choice]), first=1)[:, 0]
            scores = scores.masked_scatter(wanted & is_choice[:, None], self.choice_head(first).float())
        if group := [item for item in prepared if not item.sample.is_choice]:
            states = self._encode(*self._inputs(group, nodes[~is_choice]))
            text_length = max(len(item.texts[0]) for item in group)
            found = self.open_head([item.sample for item in group], states[:, 0], states[:, text_length:])
            scores = scores.masked_scatter(wanted & ~is_choice[:, None], found[wanted[~is_choice, : found.shape[1]]])
        return scores

    @torch.no_grad()
    def word_attention(self, prepared: Prepared, candidate: int) -> tuple[list[str], list[list[float]]]:
        """The question's words, and (words, N) their attention to the nodes: the mean over layers and heads."""
        x, mask = self._inputs([prepared], self.nodes([prepared.sample])[0])
        maps = []
        for layer in self.layers:
            maps.append(layer.attention(x, mask)[candidate if prepared.sample.is_choice else 0].mean(dim=0))
            x = layer(x, mask)
        words = [word.text for word in read_many([prepared.sample.question], tree=False)[0]]
        owners = self.bert.pieces(words)[1]
        to_nodes = torch.stack(maps).mean(dim=0)[:, -len(prepared.order) :]
        pieces = [[n for n, owner in enumerate(owners) if owner == word] for word in range(len(words))]
        return words, [(to_nodes[own].sum(dim=0) / max(len(own), 1)).tolist() for own in pieces]

    def _tokens(self, words: list[Word], segment: int) -> Integers:
        ids, owners = self.bert.pieces([word.text for word in words])
        tags = [None if owner is None else words[owner].level for owner in owners]
        levels = [LEVELS.index(tag) + 1 if tag in LEVELS else 0 for tag in tags]
        return np.array([ids, levels, np.arange(len(ids)).clip(max=_POSITIONS - 1), [segment] * len(ids)], np.int32).T

    def _inputs(self, group: Sequence[Prepared], nodes: Tensor) -> tuple[Tensor, Tensor]:
        """One row per text: (rows, T + N, D) tokens and their (rows, 1, T + N, T + N) mask."""
        device = nodes.device
        ids, levels, positions, segments = padded([text for item in group for text in item.texts], device).unbind(-1)
        distinct, index = ids.unique(return_inverse=True)
        text = nn.functional.embedding(index, self.word(self.pieces[distinct]))
        text = text + self.nodes.level(levels) + self.position(positions) + self.segment(segments)
        owner = torch.tensor([n for n, item in enumerate(group) for _ in item.texts], device=device)
        order = padded([item.order for item in group], device)
        nodes = (nodes[:, : order.shape[1]] + self.order(order)).index_select(0, owner)
        if group[0].sample.is_choice:
            nodes = nodes + self.fit(padded([fit for item in group for fit in item.sample.fits], device).long())
        among_nodes = padded([item.mask for item in group], device)[owner]
        seen = torch.cat([segments > 0, among_nodes.diagonal(dim1=1, dim2=2)], dim=1)
        allowed = seen[:, None].repeat(1, seen.shape[1], 1)
        allowed[:, text.shape[1] :, text.shape[1] :] = among_nodes
        x = self.norm(torch.cat([text, nodes], dim=1))
        return x, torch.where(allowed, 0.0, -torch.inf)[:, None]

    def _encode(self, x: Tensor, mask: Tensor, first: int | None = None) -> Tensor:
        for layer in self.layers[:-1]:
            x = layer(x, mask)
        return self.layers[-1](x, mask, first)
