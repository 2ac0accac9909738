"""Runs a question set on a library and reports accuracy by type."""

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from vqa.errors import AmbiguousVideoError, UsageError, VideoNotFoundError, VqaError
from vqa.evaluation.question_sets import TYPE, Example, QuestionSet
from vqa.evaluation.scoring import blind_results, is_right, wilson
from vqa.graph import Source
from vqa.library import Library
from vqa.library.content import is_file
from vqa.reasoning.answer import Answer


@dataclass(frozen=True)
class Outcome:
    example: Example
    result: Answer | VqaError

    @property
    def right(self) -> bool:
        if isinstance(self.result, VqaError):
            return False
        span = next(((item.start, item.end) for item in self.result.evidence), None)
        return is_right(self.example, self.result.answer, span)


@dataclass(frozen=True)
class Score:
    """Percentages; `low` and `high` bound the 95% interval."""

    grouping: str
    name: str
    questions: int
    accuracy: float
    low: float
    high: float
    blind: float


@dataclass(frozen=True)
class Evaluation:
    source: Source
    outcomes: list[Outcome]

    def scores(self) -> list[Score]:
        """One row per type, then their mean, then any further groupings."""
        graded = [outcome for outcome in self.outcomes if outcome.example.graded]
        groups: dict[tuple[str, str], list[tuple[bool, bool]]] = defaultdict(list)
        for outcome, blind in zip(graded, blind_results([outcome.example for outcome in graded]), strict=True):
            for group in outcome.example.groups:
                groups[group].append((outcome.right, blind))
        rows = [_score(*group, results) for group, results in sorted(groups.items())]
        types = [row for row in rows if row.grouping == TYPE]
        return [*types, _mean(types), *(row for row in rows if row.grouping != TYPE)] if types else []

    def mistakes(self) -> list[dict[str, Any]]:
        return [_mistake(outcome) for outcome in self.outcomes if outcome.example.graded and not outcome.right]

    def star_submission(self) -> dict[str, list[dict[str, Any]]]:
        """The leaderboard's form: by question type, each question's id and the number of its choice."""
        submission = defaultdict(list)
        for outcome in self.outcomes:
            question, result = outcome.example.question, outcome.result
            choices = question.choices or []
            number = choices.index(result.answer) if isinstance(result, Answer) and result.answer else 0
            submission[outcome.example.groups[0][1]].append({"question_id": question.id, "answer": number})
        return dict(submission)


def evaluate(
    library: Library,
    questions: QuestionSet,
    *,
    source: Source | None = None,
    progress: Callable[[int], None] | None = None,
    **reasoner: Any,
) -> Evaluation:
    """A question whose video is missing counts as wrong. `reasoner` is `model`, `checkpoint` and `gnn`."""
    source = source or only_source(library, questions)
    examples = questions.examples
    order = sorted(range(len(examples)), key=lambda index: examples[index].question.video)  # one pull per video
    results: dict[int, Answer | VqaError] = {}
    answers = library.ask_many((examples[index].question for index in order), source=source, **reasoner)
    for index, result in zip(order, answers, strict=True):
        results[index] = result
        if progress:
            progress(len(results))
    return Evaluation(source, [Outcome(example, results[index]) for index, example in enumerate(examples)])


def only_source(library: Library, questions: QuestionSet) -> Source:
    filmed = {video.name for video in library.videos("pixels")}
    labelled = {video.name for video in library.videos("labels")}
    sources: set[Source] = set()
    for name in {example.question.video for example in questions.examples}:
        if name in filmed or name in labelled or is_file(name):
            sources.add("labels" if name in labelled - filmed else "pixels")
        else:
            with suppress(VideoNotFoundError, AmbiguousVideoError):
                sources.add(library.video(name).source)
    if len(sources) > 1:
        raise UsageError(
            "some of these videos were read from pixels and some imported from labels; choose with --source"
        )
    if not sources:
        raise VideoNotFoundError("none of these questions' videos is in the library; ingest or import them first")
    return sources.pop()


def _score(grouping: str, name: str, results: list[tuple[bool, bool]]) -> Score:
    right, blind = map(sum, zip(*results, strict=True))
    shares = (right / len(results), *wilson(right, len(results)), blind / len(results))
    return Score(grouping, name, len(results), *(100 * share for share in shares))


def _mean(rows: list[Score]) -> Score:
    """Its interval combines the types' intervals, each side on its own."""
    mean = fmean(row.accuracy for row in rows)
    below = math.hypot(*(row.accuracy - row.low for row in rows)) / len(rows)
    above = math.hypot(*(row.high - row.accuracy for row in rows)) / len(rows)
    total = sum(row.questions for row in rows)
    return Score("mean", "of types", total, mean, mean - below, mean + above, fmean(row.blind for row in rows))


def _mistake(outcome: Outcome) -> dict[str, Any]:
    example, result = outcome.example, outcome.result
    asked = {name: getattr(example.question, name) for name in example.question.__struct_fields__}
    got = result.to_dict() if isinstance(result, Answer) else {"error": str(result)}
    given = {name: value for name, value in asked.items() if value is not None}
    return given | {"type": example.groups[0][1], "expected": example.span or example.answer, "got": got}
