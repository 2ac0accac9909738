"""A sentence-transformers model, run from its ONNX export because that starts in a fraction of a second."""

from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from vqa.encoders.loading import local_first
from vqa.encoders.vectors import PhraseCache, Vectors, unit
from vqa.errors import ModelError


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.phrases = PhraseCache(name, self._encode)

    def similarity(self, one: str, other: str) -> float:
        first, second = self.phrases([one, other])
        return float(first @ second)

    def _encode(self, phrases: list[str]) -> Vectors:
        """(N, D): the mean over each phrase's tokens."""
        tokenizer, session = self._parts
        tokens = tokenizer.encode_batch(phrases)
        ids = np.array([item.ids for item in tokens], np.int64)
        mask = np.array([item.attention_mask for item in tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        hidden = session.run(None, {needed.name: inputs[needed.name] for needed in session.get_inputs()})[0]
        return unit((hidden * mask[..., None]).sum(axis=1).astype(np.float32))

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(self._file("tokenizer.json"))
        tokenizer.enable_padding()
        tokenizer.enable_truncation(128)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # phrases are short, and idle threads would spin
        model = self._file("onnx/model.onnx")
        return tokenizer, onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def _file(self, file: str) -> str:
        if not Path(self.name).is_dir():
            from huggingface_hub import hf_hub_download

            return str(local_first(self.name, partial(hf_hub_download, filename=file)))
        if not Path(self.name, file).exists():
            raise ModelError(f"the text encoder folder {self.name} has no {file}")
        return str(Path(self.name, file))
