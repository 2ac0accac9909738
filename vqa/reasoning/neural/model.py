"""What training and asking need of either model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Any

from torch import Tensor, nn

from vqa.encoders.bert import Bert
from vqa.encoders.sentences import SentenceEncoder
from vqa.reasoning.neural.config import Config
from vqa.reasoning.neural.nodes import NodeEmbedding
from vqa.reasoning.neural.sample import Sample

_bert = cache(Bert)
_sentences = cache(SentenceEncoder)


class Model(nn.Module, ABC):
    """The text encoders are frozen, and are no part of the state."""

    def __init__(self, config: Config, device: str) -> None:
        super().__init__()
        self.config = config
        self.bert = _bert(config.text_encoder, device)
        self.phrases = _sentences(config.label_encoder).phrases
        self.nodes = NodeEmbedding(config, self.phrases)

    @abstractmethod
    def prepare(self, samples: Sequence[Sample]) -> list[Any]:
        """For each sample, all that no weight affects, so that training works it out only once."""

    @abstractmethod
    def score(self, prepared: Sequence[Any], nodes: Tensor, present: Tensor) -> Tensor:
        """(B, most candidates), from the (B, N, D) nodes and the (B, N) flags that `self.nodes` gives."""

    def forward(self, prepared: Sequence[Any]) -> Tensor:
        return self.score(prepared, *self.nodes([item.sample for item in prepared]))
