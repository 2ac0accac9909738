"""Unit vectors: their stored form, and a cache of them by phrase."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import batched
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.loading import identity
from vqa.settings import cache_folder

Vectors = NDArray[np.float32]

_BATCH = 32
_LASTING, _ASKED = "vocabulary.sqlite", "phrases.sqlite"


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))


def pack(vector: Vectors) -> bytes:
    """(D,) in half precision."""
    return vector.astype("<f2").tobytes()


def unpack(packed: Sequence[bytes]) -> Vectors:
    """N packed vectors as (N, D)."""
    return np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1).astype(np.float32)


def forget_asked_phrases() -> None:
    for path in cache_folder().glob(f"{_ASKED}*"):
        with suppress(OSError):
            path.unlink()


class PhraseCache:
    """Encodes each phrase once per model and machine, so that known phrases never load the model.

    `lasting` phrases come from a vocabulary. Any other may tell of a video, so it is kept only until one is removed.
    """

    def __init__(self, model: str, encode: Callable[[list[str]], Vectors], variant: str = "") -> None:
        self._model = f"{identity(model)} {variant}".strip()
        self._encode = encode
        self._known: dict[str, bytes] = {}

    def __call__(self, phrases: Sequence[str], *, lasting: bool = False) -> Vectors:
        """(N, D)"""
        if missing := [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._known]:
            own, other = (cache_folder() / name for name in ((_LASTING, _ASKED) if lasting else (_ASKED, _LASTING)))
            self._known |= self._fetch(own, missing, self._read(other, missing), copies=lasting)
        return unpack([self._known[phrase] for phrase in phrases])

    def kept_in(self, file: Path | None, phrases: Sequence[str]) -> Vectors:
        """(N, D) for words from a video, kept in a file of its own."""
        if file is None:
            return self.unkept(phrases)
        known = self._fetch(file, sorted(set(phrases), key=lambda phrase: (len(phrase), phrase)), {})
        return unpack([known[phrase] for phrase in phrases])

    def unkept(self, phrases: Sequence[str]) -> Vectors:
        """(N, D) for words from a video, which must not outlive it in the cache. Like lengths are batched together."""
        order = sorted(range(len(phrases)), key=lambda n: len(phrases[n]))
        batches = (order[first : first + _BATCH] for first in range(0, len(order), _BATCH))
        return np.concatenate([self._encode([phrases[n] for n in batch]) for batch in batches])[np.argsort(order)]

    def _fetch(self, file: Path, phrases: list[str], found: dict[str, bytes], copies: bool = False) -> dict[str, bytes]:
        """`found` are from another file, and with `copies` they are written to this one too."""
        own = self._read(file, phrases)
        self._write(file, {phrase: found[phrase] for phrase in found.keys() - own if copies})
        known = found | own
        for batch in batched([phrase for phrase in phrases if phrase not in known], _BATCH, strict=False):
            known |= (new := dict(zip(batch, map(pack, self._encode(list(batch))), strict=True)))
            self._write(file, new)
        return known

    def _read(self, file: Path, phrases: list[str]) -> dict[str, bytes]:
        query = "SELECT phrase, vector FROM phrases WHERE model = ? AND phrase = ?"
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as cache,
        ):
            return dict(row for phrase in phrases for row in cache.execute(query, (self._model, phrase)))
        return {}

    def _write(self, file: Path, vectors: dict[str, bytes]) -> None:
        """A file that can't be written only loses the saving."""
        if not vectors:
            return
        try:
            file.parent.mkdir(exist_ok=True)
            with closing(sqlite3.connect(file, timeout=60)) as cache, cache:
                cache.execute("CREATE TABLE IF NOT EXISTS phrases (model, phrase, vector, PRIMARY KEY (model, phrase))")
                cache.execute("PRAGMA synchronous = OFF")  # a question shouldn't wait for the disk
                rows = [(self._model, *item) for item in vectors.items()]
                cache.executemany("INSERT OR IGNORE INTO phrases VALUES (?, ?, ?)", rows)
        except OSError, sqlite3.OperationalError:
            pass
        except sqlite3.DatabaseError:  # it is damaged
            file.unlink(missing_ok=True)
