"""`vqa cypher`."""

from contextlib import suppress
from typing import Annotated, Any

import msgspec
import typer

from vqa.cli.output import print_csv, print_json, print_table
from vqa.cli.shared import JsonFlag, app, with_library
from vqa.cypher import examples
from vqa.errors import UsageError
from vqa.library import Library


@app.command()
@with_library
def cypher(
    library: Library,
    query: Annotated[str | None, typer.Argument(help="A read-only Cypher query.", show_default=False)] = None,
    param: Annotated[
        list[str] | None, typer.Option(help="NAME=VALUE for $NAME. The value is JSON or else text.")
    ] = None,
    example: Annotated[str | None, typer.Option(help="Run the example query of this name.")] = None,
    list_examples: Annotated[bool, typer.Option("--examples", help="Print the example queries.")] = False,
    timeout: Annotated[float, typer.Option(min=0.001, max=86400, help="Seconds before giving up.")] = 60,
    as_json: JsonFlag = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Query the graph in Cypher."""
    if list_examples:
        print("\n".join(f"// {name}\n{text}" for name, text in examples().items()), end="")
        return
    if (query is None) == (example is None) or (as_json and as_csv):
        raise UsageError("give either a query or --example NAME, and at most one of --json and --csv")
    if example and example not in examples():
        raise UsageError(f"there is no example {example!r}; see --examples")
    text = examples()[example] if example else query or ""
    table = library.cypher(text, dict(map(_parameter, param or ())), timeout=timeout)
    if as_json:
        print_json(table.records())
    else:
        (print_csv if as_csv else print_table)(table.columns, table.rows)


def _parameter(pair: str) -> tuple[str, Any]:
    name, equals, text = pair.partition("=")
    if not name or not equals:
        raise UsageError(f"--param takes NAME=VALUE, not {pair!r}")
    with suppress(msgspec.DecodeError):
        return name, msgspec.json.decode(text)
    return name, text
