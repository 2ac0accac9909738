"""How well phrases describe pictures, on scales that are comparable between phrases and videos.

A raw similarity mostly reflects the picture and the phrase's own bias. So each phrase is first set
apart from a fixed bank of its kind, the built-in vocabulary, and its similarity is then measured in
standard deviations above the bank's on the same picture. Nothing here depends on other videos.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.vectors import Vectors, unit
from vqa.language.lexicon import with_article
from vqa.vocabulary.terms import builtin_vocabulary

_CAPTION = "this is a photo of {}."
_FRAMES = {"actions": "a video still of {}.", "objects": "a video still of {}."}
_CLIP = 0.005
_SHARPNESS = 100.0  # the temperature that SigLIP and CLIP both learn, roughly


class PhraseScorer:
    def __init__(self, encoder: ImageTextEncoder) -> None:
        self.encoder = encoder
        self._banks: dict[str, tuple[Vectors, Vectors]] = {}

    def sentences(self, pictures: Vectors, sentences: Sequence[str]) -> Vectors:
        """(pictures, sentences) standard scores for whole sentences about what happens."""
        return self.gauge(pictures, "actions")(sentences)

    def things(self, pictures: Vectors, names: Sequence[str]) -> Vectors:
        """(pictures, names) standard scores for a thing's being in the picture."""
        return self.gauge(pictures, "objects")(names)

    def shares(self, pictures: Vectors, names: Sequence[str]) -> Vectors:
        """(pictures, names) probabilities, given that each picture shows one of `names`."""
        return softmax(_SHARPNESS * pictures @ self._encoded(names, "objects").T)

    def logits(self, pictures: Vectors, sentences: Sequence[str]) -> Vectors:
        """(pictures, sentences), which compare only within a picture."""
        return np.asarray(_SHARPNESS * pictures @ self._encoded(sentences, "actions").T)

    def caption(self, text: str) -> Vectors:
        """(D,) worded as the encoder's own training captions were."""
        return np.asarray(self.encoder.phrases([_CAPTION.format(text)])[0])

    def captions(self, texts: Sequence[str]) -> Vectors:
        """(texts, D), for what a video shows, which stays out of the cache."""
        return self.encoder.unkept_phrases([_CAPTION.format(text) for text in texts])

    def rank(self, picture: Vectors, name: str, rivals: Sequence[str]) -> int:
        """How many of the rivals fit a (D,) picture better than a name from a video, which stays out of the cache."""
        own = self.encoder.unkept_phrases([_FRAMES["objects"].format(with_article(name))])[0] @ picture
        return int((self._encoded(rivals, "objects") @ picture > own).sum())

    def directions(self, phrases: Sequence[str], kind: str) -> Vectors:
        """(phrases, D): what sets each phrase apart from the bank of "actions" or "objects"."""
        return unit(self._encoded(phrases, kind) - self._bank(kind)[0])

    def contrasts(self, sentences: Sequence[str]) -> Vectors:
        """(sentences, D): what sets each apart from the others."""
        vectors = self._encoded(sentences, "actions")
        return unit(vectors - vectors.mean(axis=0))

    def baseline(self, pictures: Vectors, kind: str) -> tuple[Vectors, Vectors]:
        """(pictures,) twice: the mean and the spread of the bank's similarities to each picture."""
        usual = pictures @ self._bank(kind)[1].T
        return usual.mean(axis=1), usual.std(axis=1)

    def gauge(self, pictures: Vectors, kind: str) -> Callable[[Sequence[str]], Vectors]:
        """From phrases to (pictures, phrases) standard scores. Keep it to score more phrases on the same pictures."""
        usual, spread = (column[:, None] for column in self.baseline(pictures, kind))
        return lambda phrases: np.asarray((pictures @ self.directions(phrases, kind).T - usual) / spread)

    def _bank(self, kind: str) -> tuple[Vectors, Vectors]:
        if kind not in self._banks:
            terms = getattr(builtin_vocabulary(), kind)
            texts = [f"a person {term}" for term in terms] if kind == "actions" else terms
            vectors = self._encoded(texts, kind, lasting=True)
            self._banks[kind] = vectors.mean(axis=0), unit(vectors - vectors.mean(axis=0))
        return self._banks[kind]

    def _encoded(self, texts: Sequence[str], kind: str, *, lasting: bool = False) -> Vectors:
        """Saying that it is a video keeps blur and poor light from favouring any phrase."""
        phrases = [_FRAMES[kind].format(text if kind == "actions" else with_article(text)) for text in texts]
        return self.encoder.phrases(phrases, lasting=lasting)


def softmax(logits: Vectors) -> Vectors:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def chance(scores: Vectors, even: float, steepness: float = 2.0) -> Vectors:
    """Scores as probabilities, with one half at `even`."""
    return (0.5 + 0.5 * np.tanh(steepness * (scores - even) / 2)).astype(np.float32)


@dataclass(frozen=True)
class Cue:
    """One measurement as log odds: none at `even`, `weight` for each unit more, and never over `most`."""

    even: float
    weight: float
    most: float = np.inf

    def __call__(self, value: Any) -> Any:
        return np.minimum((value - self.even) * self.weight, self.most)


def likelihood(*odds: float) -> float:
    """From log odds that add up."""
    return 0.5 + 0.5 * math.tanh(sum(odds) / 2)


def log_odds(probability: float) -> float:
    clipped = min(1 - _CLIP, max(_CLIP, probability))
    return math.log(clipped / (1 - clipped))


def smoothed(curves: Vectors) -> Vectors:
    """(T, ...) with each row blended with its neighbours in time."""
    padded = np.concatenate([curves[:1], curves, curves[-1:]])
    return (padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4


def steadiest(gains: Vectors, change_cost: float) -> NDArray[np.intp]:
    """(T,): the run of columns with the greatest sum of (T, columns) `gains`, less a cost for each change (Viterbi)."""
    totals, came_from = gains[0], []
    for gain in gains[1:]:
        moved = totals.max() - change_cost
        came_from.append(np.where(totals >= moved, np.arange(len(gain)), totals.argmax()))
        totals = np.maximum(totals, moved) + gain
    path = [int(totals.argmax())]
    for step in reversed(came_from):
        path.append(int(step[path[-1]]))
    return np.array(path[::-1])


def stays(path: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The rows of each run of one value."""
    return np.split(np.arange(len(path)), np.flatnonzero(np.diff(path)) + 1)
