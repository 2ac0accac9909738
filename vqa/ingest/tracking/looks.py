"""Whether two tracks show one person.

An embedding mostly says what the room and the deed are. So it is read only along words for hair, clothes and build.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vqa.encoders.vectors import Vectors, unit
from vqa.ingest.tracking.appearance import same_outfit
from vqa.ingest.tracking.tracks import Track
from vqa.language.lexicon import COLOURS
from vqa.perception.scorer import PhraseScorer

_HEADS = (
    "long hair,short hair,blond hair,dark hair,grey hair,red hair,a bald head,a beard,glasses,a ponytail,curly hair"
)
_WORN = "a hat,a headscarf,a t-shirt,a jacket,a long coat,a hoodie,a dress,shorts,jeans,a suit,stripes,a checked shirt"
_TRAITS = [
    *(f"a person wearing {colour} {part}" for colour in COLOURS for part in ("top", "trousers")),
    *(f"a person with {head}" for head in _HEADS.split(",")),
    *(f"a person wearing {worn}" for worn in _WORN.split(",")),
    *("a man", "a woman", "a boy", "a girl", "an old person"),
]

# Chosen on half of the Charades and web videos, and a fixed-camera clip.
_ENDS = 4  # a track's first and last of so many parts show how much one person's look varies in this video
# For traits and for colours: the usual variation, the least and most distance that one person may show, and a weight.
_TRAITS_VARY, _TRAITS_LIMITS, _TRAITS_WEIGHT = 0.15, (0.11, 0.36), 12.0
_COLOURS_VARY, _COLOURS_LIMITS, _COLOURS_WEIGHT = 0.08, (0.09, 0.25), 12.0
_TOP_EDGE = 0.02
_SLACK = 2.0  # times the variation
_ACROSS_CUTS = 0.09  # added to both limits: an edit returns to its people, from other sides


@dataclass(frozen=True)
class Look:
    traits: Vectors  # (views, traits)
    outfits: Vectors  # (views, 3, colours)
    is_faceless: bool = False  # a close-up of the hands or the body

    @classmethod
    def of(cls, track: Track, scorer: PhraseScorer) -> Look:
        assert track.embedding is not None
        views = np.stack([*track.actor_features.values()] or [track.embedding])
        scores = views @ scorer.contrasts(_TRAITS).T
        face, hand = scorer.things(track.embedding[None], ("face", "hand"))[0]
        is_faceless = bool(hand > face) and all(step.box[1] < _TOP_EDGE for step in track.path)
        return cls(scores - scores.mean(axis=1, keepdims=True), np.array(track.outfits, np.float32), is_faceless)

    @cached_property
    def means(self) -> tuple[Vectors, Vectors]:
        return unit(self.traits.mean(axis=0)), unit(self.outfits.mean(axis=0))

    @cached_property
    def variation(self) -> Vectors:
        """(2,) as `distances`; NaN for a brief track."""
        if (n := min(len(self.traits), len(self.outfits)) // _ENDS) < 2:
            return np.full(2, np.nan, np.float32)
        return Look(self.traits[:n], self.outfits[:n]).distances(Look(self.traits[-n:], self.outfits[-n:]))

    def distances(self, other: Look) -> Vectors:
        """(2,): of traits and of colours."""
        return 1 - np.array([self.means[0] @ other.means[0], same_outfit(self.means[1], other.means[1])], np.float32)


def same_person(one: Look, other: Look, *, across_a_cut: bool) -> float:
    """The log odds. Either the traits or the colours can rule it out."""
    variation = np.fmax(one.variation, other.variation)
    variation = np.where(np.isnan(variation), (_TRAITS_VARY, _COLOURS_VARY), variation)
    least, most = np.transpose([_TRAITS_LIMITS, _COLOURS_LIMITS])
    limits = np.clip(_SLACK * variation, least, most) + _ACROSS_CUTS * across_a_cut
    return float(((limits - one.distances(other)) * (_TRAITS_WEIGHT, _COLOURS_WEIGHT)).min())
