"""What a portrait says about a thing's colour, and about what kind of person someone is."""

from vqa.encoders.vectors import Vectors
from vqa.language.lexicon import COLOURS, kinds
from vqa.perception.scorer import PhraseScorer

KINDS_OF_PERSON = ("man", "woman", "boy", "girl", "baby")

_GROWN_UP = 4.0  # the odds for an adult before looking, since "girl" and "boy" are also said of adults


def colour_of(scorer: PhraseScorer, portrait: Vectors, name: str) -> tuple[str, float]:
    """The likeliest colour and its probability, from a (D,) portrait. For a person it is that of their clothes."""
    is_person = "person" in kinds(name)
    phrases = [f"person wearing {colour} clothes" if is_person else f"{colour} {name}" for colour in COLOURS]
    shares = scorer.shares(portrait[None], phrases)[0]
    return COLOURS[int(shares.argmax())], float(shares.max())


def kinds_of_person(scorer: PhraseScorer, views: Vectors) -> dict[str, float]:
    """The probability of each kind, from (N, D) pictures of one person."""
    shares = scorer.shares(views, KINDS_OF_PERSON).mean(axis=0) * [_GROWN_UP, _GROWN_UP, 1, 1, 1]
    return dict(zip(KINDS_OF_PERSON, (shares / shares.sum()).tolist(), strict=True))
