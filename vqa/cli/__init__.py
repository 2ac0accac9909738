"""The `vqa` command: a thin shell over `vqa.Library`."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from vqa.cli import ask, describe, evaluate, imports, query, serve, train, upkeep, videos
from vqa.cli.shared import app

__all__ = ["app", "ask", "describe", "evaluate", "imports", "main", "query", "serve", "train", "upkeep", "videos"]


def main() -> None:
    gc.set_threshold(100_000)  # loading spaCy and the lexicon makes many objects and no garbage
    codes: list[int] = []
    atexit.register(_leave, codes)  # the handlers that libraries add later still run first
    try:
        app(prog_name="vqa")
    except SystemExit as stop:
        codes += [stop.code] if isinstance(stop.code, int) else []
        raise


def _leave(codes: list[int]) -> None:
    """All is closed by now, and taking the models apart object by object would cost half a second."""
    for code in codes:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)
