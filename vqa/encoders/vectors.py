"""Unit vectors: their stored form, and a cache of them by phrase."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.loading import identity
from vqa.errors import ModelError
from vqa.settings import cache_folder

Vectors = NDArray[np.float32]

_BATCH = 32


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))


def pack(vector: Vectors) -> bytes:
    """(D,) in half precision."""
    return vector.astype("<f2").tobytes()


def unpack(packed: Sequence[bytes]) -> Vectors:
    """N packed vectors as (N, D)."""
    return np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1).astype(np.float32)


class PhraseCache:
    """Encodes each phrase once per model and machine, so that known phrases never load the model."""

    def __init__(self, model: str, encode: Callable[[list[str]], Vectors], variant: str = "") -> None:
        self._model = f"{identity(model)} {variant}".strip()
        self._encode = encode
        self._known: dict[str, bytes] = {}

    def __call__(self, phrases: Sequence[str]) -> Vectors:
        """(N, D)"""
        if missing := [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._known]:
            try:
                self._known |= self._fetch(cache_folder() / "phrases.sqlite", missing)
            except sqlite3.Error as cause:
                raise ModelError(
                    f"can't use phrases.sqlite in {cache_folder()} ({cause}); it is safe to delete"
                ) from cause
        return unpack([self._known[phrase] for phrase in phrases])

    def kept_in(self, file: Path | None, phrases: Sequence[str]) -> Vectors:
        """(N, D) for words from a video, kept in a file of its own. One that can't be written only loses the saving."""
        if file:
            with suppress(OSError, sqlite3.Error):
                file.parent.mkdir(exist_ok=True)
                known = self._fetch(file, sorted(set(phrases), key=lambda phrase: (len(phrase), phrase)))
                return unpack([known[phrase] for phrase in phrases])
        return self.unkept(phrases)

    def unkept(self, phrases: Sequence[str]) -> Vectors:
        """(N, D) for words from a video, which must not outlive it in the cache. Like lengths are batched together."""
        order = sorted(range(len(phrases)), key=lambda n: len(phrases[n]))
        batches = (order[first : first + _BATCH] for first in range(0, len(order), _BATCH))
        return np.concatenate([self._encode([phrases[n] for n in batch]) for batch in batches])[np.argsort(order)]

    def _fetch(self, file: Path, phrases: list[str]) -> dict[str, bytes]:
        known: dict[str, bytes] = {}
        with closing(sqlite3.connect(file, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS phrases (model, phrase, vector, PRIMARY KEY (model, phrase))")
            cache.execute("PRAGMA synchronous = OFF")  # a question shouldn't wait for the disk
            query = "SELECT phrase, vector FROM phrases WHERE model = ? AND phrase = ?"
            for phrase in phrases:
                known.update(cache.execute(query, (self._model, phrase)))
            new = [phrase for phrase in phrases if phrase not in known]
            for first in range(0, len(new), _BATCH):
                batch = new[first : first + _BATCH]
                known.update(zip(batch, map(pack, self._encode(batch)), strict=True))
                with cache:
                    rows = [(self._model, phrase, known[phrase]) for phrase in batch]
                    cache.executemany("INSERT OR IGNORE INTO phrases VALUES (?, ?, ?)", rows)
        return known
