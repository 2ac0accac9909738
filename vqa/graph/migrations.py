"""From each format to the next. One step serves graph files, libraries and Neo4j databases."""

from collections.abc import Callable
from typing import Any

Document = dict[str, Any]  # a graph in its JSON form


def _to_format_2(_: Document) -> None:
    """It adds shots, speech, sounds and on-screen text, whose lists may be absent."""


def _to_format_3(_: Document) -> None:
    """It adds gaps, greyscale stretches and `dated_by`, which may be absent. The stores add a video's `title`."""


# The first step changes a document of format 1, in place, into one of format 2. Adding a step raises the format.
# A step may add fields and lists and change values. It never renames or drops a field, since users' queries name them.
STEPS: list[Callable[[Document], None]] = [_to_format_2, _to_format_3]


def current_format() -> int:
    return 1 + len(STEPS)


def is_known(version: object) -> bool:
    return version in range(1, current_format() + 1)


def unknown_format(version: object) -> str:
    return f"format {version} is unknown; this version of vqa reads up to format {current_format()}"


def migrate(document: Document, version: int) -> Document:
    for step in STEPS[version - 1 :]:
        step(document)
    return document | {"format": current_format()}
