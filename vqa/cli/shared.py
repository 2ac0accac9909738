"""What all commands share: the library options, error handling and exit codes."""

import inspect
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from vqa.cli.output import warn
from vqa.errors import UsageError, VqaError
from vqa.graph import Source
from vqa.library import Library

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


class SourceName(StrEnum):
    pixels = "pixels"
    labels = "labels"


VideoArgument = Annotated[str, typer.Argument(description="A path, a name or an id.", show_default=False)]
JsonFlag = Annotated[bool, typer.Option("--json", description="Print JSON.")]
SourceOption = Annotated[
    SourceName | None, typer.Option(description="Which to use where a name has both; pixels by default.")
]
ModelOption = Annotated[str, typer.Option(description="Who answers: auto, program, vlm, hstt or ghr.")]
CheckpointOption = Annotated[
    Path | None, typer.Option(description="Answer with this model from `vqa train`.", metavar="FILE")
]
GnnOption = Annotated[str, typer.Option(description="What runs GHR-VQA's graph layers: torch or dgl.")]

# Accepted before and after a command's name.
_LIBRARY_OPTIONS: dict[str, Any] = {
    "library": Annotated[Path | None, typer.Option(description="The library folder; also VQA_LIBRARY.", metavar="DIR")],
    "neo4j": Annotated[
        str | None, typer.Option("--neo4j", description="Keep the graph in Neo4j; also NEO4J_URI.", metavar="URI")
    ],
    "device": Annotated[str | None, typer.Option(description="auto, cuda, mps or cpu.")],
    "vocabulary": Annotated[
        Path | None, typer.Option(description="More things to look for, from now on; or none.", metavar="FILE")
    ],
}
_chosen_before: dict[str, Any] = {}


def source_of(name: SourceName | None) -> Source | None:
    return cast(Source, name.value) if name else None


def pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    """The NAME=VALUE arguments of a repeated option."""
    if bad := [text for text in texts or () if "=" not in text[1:]]:
        raise UsageError(f"{option} takes NAME=VALUE, not {bad[0]!r}")
    return dict(text.split("=", 1) for text in texts or ())


def _with_library_options(function: Callable[..., None], own: Iterable[inspect.Parameter]) -> Callable[..., None]:
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [
        inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in _LIBRARY_OPTIONS.items()
    ]
    parameters = [*own, *shared]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the library options as its first parameter, and turn our errors into one line and an exit code."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        chosen = {name: arguments.pop(name) or _chosen_before.get(name) for name in _LIBRARY_OPTIONS}
        try:
            command(chosen, **arguments)
        except VqaError as error:
            warn(f"error: {error}")
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from error
        except KeyboardInterrupt as stop:
            warn("interrupted; what was finished is kept, and the same command goes on from there")
            raise typer.Exit(130) from stop

    return _with_library_options(run, list(inspect.signature(command).parameters.values())[1:])


def with_library(command: Callable[..., None]) -> Callable[..., None]:
    """As `with_options`, but the first parameter is the open library."""

    @wraps(command)
    def run(chosen: dict[str, Any], /, **arguments: Any) -> None:
        with Library(chosen.pop("library"), **chosen) as library:
            command(library, **arguments)

    return with_options(run)


def fail_on(errors: list[str], most: int = 50) -> None:
    for error in errors[:most]:
        warn(f"error: {error}")
    if len(errors) > most:
        warn(f"... and {len(errors) - most} more errors")
    if errors:
        raise typer.Exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("eventgraph-vqa"))
        raise typer.Exit


def _top(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, description="Print the version.")
    ] = False,
    **chosen: Any,
) -> None:
    """Read videos into an event graph, then ask questions about them."""
    _chosen_before.update(chosen)


app.callback()(_with_library_options(_top, list(inspect.signature(_top).parameters.values())[:1]))
