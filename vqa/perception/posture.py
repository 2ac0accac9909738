"""Whether a person stands, sits or lies, from pictures of them."""

from typing import NamedTuple

from vqa.encoders.vectors import Vectors
from vqa.perception.scorer import PhraseScorer

_PHRASES = "standing", "walking", "running", "bending over", "sitting", "lying down"


class Postures(NamedTuple):
    """(T,) each, adding up to 1."""

    standing: Vectors
    walking: Vectors
    running: Vectors
    bending: Vectors
    sitting: Vectors
    lying: Vectors

    @classmethod
    def of(cls, views: Vectors, scorer: PhraseScorer) -> Postures:
        """From (T, D) embeddings."""
        return cls(*scorer.shares(views, [f"person {phrase}" for phrase in _PHRASES]).T)

    @property
    def upright(self) -> Vectors:
        return self.standing + self.walking + self.running
