"""A query's result, before it is worded as an answer."""

from dataclasses import dataclass, field

from vqa.reasoning.program.hits import Hit
from vqa.reasoning.program.matching import LIKELY


@dataclass
class Verdict:
    answer: str
    confidence: float
    hits: list[Hit] = field(default_factory=list)
    amount: float | None = None  # for a count, a duration or a time


def yes_or_no(probability: float, hits: list[Hit]) -> Verdict:
    return Verdict("yes" if probability >= LIKELY else "no", max(probability, 1 - probability), hits)
