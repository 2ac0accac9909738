"""Object detectors: a quick path for OWL-ViT and OWLv2, and transformers' pipelines for any other model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
from PIL import Image

from vqa.encoders.device import choose_device
from vqa.encoders.loading import load_pretrained, load_tokenizer, model_config
from vqa.encoders.runtime import runner
from vqa.encoders.vectors import PhraseCache, Vectors, unit
from vqa.errors import ModelError
from vqa.language.lexicon import noun, with_article
from vqa.settings import Settings

# Chosen on the Charades videos.
_PIXELS = 300 * 32 * 32  # what OWL-ViT B/32 is given of a frame; its native 768 x 768 costs twice as much
_FAINTEST = 0.05
_FAINTEST_IN_PIPELINE = 0.1
_FIXED_CLASS_SCALE = 0.4


@dataclass(frozen=True)
class Candidates:
    boxes: Vectors  # (N, 4): x1, y1, x2, y2 in 0..1
    scores: Vectors  # (N, labels), where 0.25 is about an even chance


class Detector(Protocol):
    batch: int  # how many pictures it works best on at once

    def __call__(self, images: Sequence[Image.Image]) -> list[Candidates]: ...


def load_detector(settings: Settings, labels: Sequence[str]) -> Detector:
    device = choose_device(settings.device)
    if model_config(settings.detector).get("model_type") in ("owlvit", "owlv2"):
        return _Owl(settings.detector, labels, device, settings.int8)
    return _Pipeline(settings.detector, labels, device)


class _Owl:
    """Encodes the labels once, rather than with every frame."""

    def __init__(self, name: str, labels: Sequence[str], device: str, int8: bool) -> None:
        phrases = PhraseCache(name, lambda new: unit(_query_encoder(name)(new)))
        self._queries = phrases([f"a photo of {with_article(label)}" for label in labels])
        _query_encoder.cache_clear()
        config = model_config(name)
        self._patch = config["vision_config"].get("patch_size", 32 if config["model_type"] == "owlvit" else 16)
        self._run = runner(name, "Boxes", device, int8=int8)
        self.batch = self._run.batch

    def __call__(self, images: Sequence[Image.Image]) -> list[Candidates]:
        """The pictures are of one video, and all take the first one's shape."""
        found = []
        for first in range(0, len(images), self.batch):
            patches_per_pixel = (_PIXELS / (images[0].width * images[0].height)) ** 0.5 / self._patch
            width, height = (max(1, round(side * patches_per_pixel)) * self._patch for side in images[0].size)
            resized = [
                image.resize((width, height), Image.Resampling.BICUBIC) for image in images[first : first + self.batch]
            ]
            for boxes, scores in zip(*self._run(np.array(resized), self._queries), strict=True):
                kept = scores.max(axis=1) >= _FAINTEST
                found.append(Candidates(boxes[kept], scores[kept]))
        return found


@cache
def _query_encoder(name: str) -> Callable[[list[str]], Vectors]:
    from vqa.encoders.towers import owl_queries

    return owl_queries(name)


class _Pipeline:
    """A detector with fixed classes finds those of them that are in the vocabulary."""

    batch = 1

    def __init__(self, name: str, labels: Sequence[str], device: str) -> None:
        import transformers

        kind = type(load_pretrained(name, transformers.AutoConfig))
        open_vocabulary = kind in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING
        if not open_vocabulary and kind not in transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING:
            raise ModelError(f"{name!r} isn't an object detector")
        task, loader = (
            ("zero-shot-object-detection", transformers.AutoModelForZeroShotObjectDetection)
            if open_vocabulary
            else ("object-detection", transformers.AutoModelForObjectDetection)
        )
        parts = {
            "model": load_pretrained(name, loader),
            "image_processor": load_pretrained(name, transformers.AutoImageProcessor),
        }
        if open_vocabulary:
            parts["tokenizer"] = load_tokenizer(name)
        self._run = transformers.pipeline(task, device=device, **parts)
        self._options: dict[str, Any] = (
            {"candidate_labels": list(labels), "threshold": _FAINTEST_IN_PIPELINE} if open_vocabulary else {}
        )
        self._scale = 1.0 if open_vocabulary else _FIXED_CLASS_SCALE  # fixed-class detectors score close to 1
        self._columns = {noun(label): column for column, label in enumerate(labels)}
        self._width = len(labels)

    def __call__(self, images: Sequence[Image.Image]) -> list[Candidates]:
        return [self._detect(image) for image in images]

    def _detect(self, image: Image.Image) -> Candidates:
        found = self._run(image, **self._options)
        scores = np.zeros((len(found), self._width), np.float32)
        for row, item in enumerate(found):
            names = (noun(item["label"]), noun(item["label"].split()[-1]))  # "dining table" is a table
            if known := [self._columns[name] for name in names if name in self._columns]:
                scores[row, known[0]] = item["score"] * self._scale
        corners = [[item["box"][edge] for edge in ("xmin", "ymin", "xmax", "ymax")] for item in found]
        boxes = np.array(corners, np.float32).reshape(-1, 4) / np.array(image.size * 2, np.float32)
        return Candidates(boxes.clip(0, 1), scores)
