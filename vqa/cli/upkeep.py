"""`vqa doctor`, `rebuild` and `migrate`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from vqa.cli.output import print_json, print_table, progress_bar, say
from vqa.cli.shared import JsonFlag, app, with_library, with_options
from vqa.library import Library


@app.command()
@with_options
def doctor(options: dict[str, Any], as_json: JsonFlag = False) -> None:
    """Report on the device, the models and the store, and say what to do about each problem."""
    from vqa.library.checkup import check_up

    findings = list(check_up(options.pop("library"), **options))
    if as_json:
        print_json([asdict(finding) for finding in findings])
    else:
        print_table(("part", "state", ""), [(item.subject, item.state, item.text) for item in findings])
    if any(finding.state == "problem" for finding in findings):
        raise typer.Exit(1)


@app.command()
@with_library
def rebuild(library: Library) -> None:
    """Make the embedded database again from the library's graph files."""
    say(f"rebuilt, with {library.rebuild()} videos")


@app.command()
@with_library
def migrate(
    library: Library, to: Annotated[str, typer.Option(description="neo4j or embedded.", show_default=False)]
) -> None:
    """Copy every graph into Neo4j, or back, without reading the videos again."""
    with progress_bar() as progress:
        count = library.migrate(to, progress=progress)
    say(f"{count} videos are now in both stores")
