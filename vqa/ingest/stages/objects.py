"""Scenes, the entities that they show, the embeddings of both, and how people move."""

from functools import cached_property

import numpy as np

from vqa.encoders.loading import absolute
from vqa.encoders.vectors import pack
from vqa.graph import EventGraph, Object, Scene
from vqa.graph.nodes import Greyscale
from vqa.graph.timeline import runs, scene_spans
from vqa.ingest.checks import check_motions_and_things
from vqa.ingest.motion import find_motions
from vqa.ingest.stage import Stage
from vqa.ingest.tracking.detections import Finder
from vqa.ingest.tracking.features import FeatureExtractor
from vqa.ingest.tracking.identities import described, identify
from vqa.ingest.tracking.moments import Moments
from vqa.ingest.tracking.tracker import Tracker
from vqa.ingest.witness import Witness
from vqa.perception.detector import load_detector
from vqa.vocabulary.terms import builtin_vocabulary, digest


class ObjectStage(Stage[FeatureExtractor]):
    name = "objects"
    method = 2
    signals = ("greyscale",)
    follows_motion = True

    def settings(self) -> dict[str, object]:
        settings = self.resources.settings
        return {
            "encoder": self.resources.scorer.encoder.name,
            "detector": absolute(settings.detector),
            "quick_detector": absolute(settings.quick_detector),
            "vocabulary": digest(self.resources.vocabulary.objects),
            "sample_interval": settings.sample_interval,
            "detect_every": settings.detect_every,
            "int8": settings.int8,
        }

    @cached_property
    def _finders(self) -> list[Finder]:
        settings, labels = self.resources.settings, self.resources.vocabulary.objects
        own = ~np.isin(labels, builtin_vocabulary().objects)
        open_ = Finder(load_detector(settings.detector, settings, labels), labels, own)
        return [Finder(load_detector(settings.quick_detector, settings, labels), labels, own & False), open_]

    def observer(self) -> FeatureExtractor:
        (quick, open_), every = self._finders, self.resources.settings.detect_every
        return FeatureExtractor(Moments(quick, open_, every), Tracker(every), self.resources.scorer.encoder)

    def write(self, graph: EventGraph, seen: FeatureExtractor) -> None:
        features, scorer = seen.finish(graph.video.duration), self.resources.scorer
        graph.video.encoder, picture = scorer.encoder.name, None
        for index, (t, is_blank) in enumerate(zip(features.times, features.blank, strict=True)):
            picture = pack(features.embeddings[index]) if index in features.embeddings else picture
            graph.scenes.append(Scene(t, score=0.0, embedding=None if is_blank else picture))
        identities = identify(features.tracks, self.resources.vocabulary.objects, scorer)
        graph.actions = find_motions(identities, features, scorer)
        spans, grey = scene_spans(graph), set(features.greyscale)
        graph.signals["greyscale"] = [
            Greyscale(start=spans[a][0], end=spans[b][1]) for a, b in runs(features.greyscale)
        ]
        for identity in identities:
            graph.entities.append(entity := described(identity, scorer))
            entity.colour = None if grey.issuperset(identity.boxes) else entity.colour
            for index, box in identity.boxes.items():
                x1, y1, x2, y2 = (round(float(edge), 3) for edge in box.clip(0, 1))
                actor = pack(identity.actor_features[index]) if index in identity.actor_features else None
                graph.scenes[index].objects.append(Object(identity.id, (x1, y1, x2, y2), identity.score, actor))

    def review(self, graph: EventGraph, witness: Witness) -> None:
        check_motions_and_things(graph, witness)

    def clear(self, graph: EventGraph) -> None:
        super().clear(graph)
        graph.scenes, graph.entities, graph.actions = [], [], []
