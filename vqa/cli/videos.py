"""`vqa ingest`, `list`, `show`, `set`, `remove` and `export`."""

import shutil
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from vqa.cli.lean import import_without
from vqa.cli.output import print_json, print_table, progress_bar, say, warn
from vqa.cli.shared import JsonFlag, SourceOption, VideoArgument, app, fail_on, source_of, with_library, with_options
from vqa.graph import Video
from vqa.graph.lanes import lanes
from vqa.graph.timeline import Span, clock
from vqa.graph.visitors import visitors
from vqa.library import Library


@app.command()
@with_options
def ingest(
    chosen: dict[str, Any],
    paths: Annotated[list[Path], typer.Argument(description="Video files, or folders to search.", show_default=False)],
    force: Annotated[
        bool, typer.Option("--force", description="Read videos again even if nothing has changed.")
    ] = False,
    exclude: Annotated[
        list[str] | None, typer.Option(description="Leave out files and folders like this.", metavar="GLOB")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(description="The zone that the cameras' clocks were set to.", metavar="ZONE")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(description="Spread the reading over this Ray cluster.", metavar="ADDRESS")
    ] = None,
    relations: Annotated[Path | None, typer.Option(description="From `vqa train relations`.", metavar="FILE")] = None,
    proposals: Annotated[Path | None, typer.Option(description="From `vqa train proposals`.", metavar="FILE")] = None,
) -> None:
    """Read videos into the library."""
    import_without("lemminflect", "spacy")
    chosen |= {"relations": relations, "proposals": proposals}
    with Library(chosen.pop("library"), **chosen) as library, progress_bar() as progress:
        report = library.ingest(
            *paths, force=force, exclude=exclude or (), timezone=timezone, ray=ray, progress=progress
        )
    for warning in report.warnings:
        warn(f"warning: {warning}")
    say(f"{len(report.read)} read, {len(report.skipped)} skipped as unchanged, {len(report.errors)} failed")
    fail_on(report.errors, most=len(report.errors))


@app.command("list")
@with_library
def list_videos(library: Library, source: SourceOption = None, as_json: JsonFlag = False) -> None:
    """List the library's videos."""
    videos = library.videos(source_of(source))
    if as_json:
        print_json(msgspec.to_builtins([msgspec.structs.asdict(video) for video in videos]))
    else:
        rows = [(video.id, video.name, video.source, clock(video.duration), video.path) for video in videos]
        print_table(("id", "name", "source", "length", "path"), rows)


@app.command()
@with_library
def show(library: Library, video: VideoArgument, source: SourceOption = None) -> None:
    """List a video's people, and draw its places, actions, relations and entities on a timeline."""
    graph = library.graph(video, source_of(source))
    about = graph.video
    say(f"{about.name}  {clock(about.duration)}  from {about.source}  id {about.id}{_recorded(about)}")
    if about.source == "pixels" and (people := visitors(graph)):
        say()
        say("People")
        for one in people:
            say(f"  {one.number}  {one.description}: {'; '.join(map(str, one.visits))}")
    sections = lanes(graph)
    label_width = min(40, max((len(label) for rows in sections.values() for label, _ in rows), default=0))
    width = max(20, min(100, shutil.get_terminal_size().columns - label_width - 22))
    for title, rows in sections.items():
        if rows:
            say()
            say(title)
        for label, spans in rows:
            reach = f"{clock(min(spans)[0])}-{clock(max(end for _, end in spans))}"
            say(f"  {label[:label_width]:{label_width}}  {_bar(spans, about.duration, width)}  {reach}")


def _bar(spans: list[Span], duration: float, width: int) -> str:
    cells = ["."] * width
    for start, end in spans:
        first = min(width - 1, int(width * start / (duration or 1)))
        last = max(first + 1, min(width, round(width * end / (duration or 1))))
        cells[first:last] = "#" * (last - first)
    return "".join(cells)


@app.command()
@with_library
def remove(library: Library, video: VideoArgument, source: SourceOption = None) -> None:
    """Delete all that the library holds of a video. The video file is left alone, unless it was uploaded."""
    removed = library.remove(video, source_of(source))
    say(f"removed {removed.name} ({removed.source}, {removed.id})")
    if library.is_in_other_store(removed):
        warn("warning: the library's other store has a copy; run this again with that store to remove it too")


@app.command("set")
@with_library
def set_video(
    library: Library,
    video: VideoArgument,
    name: Annotated[str | None, typer.Option(description="What to call it.")] = None,
    recorded_at: Annotated[
        str | None, typer.Option(description="When it began, such as 2026-05-01T22:15+09:00; or none.", metavar="WHEN")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(description="Keep the time on the clock, in this zone.", metavar="ZONE")
    ] = None,
    source: SourceOption = None,
) -> None:
    """Change a video's name or recording time, without reading it again."""
    about = library.set(video, source_of(source), name=name, recorded_at=recorded_at, timezone=timezone)
    say(f"{about.name}  id {about.id}{_recorded(about)}")


def _recorded(video: Video) -> str:
    if video.recorded_at is None:
        return ""
    return f"  recorded {video.recorded_at.date() if video.has_only_a_day else video.recorded_at}"


@app.command()
@with_library
def export(library: Library, video: VideoArgument, source: SourceOption = None) -> None:
    """Print a video's graph as JSON, in the form that `import graph` reads."""
    typer.echo(library.export(video, source_of(source)).encode())
