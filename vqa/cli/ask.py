"""`vqa ask`."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from vqa.cli.lean import import_without
from vqa.cli.output import print_json, progress_bar, say, warn
from vqa.cli.shared import (
    CheckpointOption,
    GnnOption,
    JsonFlag,
    ModelOption,
    SourceOption,
    app,
    source_of,
    with_library,
)
from vqa.errors import InputError, UsageError, VqaError, one_line
from vqa.files import read_text
from vqa.graph.timeline import clock
from vqa.library import Library
from vqa.reasoning.answer import MAX_TURNS, Answer, Question, check_fields
from vqa.reasoning.period import FORMS


@app.command()
@with_library
def ask(
    library: Library,
    words: Annotated[list[str] | None, typer.Argument(metavar='VIDEO ["QUESTION"]', show_default=False)] = None,
    choice: Annotated[list[str] | None, typer.Option(description="A possible answer; give it once for each.")] = None,
    start: Annotated[str | None, typer.Option("--from", description="Ignore what comes before this time.")] = None,
    end: Annotated[str | None, typer.Option("--to", description="Ignore what comes after this time.")] = None,
    batch: Annotated[Path | None, typer.Option(description="A JSON Lines file of questions, or - for stdin.")] = None,
    everywhere: Annotated[bool, typer.Option("--all", description="Ask across the whole library.")] = False,
    since: Annotated[str | None, typer.Option(description=f"With --all: recorded from {FORMS}.")] = None,
    until: Annotated[str | None, typer.Option(description="With --all: recorded up to this moment.")] = None,
    model: ModelOption = "auto",
    checkpoint: CheckpointOption = None,
    gnn: GnnOption = "torch",
    source: SourceOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", description="Show the words' levels, the program and its steps.")
    ] = False,
    attention_map: Annotated[
        Path | None,
        typer.Option(description="With HSTT: explain, and save the word-to-node attention.", metavar="FILE.png"),
    ] = None,
    save_evidence: Annotated[
        Path | None, typer.Option(description="Write the evidence here as annotated frames and clips.", metavar="DIR")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Answer a question about a video, a file of questions, or a question about the whole library.

    With a video and no question, it takes questions and follow-ups at a prompt.
    """
    words = words or []
    if len(words) not in ((0,) if batch else (1,) if everywhere else (1, 2)) or (batch and everywhere):
        raise UsageError('give VIDEO "question", or VIDEO alone, or --batch FILE, or --all "question"')
    is_prompt = len(words) == 1 and not everywhere
    if is_prompt and (choice or attention_map or save_evidence):
        raise UsageError("--choice and the options that save files go with one question")
    if (batch or everywhere) and (choice or start or end or attention_map or save_evidence):
        raise UsageError("--choice, --from, --to and the options that save files go with one video and one question")
    if (since or until) and not everywhere:
        raise UsageError("--since and --until go with --all; for one video use --from and --to")
    import_without("spacy", "torch")
    options: dict[str, Any] = {"source": source_of(source), "explain": explain or bool(attention_map)}
    options |= {"model": model, "checkpoint": checkpoint, "gnn": gnn}
    if is_prompt:
        _converse(library, words[0], options, (start, end), as_json)
        return
    with progress_bar() as progress:
        if batch:
            lines = sys.stdin if str(batch) == "-" else read_text(batch).split("\n")
            raise typer.Exit(_run_batch(library, lines, options | {"progress": progress}))
        if everywhere:
            answer = library.ask_all(words[0], since=since, until=until, **options)
        else:
            answer = library.ask(words[0], words[1], choice, start=start, end=end, progress=progress, **options)
    if attention_map:
        _save_attention(answer, attention_map)
    if as_json:
        print_json(answer.to_dict())
    else:
        _print_answer(answer)
    if save_evidence:
        written = library.save_evidence(words[0], answer, save_evidence, source_of(source))
        warn(f"wrote {len(written)} files to {save_evidence}")


def _converse(library: Library, video: str, options: dict[str, Any], window: tuple[Any, Any], as_json: bool) -> None:
    """A question a line, each of which may follow up the earlier ones, until the input ends."""
    list(library.ask_many([], **options))
    with progress_bar() as progress:
        found = library.ensure(video, options["source"], progress)
    history: deque[tuple[str, str | None]] = deque(maxlen=MAX_TURNS)
    for line in _typed_lines(found.name):
        question = Question(video=found.id, question=line, start=window[0], end=window[1], history=list(history))
        [result] = library.ask_many([question], **options | {"source": found.source})
        if isinstance(result, Answer):
            history.append((line, result.answer))
            print_json(result.to_dict()) if as_json else _print_answer(result)
        else:
            warn(f"error: {result}")
        sys.stdout.flush()


def _typed_lines(name: str) -> Iterator[str]:
    if at_terminal := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  # gives `input` its editing keys
        warn(f"Ask about {name}. Ctrl-D ends.")
    with suppress(EOFError):
        while (line := input("> " * (at_terminal and sys.stdout.isatty())).strip()).lower() not in ("exit", "quit"):
            if line:
                yield line


def _save_attention(answer: Answer, path: Path) -> None:
    from vqa.cli.attention_map import draw_attention

    if not (answer.explanation and answer.explanation.attention):
        raise UsageError("--attention-map goes with --model hstt")
    try:
        draw_attention(answer.explanation.attention).save(path)
    except (OSError, ValueError, KeyError) as cause:
        raise InputError(f"can't write {path}: {one_line(cause)}") from cause


def _run_batch(library: Library, lines: Iterable[str], options: dict[str, Any]) -> int:
    list(library.ask_many([], **options))  # a wrong model is a wrong call, not a bad line
    failed = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        question_id = None
        result: Answer | Exception
        try:
            question_id = (fields := msgspec.json.decode(line, type=dict[str, Any])).get("id")
            check_fields(fields)
            [result] = library.ask_many([msgspec.json.decode(line, type=Question)], **options)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as cause:
            result = VqaError(f"line {number}: {cause}")
        except UsageError as cause:
            result = cause
        failed |= not isinstance(result, Answer)
        print_json({"id": question_id} | (result.to_dict() if isinstance(result, Answer) else {"error": str(result)}))
    return int(failed)


def _print_answer(answer: Answer) -> None:
    if answer.answer is None:
        say(f"I can't tell: {answer.reason}.")
    else:
        say(f"{answer.answer}  (confidence {answer.confidence:.2f}, {answer.model})")
        if answer.reason:
            say(f"  {answer.reason}")
    for item in answer.evidence:
        span = clock(item.start) + f"-{clock(item.end)}" * (item.end > item.start)
        say(f"  {item.video + '  ' if item.video else ''}{span}  {item.label}")
    if explanation := answer.explanation:
        say()
        say("Tokens:  " + " ".join(f"{word}[{level}]" if level else word for word, level in explanation.tokens))
        if answer.model in ("program", "vlm"):
            say(f"Program: {explanation.program or 'none'}")
        for number, step in enumerate(explanation.steps, 1):
            say(f"Step {number}:  {step.operation}")
            for node in step.nodes or ["nothing"]:
                say(f"           {node}")
