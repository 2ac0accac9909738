"""A query's result, before it is worded as an answer."""

from dataclasses import dataclass, field

from vqa.graph import Source
from vqa.language.matching import LIKELY
from vqa.language.syntax import Condition
from vqa.language.wording import in_words
from vqa.reasoning.answer import Value
from vqa.reasoning.program.execute.hits import Hit, best_score

# A graph holds what can be seen, and so nothing about these.
UNSEEN_VERBS = set("say hear think feel want know like love mean believe ask tell".split())


class Unanswerable(Exception):
    """The graph can't support an answer; the message says why."""

    def reason(self, source: Source) -> str:
        return str(self)


class Undirected(Unanswerable):
    """Something changes, and it can't be told which way. A few more stills wouldn't tell either."""


class Unseen(Unanswerable):
    """The graph lacks what the message names. Only a graph from labels can say that the video does too."""

    @classmethod
    def of(cls, condition: Condition) -> Unseen:
        return cls(in_words(condition))

    def reason(self, source: Source) -> str:
        return f"the video doesn't show {self}" if source == "labels" else f"I didn't find {self}"


@dataclass
class Verdict:
    answer: str
    confidence: float
    hits: list[Hit] = field(default_factory=list)
    value: Value = None
    shares: tuple[float, ...] = ()  # of each option
    is_settled: bool = False  # by what a look at a few stills knows less of


def stated(holds: bool, confidence: float, hits: list[Hit]) -> Verdict:
    return Verdict("yes" if holds else "no", confidence, hits, holds)


def yes_or_no(probability: float, hits: list[Hit]) -> Verdict:
    return stated(probability >= LIKELY, max(probability, 1 - probability), hits)


def in_seconds(amount: float, hits: list[Hit]) -> Verdict:
    shown = round(amount, 1)
    return Verdict(f"{shown:g} second{'' if shown == 1 else 's'}", best_score(hits), hits, float(shown))
