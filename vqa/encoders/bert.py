"""A frozen BERT: its word pieces, their embeddings, and whole questions from its penultimate layer."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from tokenizers import Tokenizer

from vqa.encoders.loading import load_pretrained, model_file
from vqa.encoders.vectors import Vectors
from vqa.errors import ModelError

_BATCH = 64
_MOST_PIECES = 256


class Bert:
    """Any model with BERT's layout. The transformer itself loads only for `questions`."""

    def __init__(self, name: str, device: str) -> None:
        self._name, self._device = name, device
        self._tokenizer = Tokenizer.from_file(model_file(name, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)

    @cached_property
    def table(self) -> torch.Tensor:
        """(vocabulary, D): each word piece's embedding."""
        with safe_open(model_file(self._name, "model.safetensors"), "pt") as weights:
            names = weights.keys()
            if key := next((name for name in names if name.endswith("word_embeddings.weight")), None):
                return weights.get_tensor(key).float()
        raise ModelError(f"{self._name!r} isn't a text encoder like BERT")

    def pieces(self, words: Sequence[str]) -> tuple[list[int], list[int | None]]:
        """The pieces' ids from [CLS] to [SEP], and the word that each is part of."""
        encoded = self._tokenizer.encode(list(words), is_pretokenized=True)
        return encoded.ids, encoded.word_ids

    @torch.inference_mode()
    def questions(self, texts: Sequence[str]) -> Vectors:
        """(N, D): the [CLS] token before the last layer."""
        ids = [torch.tensor(item.ids) for item in self._tokenizer.encode_batch(list(texts))]
        vectors = np.zeros((len(ids), self.table.shape[1]), np.float32)
        by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
        for first in range(0, len(ids), _BATCH):
            rows = by_length[first : first + _BATCH]
            padded = torch.nn.utils.rnn.pad_sequence([ids[row] for row in rows], True, -1).to(self._device)
            hidden = self._model(input_ids=padded.clamp(min=0), attention_mask=padded >= 0).last_hidden_state
            vectors[rows] = hidden[:, 0].float().cpu().numpy()
        return vectors

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        model = load_pretrained(self._name, AutoModel)
        if not hasattr(getattr(model, "encoder", None), "layer"):
            raise ModelError(f"{self._name!r} isn't a text encoder like BERT")
        del model.encoder.layer[-1]
        return model.to(self._device).eval()
