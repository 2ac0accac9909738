"""The one front door that the command line and Python users both call."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vqa.datasets.reading import ImportReport
from vqa.errors import (
    AmbiguousVideoError,
    InputError,
    ModelError,
    StoreError,
    UsageError,
    VideoNotFoundError,
    VqaError,
    one_line,
)
from vqa.graph import EventGraph, Source, Speech, Video
from vqa.graph.formats import formatted_json
from vqa.graphstore import Table
from vqa.graphstore.base import MAX_ROWS
from vqa.library.amending import amend
from vqa.library.catalog import Catalog
from vqa.library.content import content_id, is_file
from vqa.library.lookup import find
from vqa.reasoning.answer import Answer, Found, Question, as_history
from vqa.reasoning.period import Moment, Period, zone_of
from vqa.settings import default_library, load_settings

if TYPE_CHECKING:  # these import models and spaCy, so they load on first use
    from vqa.ingest.pipeline import Pipeline
    from vqa.library.asking import Asker
    from vqa.library.ingesting import IngestReport, Progress
    from vqa.library.searching import Searcher
    from vqa.perception.encoders import TextEncoders
    from vqa.perception.vlm.base import Vlm
    from vqa.reasoning.base import Reasoner
    from vqa.reasoning.words.description import Description

PathLike = str | Path

_FEW_PASSAGES = 20


class Library:
    """A folder of event graphs, kept in the embedded store, or in Neo4j when given its address.

    `settings` are those of `vqa.settings.Settings`, such as `device` and `vocabulary`.
    """

    def __init__(self, path: PathLike | None = None, *, neo4j: str | None = None, **settings: object) -> None:
        self.path = Path(path or default_library()).expanduser().absolute()
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as cause:
            raise StoreError(f"can't use {self.path} as the library: {one_line(cause)}") from cause
        self.settings = load_settings(self.path, **settings)
        self._catalog = Catalog(self.path, neo4j or os.environ.get("NEO4J_URI"))
        self._pipeline: Pipeline | None = None
        self._is_told_vocabulary, self._renewed = bool(settings.get("vocabulary")), set[str]()

    def __enter__(self) -> Library:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._catalog.store.close()

    def ingest(
        self,
        *paths: PathLike,
        force: bool = False,
        exclude: Sequence[str] | str = (),
        timezone: str | tzinfo | None = None,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> IngestReport:
        """Read video files, and folders of them. A file that fails is reported, and the rest go on.

        `exclude` has globs, and `timezone` is that of the cameras' clocks. With `ray`, the address of a Ray cluster,
        its workers do the reading.
        """
        from vqa.ingest.pipeline import Pipeline
        from vqa.library import own_terms
        from vqa.library.ingesting import Ingest

        zone, vocabulary = zone_of(timezone), own_terms.vocabulary_of(self.path, self.settings)
        if self._pipeline is None or self._pipeline.recipe()[1] != vocabulary:
            self._pipeline = Pipeline(self.settings, vocabulary, lambda: self._vlm)
        own_terms.remember(self.path, self.settings)
        run = Ingest(self._current, self._pipeline, force, ray, zone, progress or _quiet, self._prepare)
        return run.run(map(Path, paths), [exclude] if isinstance(exclude, str) else exclude)

    def _prepare(self, graph: EventGraph) -> None:
        """Encodes a talk's sentences now, so that its first question doesn't wait for them."""
        from vqa.perception.passages import passages, vectors_of

        if len(graph.speech) + len(graph.screen_text) > _FEW_PASSAGES:
            vectors_of(passages(graph), self._encoders.sentences, self._catalog.media, graph.video.id)

    def ask(
        self,
        video: PathLike,
        question: str,
        choices: Sequence[str] | None = None,
        *,
        start: float | str | None = None,
        end: float | str | None = None,
        history: Sequence[Any] | None = None,
        now: float | str | None = None,
        source: Source | None = None,
        model: str = "auto",
        checkpoint: PathLike | None = None,
        gnn: str = "torch",
        explain: bool = False,
        progress: Progress | None = None,
    ) -> Answer:
        """Answer one question. A path that isn't in the library yet is ingested first.

        `history` has the earlier (question, answer) pairs, and `now` is the time that "now" means.
        """
        reasoner = self._reasoner(model, checkpoint, gnn)
        if isinstance(choices, str):
            raise UsageError("choices must be a list of texts, not one text")
        asked = Question(
            video=str(video),
            question=question,
            choices=list(choices or ()),
            start=start,
            end=end,
            history=as_history(history),
            now=now,
        )
        asked.check()
        self._read_if_new(video, source, progress)
        with self._catalog.store.held():
            found = find(self._catalog.store, video, source)
            context = self._asker.pull(found, *asked.window())
        return self._asker.ask(context, asked, reasoner, explain=explain)

    def ensure(self, video: PathLike, source: Source | None = None, progress: Progress | None = None) -> Video:
        """As `video`, but a path that isn't in the library yet is ingested first."""
        self._read_if_new(video, source, progress)
        return self.video(video, source)

    def _read_if_new(self, video: PathLike, source: Source | None, progress: Progress | None) -> None:
        """Or if this library was opened with a vocabulary, which the video may not have been read with."""
        catalog, path = self._current, Path(video) if is_file(video) and source != "labels" else None
        known = path and catalog.by_id(content_id(path))
        if self._is_told_vocabulary and source != "labels" and (known or not path):
            known = known or find(catalog.store, video, source)
            if str(video) != known.id and known.id not in self._renewed:  # the server asks by id, and never ingests
                self._renewed.add(known.id)
                path, known = path or catalog.file(known), None
        if path and known:
            catalog.follow(known, path)
        elif path:
            report = self.ingest(path, progress=progress)
            if report.errors:
                raise InputError(report.errors[0])
            for warning in report.warnings:
                logging.getLogger("vqa").warning("warning: %s", warning)

    def ask_many(self, questions: Iterable[Question], **options: Any) -> Iterator[Answer | VqaError]:
        """One result per question, in order. A bad question yields its error; `options` are those of `ask`."""
        self._reasoner(**{name: options[name] for name in ("model", "checkpoint", "gnn") if name in options})
        for q in questions:
            try:
                yield self.ask(
                    q.video, q.question, q.choices, start=q.start, end=q.end, history=q.history, now=q.now, **options
                )
            except (UsageError, InputError, VideoNotFoundError, AmbiguousVideoError) as error:
                yield error

    def ask_all(
        self,
        question: str,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        source: Source | None = None,
        model: str = "auto",
        checkpoint: PathLike | None = None,
        gnn: str = "torch",
        explain: bool = False,
    ) -> Answer:
        """Answer across the library, or across what was recorded between `since` and `until`."""
        reasoner = self._reasoner(model, checkpoint, gnn)
        Question(video="", question=question).check()
        period = Period.between(since, until)
        from vqa.library.surveying import Survey

        return Survey(self._current.store, self._asker, lambda: self._searcher, reasoner).ask(
            question, source, period, explain
        )

    def search(self, text: str, limit: int = 10, *, source: Source | None = None) -> list[Found]:
        """The moments that best fit a description, across the library."""
        Question(video="", question=text).check()
        if limit < 1:
            raise UsageError("the limit must be at least 1")
        self._catalog.catch_up()
        return self._searcher.search(text, limit, source)

    def describe(
        self, video: PathLike, source: Source | None = None, *, progress: Progress | None = None
    ) -> Description:
        """A summary, with the chapters, shots, people and events. A new path is ingested first."""
        from vqa.reasoning.words.description import describe
        from vqa.reasoning.words.index import WordIndex

        found, store = self.ensure(video, source, progress), self._catalog.store
        index = WordIndex(store.graph(found.id), self._encoders.sentences, self._catalog.media)
        return describe(index, lambda: store.graph(found.id, vectors=True))

    def transcript(
        self, video: PathLike, source: Source | None = None, *, progress: Progress | None = None
    ) -> list[Speech]:
        """What is said, in time order. A new path is ingested first."""
        graph = self._catalog.store.graph(self.ensure(video, source, progress).id)
        if graph.video.source == "pixels" and not graph.has_run("speech"):
            raise InputError(
                f"the sound of {graph.video.name} hasn't been read; run `vqa ingest` on it with the setting `speech` on"
            )
        return graph.speech

    def cypher(
        self, query: str, params: Mapping[str, Any] | None = None, *, timeout: float = 60, max_rows: int = MAX_ROWS
    ) -> Table:
        """Run a read-only query."""
        return self._current.store.query(query, params or {}, timeout, max_rows)

    def videos(self, source: Source | None = None) -> list[Video]:
        return [self._catalog.here(video) for video in self._current.store.videos() if source in (None, video.source)]

    def video(self, video: PathLike, source: Source | None = None) -> Video:
        """The video with that path, name or id. A moved file's new path mends its record."""
        found = find(self._current.store, video, source)
        is_filmed = found.source == "pixels" and is_file(video)
        return self._catalog.follow(found, Path(video)) if is_filmed else self._catalog.here(found)

    def file(self, video: Video) -> Path | None:
        """Where the video that was read is, if it is still there unchanged. An imported graph has none."""
        return self._catalog.file(video)

    def save_evidence(
        self, video: PathLike, answer: Answer, folder: PathLike, source: Source | None = None
    ) -> list[Path]:
        """Write each piece of an answer's evidence as an annotated frame and a clip."""
        from vqa.library.evidence import save_evidence

        found = self.video(video, source)
        if (file := self.file(found)) is None:
            raise InputError(f"there is no video file for {found.name} to take evidence from")
        return save_evidence(file, self.graph(found.id, found.source), answer.evidence, Path(folder))

    def graph(self, video: PathLike, source: Source | None = None, *, vectors: bool = False) -> EventGraph:
        graph = self._catalog.store.graph(self.video(video, source).id, vectors=vectors)
        graph.video = self._catalog.here(graph.video)
        return graph

    def graphs(self, ids: Sequence[str], *, vectors: bool = False) -> Iterator[EventGraph]:
        """The graphs with these ids, in order; much quicker than one `graph` call each."""
        return self._current.graphs(ids, vectors=vectors)

    def export(self, video: PathLike, source: Source | None = None) -> str:
        """The graph as the JSON that `import_graph` reads."""
        return formatted_json(self.graph(video, source))

    def remove(self, video: PathLike, source: Source | None = None) -> Video:
        """Delete all that the library and the cache hold of a video. Its file is left alone, unless it was uploaded."""
        found = find(self._current.store, video, source, to_remove=True)
        self._catalog.change(removed=[(found, None)])
        return found

    def is_in_other_store(self, video: Video) -> bool:
        """Whether `migrate` left a copy in the store that this library wasn't opened with."""
        return any(path.parent != self._catalog.files.folder for path in self._catalog.files.copy_paths(video.id))

    def set(
        self,
        video: PathLike,
        source: Source | None = None,
        *,
        name: str | None = None,
        recorded_at: Moment | None = None,
        timezone: str | tzinfo | None = None,
    ) -> Video:
        """Rename a video, or say when it began. A `timezone` keeps the time on the clock and changes its zone."""
        return amend(self._catalog, self.video(video, source), name, recorded_at, zone_of(timezone))

    def rebuild(self) -> int:
        """Make the embedded database again from the graph files, and return the number of videos."""
        with self._current.changing():
            self._catalog.store.rebuild()
        return len(self.videos())

    def migrate(self, to: str, *, progress: Progress | None = None) -> int:
        """Copy every graph between the embedded store and this library's Neo4j, and return how many."""
        from vqa.library.migrating import migrate

        return migrate(self._current, to, progress or _quiet)

    def import_graph(self, *graphs: PathLike | EventGraph) -> ImportReport:
        from vqa.library.importing import import_graphs

        return import_graphs(self._catalog, (Path(item) if isinstance(item, str) else item for item in graphs))

    def import_charades(
        self, folder: PathLike, *, action_genome: PathLike | None = None, fps: PathLike | None = None
    ) -> ImportReport:
        from vqa.datasets.action_genome import ActionGenome
        from vqa.datasets.charades import read_charades

        if action_genome and not fps:
            raise UsageError("--action-genome needs --fps, to turn frame numbers into times")
        genome = ActionGenome(Path(action_genome), Path(fps)) if action_genome and fps else None
        return self._import("charades", lambda report: read_charades(Path(folder), genome, report))

    def import_star(self, file: PathLike, *, fps: PathLike) -> ImportReport:
        from vqa.datasets.star import read_star

        return self._import("star", lambda report: read_star(Path(file), Path(fps), report))

    def import_agqa(self, file: PathLike) -> ImportReport:
        from vqa.datasets.agqa import read_agqa

        return self._import("agqa", lambda report: read_agqa(Path(file), report))

    def _import(self, dataset: str, read: Callable[[ImportReport], Iterable[EventGraph]]) -> ImportReport:
        from vqa.library.importing import import_dataset

        report = ImportReport()
        return import_dataset(self._current, dataset, read(report), report)

    def _reasoner(self, model: str = "auto", checkpoint: PathLike | None = None, gnn: str = "torch") -> Reasoner:
        from vqa.reasoning.base import Options

        return self._asker.reasoner(Options(model, checkpoint, gnn))

    @property
    def _current(self) -> Catalog:
        self._catalog.catch_up()
        return self._catalog

    @cached_property
    def _asker(self) -> Asker:
        from vqa.library.asking import Asker

        return Asker(self._catalog, self._encoders, self.settings, lambda: self._vlm)

    @cached_property
    def _searcher(self) -> Searcher:
        from vqa.library.searching import Searcher

        return Searcher(self._catalog, self._encoders, None if self.settings.vlm == "none" else lambda: self._vlm)

    @cached_property
    def _vlm(self) -> Vlm:
        from vqa.perception.vlm import open_vlm

        try:
            return open_vlm(self.settings)
        except ModelError as cause:
            raise ModelError(f"{cause}; to do without it, set VQA_VLM=none") from cause

    @cached_property
    def _encoders(self) -> TextEncoders:
        from vqa.perception.encoders import TextEncoders

        return TextEncoders(self.settings)


def _quiet(*_: object) -> None:
    pass
