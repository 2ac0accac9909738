"""A sentence-transformers model, run from its ONNX export because that starts in a fraction of a second."""

from functools import cached_property
from typing import Any

import numpy as np

from vqa.encoders.loading import model_file
from vqa.encoders.runtime import Onnx
from vqa.encoders.vectors import PhraseCache, Vectors, unit


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.phrases = PhraseCache(name, self._encode)

    def similarity(self, one: str, other: str) -> float:
        first, second = self.phrases([one, other])
        return float(first @ second)

    def _encode(self, phrases: list[str]) -> Vectors:
        """(N, D): the mean over each phrase's tokens."""
        tokenizer, model = self._parts
        tokens = tokenizer.encode_batch(phrases)
        ids = np.array([item.ids for item in tokens], np.int64)
        mask = np.array([item.attention_mask for item in tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        hidden = model(*(inputs[name] for name in model.inputs))[0]
        return unit((hidden * mask[..., None]).sum(axis=1).astype(np.float32))

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(model_file(self.name, "tokenizer.json"))
        tokenizer.enable_padding()
        tokenizer.enable_truncation(128)
        return tokenizer, Onnx(model_file(self.name, "onnx/model.onnx"), threads=1)  # phrases are short
