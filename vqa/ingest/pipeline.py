"""Runs the stages that a video still needs, on one pass of decoding."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from vqa.graph import EventGraph, Video
from vqa.graph.validate import complete
from vqa.ingest.decode import VideoFile
from vqa.ingest.stage import Resources, Stage
from vqa.ingest.stages import STAGES
from vqa.ingest.witness import Witness
from vqa.perception.vlm import open_vlm
from vqa.perception.vlm.base import Vlm
from vqa.settings import Settings
from vqa.vocabulary.terms import Vocabulary, load_vocabulary

_WATCHING = 0.85  # of the work, roughly; the rest is listening


class Pipeline:
    def __init__(
        self, settings: Settings, vocabulary: Vocabulary | None = None, vlm: Callable[[], Vlm] | None = None
    ) -> None:
        """`vlm` lends the settings' model, where the caller has it anyway."""
        self._vlm = None if settings.vlm == "none" else vlm or cache(partial(open_vlm, settings))
        vocabulary = vocabulary or load_vocabulary(Path(settings.vocabulary) if settings.vocabulary else None)
        self._resources = Resources(settings, vocabulary)
        self._stages = [stage(self._resources) for stage in STAGES]
        chosen = ((stage, stage.settings()) for stage in self._stages)
        self._wanted = {s.name: {"method": s.method, **own} for s, own in chosen if own is not None}

    def recipe(self) -> tuple[Settings, Vocabulary]:
        """What makes the same pipeline on another machine."""
        return self._resources.settings, self._resources.vocabulary

    def _record(self, path: Path) -> str:
        wanted = (stage for stage in self._stages if stage.name in self._wanted)
        return json.dumps({stage.name: {**self._wanted[stage.name], **stage.inputs(path)} for stage in wanted})

    def outdated(self, video: Video, path: Path) -> list[Stage[Any]]:
        """The stages that are new, changed or switched off since the video was read, and those that need them."""
        recorded, wanted = json.loads(video.settings or "{}"), json.loads(self._record(path))
        found: dict[str, Stage[Any]] = {}
        for stage in self._stages:
            if recorded.get(stage.name) != wanted.get(stage.name) or not found.keys().isdisjoint(stage.needs):
                found[stage.name] = stage
        return list(found.values())

    def read(self, file: VideoFile, progress: Callable[[float], None], stored: EventGraph | None = None) -> EventGraph:
        """Brings `stored`, which has its vectors, up to date in place; or makes a graph with no id, path or date.

        `progress` is told how many of the video's seconds are done.
        """
        graph = stored or EventGraph(video=Video(file.path.stem, 0.0, source="pixels"))
        record, outdated = self._record(file.path), self.outdated(graph.video, file.path)
        for stage in reversed(outdated):
            stage.clear(graph)
        observers = {stage: stage.observer() for stage in outdated if stage.name in self._wanted}
        if watching := {stage: observer for stage, observer in observers.items() if observer is not None}:
            between = any(stage.follows_motion for stage in watching)
            for frame in file.frames(self._resources.settings.sample_interval, between=between):
                for stage, observer in watching.items():
                    if frame.is_sample or stage.follows_motion:
                        observer.see(frame)
                progress(_WATCHING * frame.t)
            graph.video.duration = max(graph.video.duration, file.duration)
            graph.signals["gaps"] = [*file.gaps]
        witness, watched = Witness(file, self._vlm, graph), _WATCHING * bool(watching)
        for stage, seen in observers.items():
            stage.listen(graph, file, lambda t: progress(watched * file.duration + (1 - watched) * t))
            stage.write(graph, seen)
            stage.review(graph, witness)
        graph.signals = {name: nodes for name, nodes in graph.signals.items() if nodes}
        graph.video.settings = record
        return complete(graph)
