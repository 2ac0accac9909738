"""A model that puts pictures and phrases in one space, such as SigLIP2 or CLIP."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from vqa.encoders.device import choose_device
from vqa.encoders.loading import model_config
from vqa.encoders.runtime import Runner, derived, runner
from vqa.encoders.vectors import PhraseCache, Vectors, unit
from vqa.settings import Settings


class ImageTextEncoder:
    """Loads a tower only when something has to be encoded. Phrases are few, so they always use the CPU."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._settings = settings
        self.phrases = PhraseCache(name, self._encode_phrases, "int8" * settings.int8)

    def images(self, images: Sequence[Image.Image]) -> Vectors:
        """(N, D) unit vectors."""
        run, size = self._pictures, (self._side, self._side)
        pixels = np.stack([np.asarray(image.resize(size, Image.Resampling.BILINEAR)) for image in images])
        return unit(np.concatenate([run(pixels[n : n + run.batch])[0] for n in range(0, len(pixels), run.batch)]))

    def _encode_phrases(self, phrases: list[str]) -> Vectors:
        (tokenizer, table), run = self._tokens, self._phrases
        ids = np.array([item.ids for item in tokenizer.encode_batch(phrases)], np.int64)
        batches = (ids[n : n + run.batch] for n in range(0, len(ids), run.batch))
        return unit(np.concatenate([run(batch, table[batch].astype(np.float32))[0] for batch in batches]))

    @cached_property
    def _side(self) -> int:
        return int(model_config(self.name)["vision_config"].get("image_size", 224))

    @cached_property
    def _pictures(self) -> Runner:
        return runner(self.name, "Pictures", choose_device(self._settings.device), int8=self._settings.int8)

    @cached_property
    def _phrases(self) -> Runner:
        return runner(self.name, "Phrases", "cpu", int8=self._settings.int8)

    @cached_property
    def _tokens(self) -> tuple[Any, Any]:
        from tokenizers import Tokenizer

        def write(folder: Path) -> None:
            from vqa.encoders.towers import write_tokens

            write_tokens(self.name, folder)

        folder = derived(self.name, "tokens", write)
        return Tokenizer.from_file(str(folder / "tokenizer.json")), np.load(folder / "vectors.npy", mmap_mode="r")
