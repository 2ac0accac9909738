"""Printing. Results go to stdout, all else to stderr, and users' text stays text."""

import csv
import io
import json
import logging
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters could move the cursor, recolour the terminal or reverse a line."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def say(line: str = "") -> None:
    print(printable(line))


def warn(line: str) -> None:
    print(printable(line), file=sys.stderr)


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def _cell(value: Any) -> str:
    return "" if value is None else json.dumps(value) if isinstance(value, list | dict | bool) else str(value)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    lines = [[printable(_cell(value)) for value in row] for row in (columns, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in (lines[0], ["-" * width for width in widths], *lines[1:]):
        print(
            "  ".join(text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)).rstrip()
        )


def print_csv(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Only line feeds stay as they are."""

    def safe(value: Any) -> str:
        text = "\n".join(map(printable, _cell(value).split("\n")))
        return f"'{text}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else text

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([safe(value) for value in row] for row in (columns, *rows))
    typer.echo(text.getvalue().encode(), nl=False)


@contextmanager
def progress_bar(*, quiet: bool = False) -> Iterator[Callable[[str, float, float], None]]:
    """Shows the time left once there is work. Where stderr isn't a terminal, it prints a line now and then."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=120)
    task, printed = bar.add_task(""), 0.0

    def update(name: str, done: float, total: float) -> None:
        nonlocal printed
        is_due = printable(name) != bar.tasks[0].description or time.monotonic() - printed > 60
        bar.update(task, description=printable(name), completed=done, total=total)
        if console.is_terminal and not quiet:
            bar.start()
        elif is_due and not quiet:
            left, printed = bar.tasks[0].time_remaining, time.monotonic()
            warn(f"{name}: {done / (total or 1):.0%} done" + (f", {left:.0f} s left" if left else ""))

    try:
        yield update
    finally:
        if console.is_terminal:
            bar.stop()
