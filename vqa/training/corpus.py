"""Questions with their graphs, split by video into those to learn from and those held out."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from msgspec import structs

from vqa.errors import InputError, UsageError
from vqa.evaluation.question_sets import Example, QuestionSet
from vqa.evaluation.report import only_source
from vqa.graph import EventGraph, Source
from vqa.library import Library
from vqa.training.generator import generate
from vqa.training.simulator import simulate

_HELD_OUT = 0.05  # of the videos
_MOST_HELD_OUT = 2000  # questions
_QUESTIONS_PER_SIMULATED_VIDEO = 20

Progress = Callable[[str, float, float], None]


@dataclass
class Corpus:
    graphs: dict[str, EventGraph]  # by the `video` of its questions
    training: list[Example]
    held_out: list[Example]


def simulated(questions: int, seed: int, progress: Progress) -> Corpus:
    progress("simulating", 0, 1)
    videos = simulate(max(40, questions // _QUESTIONS_PER_SIMULATED_VIDEO), seed)
    corpus = _generated([truth for truth, _ in videos], questions, seed, progress)
    return replace(corpus, graphs={seen.video.id: seen for _, seen in videos})


def from_graphs(
    library: Library, source: Source | None, excluded: Collection[str], questions: int, seed: int, progress: Progress
) -> Corpus:
    videos = [video for video in library.videos(source) if video.name not in excluded]
    if len({video.source for video in videos}) > 1:
        raise UsageError("the library has videos from pixels and from labels; choose with --source")
    return _generated(_pulled(library, [video.id for video in videos], progress), questions, seed, progress)


def from_questions(
    library: Library,
    source: Source | None,
    excluded: Collection[str],
    given: QuestionSet,
    seed: int,
    progress: Progress,
) -> Corpus:
    """Questions that are scored by a span, or whose answer is withheld, teach nothing and are left out."""
    source = source or only_source(library, given)
    examples = [
        item for item in given.examples if item.graded and not item.span and item.question.video not in excluded
    ]
    videos = {name: library.video(name, source) for name in sorted({item.question.video for item in examples})}
    graphs = _pulled(library, sorted({v.id for v in videos.values() if v.name not in excluded}), progress)
    corpus = Corpus({graph.video.id: graph for graph in graphs}, [], [])
    held_out = {graph.video.id for graph in _split(graphs, seed)[1]}
    for item in examples:
        item.question.check()
        if (video := videos[item.question.video].id) in corpus.graphs:
            part = corpus.held_out if video in held_out else corpus.training
            part.append(replace(item, question=structs.replace(item.question, video=video)))
    return replace(corpus, held_out=corpus.held_out[:: 1 + len(corpus.held_out) // _MOST_HELD_OUT])


def _pulled(library: Library, ids: list[str], progress: Progress) -> list[EventGraph]:
    graphs = []
    for graph in library.graphs(ids, vectors=True):
        graphs.append(graph)
        progress("pulling graphs", len(graphs), len(ids))
    return graphs


def _generated(graphs: list[EventGraph], questions: int, seed: int, progress: Progress) -> Corpus:
    training, held_out = _split(graphs, seed)
    corpus = Corpus({graph.video.id: graph for graph in graphs}, [], [])
    for example in islice(generate(training, seed), questions):
        corpus.training.append(example)
        if len(corpus.training) % 500 == 1:
            progress("writing questions", len(corpus.training), questions)
    with suppress(InputError):  # a few held-out videos may have nothing to ask about
        corpus.held_out += islice(generate(held_out, seed), min(_MOST_HELD_OUT, 1 + questions // 10))
    return corpus


def _split(graphs: Sequence[EventGraph], seed: int) -> tuple[list[EventGraph], list[EventGraph]]:
    if len(graphs) < 2:
        raise InputError(f"training needs at least two videos, one to hold out, and has {len(graphs)}")
    shuffled = sorted(graphs, key=lambda graph: hashlib.sha256(f"{seed}:{graph.video.id}".encode()).digest())
    count = max(1, round(_HELD_OUT * len(graphs)))
    return shuffled[count:], shuffled[:count]
