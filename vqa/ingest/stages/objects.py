"""Scenes, the entities that they show, and the embeddings of both."""

from functools import cached_property

import numpy as np

from vqa.encoders.loading import absolute
from vqa.encoders.vectors import pack
from vqa.graph import EventGraph, Object, Scene
from vqa.ingest.stage import Stage
from vqa.ingest.tracking.detections import Finder
from vqa.ingest.tracking.features import FeatureExtractor
from vqa.ingest.tracking.identities import described, identify
from vqa.perception.detector import load_detector
from vqa.vocabulary.terms import builtin_vocabulary, digest


class ObjectStage(Stage[FeatureExtractor]):
    name = "objects"

    def settings(self) -> dict[str, object]:
        settings = self.resources.settings
        return {
            "encoder": self.resources.scorer.encoder.name,
            "detector": absolute(settings.detector),
            "vocabulary": digest(self.resources.vocabulary.objects),
            "sample_interval": settings.sample_interval,
            "detect_every": settings.detect_every,
            "int8": settings.int8,
        }

    @cached_property
    def _finder(self) -> Finder:
        labels = self.resources.vocabulary.objects
        detector = load_detector(self.resources.settings, labels)
        return Finder(detector, labels, ~np.isin(labels, builtin_vocabulary().objects))

    def observer(self) -> FeatureExtractor:
        return FeatureExtractor(self._finder, self.resources.scorer.encoder, self.resources.settings.detect_every)

    def write(self, graph: EventGraph, seen: FeatureExtractor) -> None:
        features, scorer = seen.finish(), self.resources.scorer
        graph.video.encoder, picture = scorer.encoder.name, None
        for index, (t, is_blank) in enumerate(zip(features.times, features.blank, strict=True)):
            picture = pack(features.embeddings[index]) if index in features.embeddings else picture
            graph.scenes.append(Scene(t, score=0.0, embedding=None if is_blank else picture))
        for identity in identify(features.tracks, features.times, self.resources.vocabulary.objects, scorer):
            graph.entities.append(described(identity, scorer))
            for index, box in identity.boxes.items():
                x1, y1, x2, y2 = (round(float(edge), 3) for edge in box)
                actor = pack(identity.actor_features[index]) if index in identity.actor_features else None
                graph.scenes[index].objects.append(Object(identity.id, (x1, y1, x2, y2), identity.score, actor))

    def clear(self, graph: EventGraph) -> None:
        graph.scenes, graph.entities = [], []
