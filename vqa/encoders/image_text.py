"""A model that puts pictures and phrases in one space, such as SigLIP2 or CLIP."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from vqa.encoders.loading import choose_device, load_pretrained
from vqa.encoders.vectors import PhraseCache, Vectors, unit
from vqa.errors import ModelError

_BATCH = 8


class ImageTextEncoder:
    """Loads torch and the weights only when something has to be encoded."""

    def __init__(self, name: str, device: str) -> None:
        self.name = name
        self._device = device
        self.phrases = PhraseCache(name, self._encode_phrases)

    def images(self, images: Sequence[Image.Image]) -> Vectors:
        """(N, D) unit vectors."""
        batches = (list(images[first : first + _BATCH]) for first in range(0, len(images), _BATCH))
        inputs = (self._processor(images=batch, return_tensors="pt") for batch in batches)
        return np.concatenate([self._run(self._model.get_image_features, batch) for batch in inputs])

    def _encode_phrases(self, phrases: list[str]) -> Vectors:
        # SigLIP was trained on text padded to its full length, and reads the last position.
        length = self._model.config.text_config.max_position_embeddings
        padding = {"padding": "max_length", "max_length": length, "truncation": True}
        tokens = self._processor.tokenizer(phrases, return_tensors="pt", **padding)
        return self._run(self._model.get_text_features, {"input_ids": tokens["input_ids"]})

    def _run(self, tower: Any, inputs: Any) -> Vectors:
        import torch

        with torch.inference_mode():
            output = tower(**{name: value.to(self._model.device) for name, value in inputs.items()})
        return unit(output.pooler_output.float().cpu().numpy())

    @cached_property
    def _model(self) -> Any:
        device = choose_device(self._device)
        from transformers import AutoModel

        model = load_pretrained(self.name, AutoModel)
        if not hasattr(model, "get_image_features"):
            raise ModelError(f"{self.name!r} isn't an image-text model such as SigLIP or CLIP")
        return model.to(device).eval()

    @cached_property
    def _processor(self) -> Any:
        from transformers import AutoProcessor

        return load_pretrained(self.name, AutoProcessor)
