"""`vqa eval`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from vqa.cli.output import print_json, print_table, progress_bar, say, warn
from vqa.cli.shared import (
    CheckpointOption,
    GnnOption,
    JsonFlag,
    ModelOption,
    SourceOption,
    app,
    fail_on,
    source_of,
    with_library,
)
from vqa.errors import InputError, UsageError, VqaError, one_line
from vqa.evaluation.question_sets import read_question_set
from vqa.evaluation.report import evaluate
from vqa.files import write_whole
from vqa.library import Library

_SOURCES = {"pixels": "graphs read from pixels", "labels": "imported, labelled graphs"}


@app.command("eval")
@with_library
def evaluate_command(
    library: Library,
    questions: Annotated[Path, typer.Argument(description="A STAR or AGQA question file, or JSON Lines.")],
    model: ModelOption = "auto",
    checkpoint: CheckpointOption = None,
    gnn: GnnOption = "torch",
    source: SourceOption = None,
    wrong: Annotated[
        Path | None, typer.Option(description="Where to write the wrong answers; in the library by default.")
    ] = None,
    submission: Annotated[Path | None, typer.Option(description="Write a STAR leaderboard submission here.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure accuracy on questions with known answers."""
    question_set = read_question_set(questions)
    wrong = wrong or library.path / "eval" / f"{questions.stem}.wrong.jsonl"
    if submission and question_set.layout != "STAR":
        raise UsageError("--submission needs one of STAR's question files")
    if any(path and path.exists() and path.samefile(questions) for path in (wrong, submission)):
        raise UsageError(f"that would overwrite {questions}; choose another file to write to")
    with progress_bar() as show:
        total = len(question_set.examples)
        result = evaluate(
            library,
            question_set,
            source=source_of(source),
            model=model,
            checkpoint=checkpoint,
            gnn=gnn,
            progress=lambda done: show(questions.name, done, total),
        )
    scores, mistakes = result.scores(), result.mistakes()
    if as_json:
        print_json({"source": result.source, "model": model, "scores": [asdict(row) for row in scores]})
    else:
        say(f"source: {result.source} ({_SOURCES[result.source]}); model: {checkpoint or model}")
        rows = [
            (
                f"{s.grouping} {s.name}".removeprefix("type "),
                s.questions,
                f"{s.accuracy:.1f}",
                f"{s.low:.1f}-{s.high:.1f}",
                f"{s.blind:.1f}",
            )
            for s in scores
        ]
        print_table(("type", "questions", "accuracy", "95% interval", "blind"), rows)
    _write(wrong, "".join(f"{json.dumps(item)}\n" for item in mistakes), f"{len(mistakes)} wrong answers")
    if submission:
        _write(submission, json.dumps(result.star_submission()), "the submission")
    failures = [str(outcome.result) for outcome in result.outcomes if isinstance(outcome.result, VqaError)]
    if failures:
        warn(f"{len(failures)} questions couldn't be asked, and count as wrong")
    fail_on([*question_set.errors, *dict.fromkeys(failures)], most=10)


def _write(path: Path, text: str, what: str) -> None:
    try:
        write_whole(path, text.encode())
    except OSError as cause:
        raise InputError(f"can't write {path}: {one_line(cause)}") from cause
    warn(f"wrote {what} to {path}")
