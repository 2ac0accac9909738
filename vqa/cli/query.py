"""`vqa search` and `vqa cypher`."""

from contextlib import suppress
from typing import Annotated, Any

import msgspec
import typer

from vqa.cli.lean import import_without
from vqa.cli.output import print_csv, print_json, print_table, warn
from vqa.cli.shared import JsonFlag, SourceOption, app, pairs, source_of, with_library
from vqa.cypher import examples
from vqa.errors import UsageError
from vqa.graph.timeline import clock
from vqa.library import Library


@app.command()
@with_library
def search(
    library: Library,
    text: Annotated[str, typer.Argument(description='What to look for, such as "someone opens a fridge".')],
    limit: Annotated[int, typer.Option(description="The most moments to list.")] = 10,
    source: SourceOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find moments across the library."""
    import_without("lemminflect", "spacy")
    found = library.search(text, limit, source=source_of(source))
    if as_json:
        print_json(msgspec.to_builtins(found))
    elif found:
        rows = [
            (f"{m.score:.2f}", m.video, f"{clock(m.start)}-{clock(m.end)}", m.matched + ", exact" * m.exact, m.label)
            for m in found
        ]
        print_table(("score", "video", "time", "matched", "label"), rows)
    else:
        warn("nothing in the library fits that")


@app.command()
@with_library
def cypher(
    library: Library,
    query: Annotated[str | None, typer.Argument(description="A read-only Cypher query.", show_default=False)] = None,
    param: Annotated[
        list[str] | None, typer.Option(description="NAME=VALUE for $NAME. The value is JSON or else text.")
    ] = None,
    example: Annotated[str | None, typer.Option(description="Run the example query of this name.")] = None,
    list_examples: Annotated[bool, typer.Option("--examples", description="Print the example queries.")] = False,
    timeout: Annotated[float, typer.Option(ge=0.001, le=86400, description="Seconds before giving up.")] = 60,
    as_json: JsonFlag = False,
    as_csv: Annotated[bool, typer.Option("--csv", description="Print CSV.")] = False,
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
    values = {name: _value(given) for name, given in pairs(param, "--param").items()}
    table = library.cypher(text, values, timeout=timeout)
    if as_json:
        print_json(table.records())
    else:
        (print_csv if as_csv else print_table)(table.columns, table.rows)


def _value(text: str) -> Any:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text)
    return text
