"""How well phrases describe pictures, on scales that are comparable between phrases and videos.

A raw similarity mostly reflects the picture and the phrase's own bias. So each phrase is first set
apart from a fixed bank of its kind, the built-in vocabulary, and its similarity is then measured in
standard deviations above the bank's on the same picture. Nothing here depends on other videos.
"""

from collections.abc import Sequence

import numpy as np

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.vectors import Vectors, unit
from vqa.vocabulary.lexicon import with_article
from vqa.vocabulary.terms import builtin_vocabulary

_SHARPNESS = 100.0  # the temperature that SigLIP and CLIP both learn, roughly


class PhraseScorer:
    def __init__(self, encoder: ImageTextEncoder) -> None:
        self.encoder = encoder
        self._banks: dict[str, tuple[Vectors, Vectors]] = {}

    def actions(self, pictures: Vectors, labels: Sequence[str]) -> Vectors:
        """(pictures, labels) standard scores for labels such as "opening a door"."""
        return self.sentences(pictures, [_doing(label) for label in labels])

    def sentences(self, pictures: Vectors, sentences: Sequence[str]) -> Vectors:
        """(pictures, sentences) standard scores for whole sentences about what happens."""
        return self._standard(pictures, sentences, "actions")

    def things(self, pictures: Vectors, names: Sequence[str]) -> Vectors:
        """(pictures, names) standard scores for a thing's being in the picture."""
        return self._standard(pictures, [_photo_of(name) for name in names], "objects")

    def shares(self, pictures: Vectors, names: Sequence[str]) -> Vectors:
        """(pictures, names) probabilities, given that each picture shows one of `names`."""
        return softmax(_SHARPNESS * pictures @ self.encoder.phrases([_photo_of(name) for name in names]).T)

    def _standard(self, pictures: Vectors, phrases: Sequence[str], kind: str) -> Vectors:
        if kind not in self._banks:
            terms = getattr(builtin_vocabulary(), kind)
            vectors = self.encoder.phrases([(_doing if kind == "actions" else _photo_of)(term) for term in terms])
            self._banks[kind] = vectors.mean(axis=0), unit(vectors - vectors.mean(axis=0))
        centre, bank = self._banks[kind]
        usual = pictures @ bank.T
        scores = pictures @ unit(self.encoder.phrases(phrases) - centre).T
        return (scores - usual.mean(axis=1, keepdims=True)) / usual.std(axis=1, keepdims=True)


def _doing(label: str) -> str:
    return f"a person {label}"


def _photo_of(name: str) -> str:
    return f"a photo of {with_article(name)}"


def softmax(logits: Vectors) -> Vectors:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def chance(scores: Vectors, even: float, steepness: float = 2.0) -> Vectors:
    """Scores as probabilities, with one half at `even`."""
    return (0.5 + 0.5 * np.tanh(steepness * (scores - even) / 2)).astype(np.float32)


def smoothed(curves: Vectors) -> Vectors:
    """(T, ...) with each row blended with its neighbours in time."""
    padded = np.concatenate([curves[:1], curves, curves[-1:]])
    return (padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4
