"""`vqa import`."""

from pathlib import Path
from typing import Annotated

import typer

from vqa.cli.output import say, warn
from vqa.cli.shared import app, fail_on, with_library
from vqa.datasets.reading import ImportReport
from vqa.library import Library

importers = typer.Typer(no_args_is_help=True, description="Import labelled graphs and data sets.")
app.add_typer(importers, name="import")

_FPS = typer.Option(description="A JSON object from video id to frames per second.")


def _finish(report: ImportReport) -> None:
    for note in report.notes:
        warn(f"note: {note}")
    say(f"imported {report.imported} video{'' if report.imported == 1 else 's'}")
    fail_on(report.errors)


@importers.command()
@with_library
def graph(library: Library, files: Annotated[list[Path], typer.Argument(show_default=False)]) -> None:
    """Import graphs in the JSON form that `export` prints."""
    _finish(library.import_graph(*files))


@importers.command()
@with_library
def charades(
    library: Library,
    folder: Annotated[Path, typer.Argument(description="The folder with Charades_v1_train.csv and the class files.")],
    action_genome: Annotated[Path | None, typer.Option(description="object_bbox_and_relationship.pkl")] = None,
    fps: Annotated[Path | None, _FPS] = None,
) -> None:
    """Import Charades' actions, and Action Genome's relations when given."""
    _finish(library.import_charades(folder, action_genome=action_genome, fps=fps))


@importers.command()
@with_library
def star(library: Library, file: Path, fps: Annotated[Path, _FPS]) -> None:
    """Import the situation graphs in one of STAR's question files."""
    _finish(library.import_star(file, fps=fps))


@importers.command()
@with_library
def agqa(library: Library, file: Path) -> None:
    """Import a pickle of AGQA's scene graphs."""
    _finish(library.import_agqa(file))
