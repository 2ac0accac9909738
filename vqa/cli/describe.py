"""`vqa describe` and `vqa transcript`."""

from typing import Annotated

import msgspec
import typer

from vqa.cli.lean import import_without
from vqa.cli.output import print_json, progress_bar, say
from vqa.cli.shared import JsonFlag, SourceOption, VideoArgument, app, source_of, with_library
from vqa.errors import UsageError
from vqa.graph.timeline import clock
from vqa.graph.transcript import formatted
from vqa.library import Library


@app.command()
@with_library
def describe(library: Library, video: VideoArgument, source: SourceOption = None, as_json: JsonFlag = False) -> None:
    """Print a summary of a video, and then its chapters, shots, people and events with their times."""
    import_without("lemminflect", "spacy")
    with progress_bar() as progress:
        found = library.describe(video, source_of(source), progress=progress)
    if as_json:
        print_json(found.to_dict())
        return
    say(found.summary)
    people = [(person.visits[0][0], person.visits[-1][1], f"{person.number}  {person.text}") for person in found.people]
    timed = {"Chapters": found.chapters, "Shots": found.shots, "People": [], "Events": found.events}
    sections = {title: [(part.start, part.end, part.text) for part in parts] for title, parts in timed.items()}
    for title, rows in (sections | {"People": people}).items():
        if rows:
            say()
            say(title)
        for start, end, text in rows:
            say(f"  {clock(start)}-{clock(end)}  {text}".rstrip())


@app.command()
@with_library
def transcript(
    library: Library,
    video: VideoArgument,
    srt: Annotated[bool, typer.Option("--srt", description="Print SubRip subtitles.")] = False,
    vtt: Annotated[bool, typer.Option("--vtt", description="Print WebVTT subtitles.")] = False,
    source: SourceOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print what is said in a video, and nothing when nobody speaks."""
    if srt + vtt + as_json > 1:
        raise UsageError("give one of --srt, --vtt and --json")
    with progress_bar() as progress:
        lines = library.transcript(video, source_of(source), progress=progress)
    if as_json:
        print_json([msgspec.structs.asdict(line) for line in lines])
    else:
        typer.echo(formatted(lines, "srt" if srt else "vtt" if vtt else "text").encode(), nl=False)
