"""Questions with their right answers, from our JSON Lines form or STAR's and AGQA's official files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from vqa.errors import InputError
from vqa.files import read_text
from vqa.reasoning.answer import Question

TYPE = "type"  # the grouping whose mean is the headline


@dataclass(frozen=True)
class Example:
    question: Question
    groups: tuple[tuple[str, str], ...]  # (grouping, name), such as ("type", "exists")
    answer: str | list[str] | None = None
    span: tuple[float, float] | None = None
    graded: bool = True  # False in a test split, whose answers are withheld


@dataclass
class QuestionSet:
    layout: str
    examples: list[Example] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class _Line(Question, frozen=True, kw_only=True):
    type: str = "all"
    answer: str | int | list[str] | msgspec.UnsetType | None = msgspec.UNSET
    span: tuple[float, float] | None = None


class _StarChoice(msgspec.Struct):
    choice: str


class _StarRow(msgspec.Struct):
    question_id: str
    question: str
    video_id: str
    start: float
    end: float
    choices: list[_StarChoice]
    answer: str | None = None


class _AgqaRow(msgspec.Struct, rename={"reasoning": "global"}):
    question: str
    answer: str
    video_id: str
    reasoning: list[str]
    semantic: str
    structural: str
    ans_type: str
    novel_comp: int = 0
    more_steps: int = 0


def read_question_set(path: Path) -> QuestionSet:
    text = read_text(path)
    try:
        whole = msgspec.json.decode(text, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    except msgspec.DecodeError as cause:
        if text.lstrip().startswith("["):
            raise InputError(f"{path}: {cause}") from cause
        whole = None
    rows: Iterator[tuple[str, Any]]
    if isinstance(whole, list):
        found, rows = QuestionSet("STAR"), ((f"{path}: question {n}", raw) for n, raw in enumerate(whole, 1))
    elif whole and "question" not in whole:
        found, rows = (
            QuestionSet("AGQA"),
            ((f"{path}: question {key}", (key, raw)) for key, raw in whole.items()),
        )
    else:
        lines = enumerate(text.split("\n"), 1)
        found, rows = QuestionSet("JSON Lines"), ((f"{path}:{n}", line) for n, line in lines if line.strip())
    convert = {"STAR": _from_star, "AGQA": _from_agqa, "JSON Lines": _from_line}[found.layout]
    for place, row in rows:
        try:
            found.examples.append(convert(row))
        except (msgspec.DecodeError, RecursionError) as cause:
            found.errors.append(f"{place}: {cause}")
    if not found.examples:
        raise InputError(found.errors[0] if found.errors else f"{path}: holds no questions")
    return found


def _from_line(text: Any) -> Example:
    line = msgspec.json.decode(text, type=_Line)
    if line.answer is msgspec.UNSET and line.span is None:
        raise msgspec.ValidationError("a question to evaluate needs an `answer` or a `span`")
    question = Question(**{name: getattr(line, name) for name in Question.__struct_fields__})
    answer = None if line.answer is msgspec.UNSET else str(line.answer) if isinstance(line.answer, int) else line.answer
    return Example(question, ((TYPE, line.type),), answer, line.span)


def _from_star(raw: Any) -> Example:
    row = msgspec.json.decode(raw, type=_StarRow)
    choices = [item.choice for item in row.choices]
    question = Question(
        id=row.question_id,
        video=row.video_id,
        question=row.question,
        choices=choices,
        start=row.start,
        end=row.end,
    )
    return Example(question, ((TYPE, row.question_id.partition("_")[0]),), row.answer, graded=bool(row.answer))


def _from_agqa(item: Any) -> Example:
    row = msgspec.json.decode(item[1], type=_AgqaRow)
    groups = [(TYPE, row.ans_type), *(("reasoning", name) for name in row.reasoning)]
    groups += [("semantic", row.semantic), ("structural", row.structural)]
    groups += [
        ("split", name)
        for name, flag in (("novel composition", row.novel_comp), ("more steps", row.more_steps))
        if flag
    ]
    return Example(Question(id=item[0], video=row.video_id, question=row.question), tuple(groups), row.answer)
