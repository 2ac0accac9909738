"""One video file to its event graph."""

import json
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.scorer import PhraseScorer
from vqa.encoders.vectors import pack
from vqa.graph import Entity, EventGraph, Object, Scene, Video
from vqa.graph.timeline import scene_spans
from vqa.graph.validate import complete
from vqa.ingest.decode import Frame, VideoFile
from vqa.settings import Settings
from vqa.vocabulary.terms import builtin_vocabulary, load_vocabulary

if TYPE_CHECKING:
    from vqa.encoders.detector import Detector
    from vqa.ingest.watch import Footage

# Raise this when a change makes other graphs from the same settings, so that videos are read again.
METHOD = 1


class Pipeline:
    """Models load when the first video is read, so finding that there is nothing to do is quick."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._vocabulary = load_vocabulary(Path(settings.vocabulary) if settings.vocabulary else None)
        self._scorer = PhraseScorer(ImageTextEncoder(_absolute(settings.encoder), settings.device))
        chosen = {"encoder": self._scorer.encoder.name, "detector": _absolute(settings.detector)}
        sampling = {"sample_interval": settings.sample_interval, "detect_every": settings.detect_every}
        self.settings = json.dumps({"method": METHOD, **chosen, **sampling, "vocabulary": self._vocabulary.digest()})

    @cached_property
    def _detector(self) -> "Detector":
        from vqa.encoders.detector import load_detector
        from vqa.ingest.objects import with_emphasis

        labels = self._vocabulary.objects
        detector = load_detector(self._settings.detector, labels, self._settings.device)
        return with_emphasis(detector, ~np.isin(labels, builtin_vocabulary().objects))

    def read(self, file: VideoFile, progress: Callable[[float], None]) -> EventGraph:
        """`progress` is told the time of each frame. The graph's video still lacks its id and path."""
        from vqa.ingest.watch import Watcher

        def frames() -> Iterator[Frame]:
            for frame in file.frames(self._settings.sample_interval):
                yield frame
                progress(frame.t)

        watcher = Watcher(self._detector, self._scorer.encoder, self._vocabulary.objects, self._settings.detect_every)
        footage = watcher.watch(frames())
        video = Video(file.path.stem, file.duration, source="pixels", recorded_at=file.recorded_at)
        video.settings, video.encoder = self.settings, self._scorer.encoder.name
        return self._interpret(video, footage)

    def _interpret(self, video: Video, footage: "Footage") -> EventGraph:
        from vqa.ingest.actions import find_actions
        from vqa.ingest.entities import follow
        from vqa.ingest.relations import find_relations
        from vqa.ingest.scenes import name_places

        vocabulary, scorer, embeddings = self._vocabulary, self._scorer, np.stack(footage.embeddings)
        followed = follow(footage.tracks, footage.times, vocabulary.objects, scorer)
        relations = find_relations(followed, vocabulary, scorer)
        graph = EventGraph(video=video)
        for index, (place, score) in enumerate(name_places(embeddings, vocabulary.places, scorer)):
            scene = Scene(footage.times[index], None, [], relations.get(index, []), 0.0)
            if not footage.blank[index]:
                scene.label, scene.score, scene.embedding = place, score, pack(embeddings[index])
            graph.scenes.append(scene)
        for entity in followed:
            graph.entities.append(Entity(entity.id, entity.label, score=entity.score, embedding=pack(entity.embedding)))
            for index, box in entity.boxes.items():
                x1, y1, x2, y2 = (round(float(edge), 3) for edge in box)
                view = pack(entity.doings[index]) if index in entity.doings else None
                graph.scenes[index].objects.append(Object(entity.id, (x1, y1, x2, y2), entity.score, view))
        graph.actions = find_actions(followed, embeddings, scene_spans(graph), vocabulary.actions, scorer)
        return complete(graph)


def _absolute(model: str) -> str:
    """A folder must still be found when a question is asked from elsewhere."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model
