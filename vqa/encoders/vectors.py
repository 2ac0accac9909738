"""Unit vectors: their stored form, and a cache of them by phrase."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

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

    def __init__(self, model: str, encode: Callable[[list[str]], Vectors]) -> None:
        folder = Path(model)
        # A folder's weights can change under the same name.
        version = max(file.stat().st_mtime_ns for file in (folder, *folder.iterdir())) if folder.is_dir() else None
        self._model = f"{folder.resolve()}@{version}" if version else model
        self._encode = encode
        self._known: dict[str, bytes] = {}

    def __call__(self, phrases: Sequence[str]) -> Vectors:
        """(N, D)"""
        if missing := [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._known]:
            self._fetch(missing)
        return unpack([self._known[phrase] for phrase in phrases])

    def _fetch(self, phrases: list[str]) -> None:
        with closing(sqlite3.connect(cache_folder() / "phrases.sqlite", timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS phrases (model, phrase, vector, PRIMARY KEY (model, phrase))")
            query = "SELECT phrase, vector FROM phrases WHERE model = ? AND phrase = ?"
            for phrase in phrases:
                self._known.update(cache.execute(query, (self._model, phrase)))
            new = [phrase for phrase in phrases if phrase not in self._known]
            for first in range(0, len(new), _BATCH):
                batch = new[first : first + _BATCH]
                self._known.update(zip(batch, map(pack, self._encode(batch)), strict=True))
                with cache:
                    rows = [(self._model, phrase, self._known[phrase]) for phrase in batch]
                    cache.executemany("INSERT OR IGNORE INTO phrases VALUES (?, ?, ?)", rows)
