"""`vqa train`."""

import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from vqa.cli.output import progress_bar, say
from vqa.cli.shared import GnnOption, SourceOption, app, fail_on, pairs, source_of, with_library
from vqa.errors import UsageError
from vqa.files import read_text
from vqa.library import Library

_MOST_GENERATED = 120_000


@app.command()
@with_library
def train(
    library: Library,
    model: Annotated[str, typer.Argument(description="hstt, ghr, relations or proposals.", show_default=False)],
    out: Annotated[Path, typer.Option(description="The checkpoint to write.", metavar="FILE", show_default=False)],
    questions: Annotated[
        Path | None,
        typer.Option(description="STAR, AGQA or JSON Lines questions; else they are generated.", metavar="FILE"),
    ] = None,
    simulate: Annotated[
        bool, typer.Option("--simulate", description="Learn from simulated graphs, not the library's.")
    ] = False,
    exclude: Annotated[
        Path | None, typer.Option(description="Names of videos to leave out, one a line.", metavar="FILE")
    ] = None,
    preset: Annotated[str, typer.Option(description="small or paper.")] = "small",
    changes: Annotated[list[str] | None, typer.Option("--set", description="NAME=VALUE, such as steps=500.")] = None,
    force: Annotated[bool, typer.Option("--force", description="Replace an existing checkpoint.")] = False,
    gnn: GnnOption = "torch",
    source: SourceOption = None,
) -> None:
    """Train a reasoner, or an extractor for ingest. After a kill, the same command goes on where it stopped."""
    from vqa.evaluation import question_sets
    from vqa.reasoning.base import Options
    from vqa.reasoning.registry import NETWORKS, checked
    from vqa.training import corpus, extractors, loop, presets, trainer

    config, recipe = presets.plan(model, preset, pairs(changes, "--set"))
    is_extractor = model not in NETWORKS
    checked(Options("auto" if is_extractor else model, gnn=gnn))
    if is_extractor and (simulate or questions or source):
        raise UsageError(f"{model} are learned from labelled video, without --simulate, --questions or --source")
    if simulate and (questions or exclude):
        raise UsageError("--simulate reads no videos, so it goes without --questions and --exclude")
    if out.is_dir() or (out.exists() and not force):
        raise UsageError(f"{out} exists; choose another file, or give --force to replace a checkpoint")
    excluded = {line.strip() for line in read_text(exclude).splitlines()} if exclude else set()
    with loop.worker(library.settings.device) as me, progress_bar(quiet=int(os.environ.get("RANK", 0)) > 0) as progress:
        if is_extractor:
            labelled = extractors.labelled_pairs(library, excluded)
            extractors.train_extractor(labelled, config, recipe, out, me, progress)
            if me.rank == 0:
                say(f"wrote {out}, trained on {len(labelled)} videos")
            return
        count = min(_MOST_GENERATED * me.count, recipe.steps * recipe.batch * me.count)
        if simulate:
            data = corpus.simulated(count, recipe.seed, progress)
        elif questions:
            given = question_sets.read_question_set(questions)
            fail_on(given.errors)
            data = corpus.from_questions(library, source_of(source), excluded, given, recipe.seed, progress)
        else:
            data = corpus.from_graphs(library, source_of(source), excluded, count, recipe.seed, progress)
        gc.freeze()  # else every collection walks the whole corpus
        result = trainer.train(data, config, recipe, out, me, progress, gnn=gnn)
    if result:
        say(f"wrote {out}, trained on {result.questions} questions")
        if result.accuracy is not None:
            say(f"{result.accuracy:.1f}% right on {result.held_out} questions about held-out videos")
