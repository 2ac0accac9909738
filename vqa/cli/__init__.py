"""The `vqa` command: a thin shell over `vqa.Library`."""

import atexit
import gc
import io
import logging
import os
import sys
from contextlib import suppress

from vqa.cli import ask, describe, evaluate, imports, query, serve, train, upkeep, videos
from vqa.cli.output import Warnings, warn
from vqa.cli.shared import app
from vqa.errors import one_line

__all__ = ["app", "ask", "describe", "evaluate", "imports", "main", "query", "serve", "train", "upkeep", "videos"]


def main() -> None:
    gc.set_threshold(100_000)  # loading spaCy and the lexicon makes many objects and no garbage
    codes: list[int] = []
    atexit.register(_leave, codes)  # the handlers that libraries add later still run first
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # what its encoding lacks is shown as escapes
            stream.reconfigure(errors="backslashreplace" if stream is sys.stdout else "surrogateescape")
    logging.getLogger("vqa").addHandler(Warnings())
    try:
        try:
            app(prog_name="vqa")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        codes += [stop.code] if isinstance(stop.code, int) else []
        raise
    except OSError as cause:
        with suppress(OSError):
            if not isinstance(cause, BrokenPipeError):
                warn(f"error: {cause.filename or "can't write the output"}: {one_line(cause)}")
        codes.append(1)
        sys.exit(1)


def _leave(codes: list[int]) -> None:
    """All is closed by now, and taking the models apart object by object would cost half a second."""
    for code in codes:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(code)
