"""How strongly a run of pictures shows an action. Ingest and questions both read actions this way."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.files import load_table
from vqa.language.labels import read_label
from vqa.language.lexicon import NOUNS, verb_lemma
from vqa.perception.scorer import PhraseScorer, smoothed

# Chosen on the Charades videos.
_TABLE = load_table("vocabulary/stills")
_ALLOWANCE = {verb: float(amount) for amount, verbs in _TABLE["allowance"].items() for verb in verbs}
_TREND = {verb: sign for name, sign in (("begins", 1), ("ends", -1), ("neither", 0)) for verb in _TABLE["change"][name]}

_SETTING = 0.3  # how much of a view's mean is taken out, as it says more about the room and clothes than the deed
_CHANGE = 0.5  # the weight of a phrase's rise or fall, for a verb that begins or ends something
_SHARP = 0.3  # the weight of a single picture beside the smoothed curve
_UPRIGHT, _POSTURE = 3.0, 2.0  # a box's height over its width, each as a share of the picture's; and its weight
_REACH = 3  # pictures before and after, over which a change is measured
_UPRIGHT_RANGE = 1.5


class Activity:
    """Reads one person's (T, D) pictures, which are in time order.

    With `ranking`, the scores are better for telling which phrase or which moment, and worse for telling whether.
    """

    def __init__(self, scorer: PhraseScorer, view: Vectors, *, ranking: bool = False) -> None:
        self._gauge = scorer.gauge(view - np.float32(_SETTING * (1 + ranking)) * view.mean(axis=0), "actions")

    def __call__(self, labels: Sequence[str], subject: str = "a person") -> Vectors:
        """(T, labels) standard scores."""
        seen = self._gauge([f"{subject} {label}".strip() for label in labels])
        steady, rows = smoothed(seen), np.arange(len(seen))
        change = steady[(rows + _REACH).clip(max=len(rows) - 1)] - steady[(rows - _REACH).clip(0)]
        by_verb = [(_ALLOWANCE.get(verb, 0), _TREND.get(verb, 0)) for verb in map(_verb, labels)]
        allowances, trends = np.array(by_verb, np.float32).T
        return np.asarray(steady + _SHARP * (seen - steady) + _CHANGE * trends * change + allowances)


def posture(boxes: Vectors, labels: Sequence[str], agent: str) -> Vectors:
    """(T, labels) to add to the scores, from the agent's (T, 4) boxes.

    Who fills a tall, narrow box isn't sitting, and a hand alone doesn't show what a body does.
    """
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    doubt = (
        np.ones(len(boxes)) if agent == "hand" else ((height / (width + 1e-6) - _UPRIGHT) / _UPRIGHT_RANGE).clip(0, 1)
    )
    unlikely = _TABLE["posture"]["low"] + _TABLE["posture"]["bodily"] * (agent == "hand")
    return np.outer(doubt, [-_POSTURE * (_verb(label) in unlikely) for label in labels])


def is_change(label: str) -> bool:
    """Whether the action begins or ends a state, as taking and closing do."""
    return _verb(label) in _TREND


@cache
def _verb(label: str) -> str:
    words = label.split()
    first = next((n for n, word in enumerate(words) if verb_lemma(word) and word not in (*NOUNS, "is", "was")), 0)
    return min(read_label(" ".join(words[first:])).senses)
