"""One video file to its event graph."""

import hashlib
import json
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.vectors import pack
from vqa.graph import EventGraph, Object, Scene, Video
from vqa.graph.timeline import scene_spans
from vqa.graph.validate import complete
from vqa.ingest.actions import find_actions
from vqa.ingest.consistency import reconcile
from vqa.ingest.decode import Frame, VideoFile
from vqa.ingest.entities import described, follow
from vqa.ingest.features import FeatureExtractor, VideoFeatures
from vqa.ingest.objects import Finder
from vqa.ingest.relations import find_relations
from vqa.ingest.scenes import name_places
from vqa.perception.detector import load_detector
from vqa.perception.scorer import PhraseScorer
from vqa.settings import Settings
from vqa.vocabulary.terms import Vocabulary, builtin_vocabulary, load_vocabulary

# Raise this when a change makes other graphs from the same settings, so that videos are read again.
METHOD = 1


class Pipeline:
    """Models load when the first video is read, so finding that there is nothing to do is quick."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary | None = None) -> None:
        self._settings = settings
        self._vocabulary = vocabulary or load_vocabulary(Path(settings.vocabulary) if settings.vocabulary else None)
        self._scorer = PhraseScorer(ImageTextEncoder(_absolute(settings.encoder), settings))
        chosen = {"encoder": self._scorer.encoder.name, "detector": _absolute(settings.detector)}
        sampling = {
            "sample_interval": settings.sample_interval,
            "detect_every": settings.detect_every,
            "int8": settings.int8,
        }
        chosen["vocabulary"] = self._vocabulary.digest()
        self._extractors = {}
        for kind in ("proposals", "relations"):
            if path := getattr(settings, kind):
                from vqa.ingest.learned.loading import load_extractor  # imports torch

                self._extractors[kind] = load_extractor(kind, Path(path), self._scorer.encoder.name)
                chosen[kind] = hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]
        self.settings = json.dumps({"method": METHOD, **chosen, **sampling})

    def recipe(self) -> tuple[Settings, Vocabulary]:
        """What makes the same pipeline on another machine."""
        return self._settings, self._vocabulary

    @cached_property
    def _finder(self) -> Finder:
        labels = self._vocabulary.objects
        return Finder(load_detector(self._settings, labels), labels, ~np.isin(labels, builtin_vocabulary().objects))

    def read(self, file: VideoFile, progress: Callable[[float], None]) -> EventGraph:
        """`progress` is told the time of each frame. The graph's video still lacks its id and path."""
        return self.interpret(file, self.watch(file, progress))

    def watch(self, file: VideoFile, progress: Callable[[float], None]) -> VideoFeatures:
        def frames() -> Iterator[Frame]:
            for frame in file.frames(self._settings.sample_interval):
                yield frame
                progress(frame.t)

        return FeatureExtractor(self._finder, self._scorer.encoder, self._settings.detect_every).watch(frames())

    def interpret(self, file: VideoFile, footage: VideoFeatures) -> EventGraph:
        video = Video(file.path.stem, file.duration, source="pixels", recorded_at=file.recorded_at)
        video.settings, video.encoder = self.settings, self._scorer.encoder.name
        vocabulary, scorer = self._vocabulary, self._scorer
        renewed = sorted(footage.embeddings)
        lasting = np.diff([*renewed, len(footage.times)])
        embeddings = np.repeat([footage.embeddings[scene] for scene in renewed], lasting, axis=0)
        followed = follow(footage.tracks, footage.times, vocabulary.objects, scorer)
        relations = find_relations(followed, vocabulary, scorer)
        graph = EventGraph(video=video)
        for index, (place, score) in enumerate(name_places(embeddings, vocabulary.places, scorer)):
            scene = Scene(footage.times[index], None, [], relations.get(index, []), 0.0)
            if not footage.blank[index]:
                scene.label, scene.score, scene.embedding = place, score, pack(embeddings[index])
            graph.scenes.append(scene)
        for entity in followed:
            graph.entities.append(described(entity, scorer))
            for index, box in entity.boxes.items():
                x1, y1, x2, y2 = (round(float(edge), 3) for edge in box)
                view = pack(entity.actor_features[index]) if index in entity.actor_features else None
                graph.scenes[index].objects.append(Object(entity.id, (x1, y1, x2, y2), entity.score, view))
        graph.actions = find_actions(followed, embeddings, scene_spans(graph), vocabulary.actions, scorer)
        reconcile(graph, vocabulary)
        for extractor in self._extractors.values():
            extractor.refine(graph)
        return complete(graph)


def _absolute(model: str) -> str:
    """A folder must still be found when a question is asked from elsewhere."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model
