"""A model that puts pictures and phrases in one space, such as SigLIP2 or CLIP."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from vqa.encoders.device import choose_device
from vqa.encoders.loading import model_config
from vqa.encoders.runtime import Runner, derived, runner
from vqa.encoders.vectors import PhraseCache, Vectors, unit
from vqa.settings import Settings

PLAIN = re.compile(r"[a-z0-9 .,'\u2581-]+")  # U+2581 stands for a space in a token


class ImageTextEncoder:
    """Loads a tower only when something has to be encoded. Phrases are few, so they always use the CPU."""

    def __init__(self, name: str, settings: Settings, *, lasting: bool = False) -> None:
        """With `lasting`, all its phrases come from a vocabulary."""
        self.name, self._lasting = name, lasting
        self._settings = settings
        self._tokenizer = cache(lambda file: Tokenizer.from_file(str(self._tokens / f"{file}.json")))
        self._cache = PhraseCache(name, self._encode_phrases, "int8" * settings.int8)

    def phrases(self, phrases: Sequence[str], *, lasting: bool = False) -> Vectors:
        """(N, D) unit vectors. SigLIP2 was trained on lower case, and reads capitals as other words."""
        return self._cache([" ".join(phrase.lower().split()) for phrase in phrases], lasting=lasting or self._lasting)

    def unkept_phrases(self, phrases: Sequence[str]) -> Vectors:
        return self._encode_phrases(list(phrases))

    def images(self, images: Sequence[Image.Image]) -> Vectors:
        """(N, D) unit vectors."""
        run, size = self._pictures, (self._side, self._side)
        pixels = np.stack([np.asarray(image.resize(size, Image.Resampling.BILINEAR)) for image in images])
        return unit(np.concatenate([run(pixels[n : n + run.batch])[0] for n in range(0, len(pixels), run.batch)]))

    def _encode_phrases(self, phrases: list[str]) -> Vectors:
        is_plain = all(PLAIN.fullmatch(phrase) for phrase in phrases)
        with ThreadPoolExecutor(1) as beside:  # each takes a while to load, the first time
            table, loading = self._table, beside.submit(lambda: self._phrases)
            tokenizer, run = self._tokenizer("plain" if is_plain else "tokenizer"), loading.result()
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
    def _table(self) -> Any:
        return np.load(self._tokens / "vectors.npy", mmap_mode="r")

    @cached_property
    def _tokens(self) -> Path:
        def write(folder: Path) -> None:
            from vqa.encoders.towers import write_tokens

            write_tokens(self.name, folder)
            (folder / "plain.json").write_text(
                json.dumps(_for_plain_text(json.loads((folder / "tokenizer.json").read_text())))
            )

        return derived(self.name, "words", write)


def _for_plain_text(tokenizer: dict[str, Any]) -> dict[str, Any]:
    """The same for `PLAIN` text, without the tokens that can't occur in it. SigLIP2's take a second to load."""
    model = tokenizer["model"]
    if model["type"] == "BPE" and model.get("byte_fallback"):
        model["vocab"] = {token: n for token, n in model["vocab"].items() if PLAIN.fullmatch(token) or token[0] == "<"}
        model["merges"] = [pair for pair in model["merges"] if PLAIN.fullmatch("".join(pair))]
        tokenizer["added_tokens"] = []
    return tokenizer
