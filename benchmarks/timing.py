"""Clocks for whole processes and for calls."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Ran:
    seconds: float
    gigabytes: float  # at the peak
    output: str


def module(name: str, *words: object) -> Ran:
    """Run a Python module in a new process."""
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen([sys.executable, "-m", name, *map(str, words)], stdout=output, stderr=errors)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            raise RuntimeError(errors.read())
        return Ran(seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), output.read())


def command(library: Path, *words: object) -> Ran:
    return module("vqa", "--library", library, *words)


def each(call: Callable[[Any], object], items: Iterable[Any]) -> list[float]:
    """The seconds that the call takes for each item."""
    seconds = []
    for item in items:
        began = time.perf_counter()
        call(item)
        seconds.append(time.perf_counter() - began)
    return seconds
