"""SmolVLM in int8 on a CPU. It keeps each picture's tokens on disk, and the latest attention caches in memory."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from vqa.encoders.loading import identity, model_config, model_file
from vqa.encoders.runtime import Onnx, derived
from vqa.encoders.vectors import Vectors
from vqa.perception.scorer import softmax
from vqa.perception.vlm.base import Pictures, Prompt, Reply, chosen, first_ids
from vqa.perception.vlm.kept import kept_encodings

Cache = tuple[Vectors, Vectors]  # keys (layers x heads, size, tokens) and values (layers x heads, tokens, size)

_OPENING, _CLOSING = "<|im_start|>User:", "<end_of_utterance>\nAssistant:"
_BEFORE_PICTURE, _AFTER_PICTURE = "<fake_token_around_image><global-img>", "<fake_token_around_image>"
_HIDDEN = -1e9
_PREFIXES_KEPT = 8  # about 22 MB each


def suits(name: str) -> bool:
    """Whether it is SmolVLM in one file, with the sizes spelled out, as the 256M and 500M models are."""
    config = model_config(name)
    needed = {"head_dim", "num_attention_heads", "num_key_value_heads", "num_hidden_layers", "rope_theta"}
    return (
        config.get("model_type") == "smolvlm"
        and needed <= config["text_config"].keys()
        and config["vision_config"].get("hidden_size") == 768
        and config.get("torch_dtype") == "float32"
    )


class SmolVlm:
    def __init__(self, name: str) -> None:
        self._name, self._config = name, model_config(name)
        self._tokenizer = Tokenizer.from_file(model_file(name, "tokenizer.json"))
        self._end = self._tokenizer.token_to_id("<end_of_utterance>")
        self._layers, heads, size = (
            self._config["text_config"][key] for key in ("num_hidden_layers", "num_key_value_heads", "head_dim")
        )
        rows = self._layers * heads
        # The runtime can't multiply by an empty matrix, so an empty cache has one hidden token.
        self._blank = np.zeros((rows, size, 1), np.float32), np.zeros((rows, 1, size), np.float32)
        folder, loader = _exported(name), ThreadPoolExecutor(1)
        self._table = np.load(folder / "words.npy", mmap_mode="r")
        # The towers load while the caller chooses its frames.
        self._vision_tower, self._text_tower = (
            loader.submit(Onnx, folder / f"{tower}.onnx", as_written=True) for tower in ("vision", "text")
        )
        loader.shutdown(wait=False)
        self._prefix = lru_cache(maxsize=_PREFIXES_KEPT)(self._read)

    def ask(self, pictures: Pictures, prompts: Sequence[Prompt]) -> list[Reply]:
        """All prompts go through the model together, each hidden from the others, since a pass costs most."""
        prefix = self._prefix(pictures)
        pending = {n: self._ids(prompt.plain + _CLOSING + prompt.lead) for n, prompt in enumerate(prompts)}
        said: list[list[int]] = [[] for _ in prompts]
        chances, replies = [1.0] * len(prompts), {}
        recent, owners = self._blank, np.array([-1])
        while pending:
            new = np.repeat(list(pending), [len(ids) for ids in pending.values()])
            owners = np.concatenate([owners, new])
            ends = np.cumsum([len(ids) for ids in pending.values()]) - 1
            logits, recent = self._step(self._words([*chain(*pending.values())]), prefix, recent, owners, ends)
            asked, pending = list(pending), {}
            for n, shares in zip(asked, softmax(logits), strict=True):
                prompt = prompts[n]
                for word in () if said[n] else prompt.avoid:
                    shares[[self._ids(f" {form}")[0] for form in (word, word.capitalize())]] = 0
                best = int(shares.argmax())
                if prompt.options:
                    replies[n] = chosen(
                        prompt, [shares[first_ids(option, self._ids)].sum() for option in prompt.options]
                    )
                    continue
                # A brief answer ends at its full stop, and waiting for the end mark would cost one more pass.
                is_over = best == self._end or (self._is_stop(best) and not self._text(said[n])[-1:].isdigit())
                if not is_over:
                    said[n].append(best)
                    chances[n] *= float(shares[best])
                if is_over or len(said[n]) >= prompt.most_tokens:
                    replies[n] = Reply(self._text(said[n]), chances[n])
                else:
                    pending[n] = [best]
        return [replies[n] for n in range(len(prompts))]

    def _read(self, pictures: Pictures) -> Cache:
        model = hashlib.sha256(identity(self._name).encode()).hexdigest()[:12]
        before, after = (self._words(self._ids(text)) for text in (_BEFORE_PICTURE, _AFTER_PICTURE))
        parts = [self._words(self._ids(_OPENING))]
        for tokens in kept_encodings(pictures, model, self._encode):
            parts += [before, tokens.reshape(-1, before.shape[1]), after]
        x = np.concatenate(parts)
        keys, values = self._step(x, self._blank, self._blank, np.array([-1] + [0] * len(x)), np.array([0]))[1]
        return keys, values  # these too start with the hidden token

    def _step(
        self, x: Vectors, kept: Cache, recent: Cache, owners: NDArray[np.int64], rows: NDArray[np.int64]
    ) -> tuple[Vectors, Cache]:
        """`owners` says which prompt each recent token and each new one in `x` (L, width) belongs to."""
        length, places = kept[1].shape[1], np.arange(len(owners))
        sees = (owners[-len(x) :, None] == owners) & (places[-len(x) :, None] >= places)
        mask = np.where(np.pad(sees, ((0, 0), (length, 0)), constant_values=True), 0, _HIDDEN).astype(np.float32)
        mask[:, 0] = _HIDDEN
        positions = (length - 2 + sees.sum(axis=1)).astype(np.float32)
        layers = zip(*(array.reshape(self._layers, -1, *array.shape[1:]) for array in (*kept, *recent)), strict=True)
        logits, keys, values = self._text_tower.result()(
            x, positions, mask, rows, *(part for layer in layers for part in layer)
        )
        return logits, (keys, values)

    def _encode(self, image: Image.Image) -> Vectors:
        side, patch = (self._config["vision_config"][key] for key in ("image_size", "patch_size"))
        pixels = np.asarray(image.resize((side, side), Image.Resampling.LANCZOS), np.float32) / np.float32(127.5) - 1
        patches = pixels.reshape(side // patch, patch, side // patch, patch, 3).transpose(0, 2, 4, 1, 3)
        return self._vision_tower.result()(patches.reshape((side // patch) ** 2, -1))[0]

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _is_stop(self, token: int) -> bool:
        return self._tokenizer.decode([token]) in (".", "\n")

    def _text(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids)).strip()

    def _words(self, ids: list[int]) -> Vectors:
        return np.asarray(self._table[ids], np.float32)


def _exported(name: str) -> Path:
    def write(folder: Path) -> None:
        from vqa.perception.vlm.smol_export import export

        export(name, folder)

    return derived(name, "vlm", write)
