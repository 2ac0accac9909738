"""Object detectors: a quick path for OWL-ViT, OWLv2 and DETR, and transformers' pipelines for any other model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.special import logit

from vqa.encoders.device import choose_device
from vqa.encoders.loading import load_pretrained, load_tokenizer, model_config
from vqa.encoders.runtime import runner
from vqa.encoders.vectors import PhraseCache, Vectors, unit
from vqa.errors import ModelError
from vqa.language.lexicon import NOUNS, kinds, noun, with_article
from vqa.settings import Settings

# Chosen on the Charades videos.
_PIXELS = 300 * 32 * 32  # what OWL-ViT B/32 is given of a frame; its native 768 x 768 costs twice as much
_DETR_PIXELS = 160 * 32 * 32  # its native 800 x 1333 costs six times as much
_FAINTEST = 0.05
_FAINTEST_IN_PIPELINE = 0.1
_FIXED_CLASS_SCALE = 0.65
_EVEN = 0.25
_DETR_EVEN, _PER_LOG_ODDS = 1.4, 0.06  # DETR is overconfident: these put its log odds on the common scale


@dataclass(frozen=True)
class Candidates:
    boxes: Vectors  # (N, 4): x1, y1, x2, y2 in 0..1
    scores: Vectors  # (N, labels), where 0.25 is about an even chance


class Detector(Protocol):
    batch: int  # how many pictures it works best on at once

    def __call__(self, images: Sequence[Image.Image]) -> list[Candidates]: ...


def load_detector(name: str, settings: Settings, labels: Sequence[str]) -> Detector:
    device, kind = choose_device(settings.device), model_config(name).get("model_type")
    if kind in ("owlvit", "owlv2"):
        return _Owl(name, labels, device, settings.int8)
    return _Detr(name, labels, device, settings.int8) if kind == "detr" else _Pipeline(name, labels, device)


def _batches(images: Sequence[Image.Image], size: int, pixels: int, step: int) -> Iterator[NDArray[np.uint8]]:
    """(B, H, W, 3) with about so many pixels. The pictures are of one video, and all take the first one's shape."""
    for first in range(0, len(images), size):
        scale = (pixels / (images[0].width * images[0].height)) ** 0.5 / step
        width, height = (max(1, round(side * scale)) * step for side in images[0].size)
        yield np.array([image.resize((width, height), Image.Resampling.BICUBIC) for image in images[first:][:size]])


def _visible(boxes: Vectors, scores: Vectors) -> Candidates:
    kept = scores.max(axis=1) >= _FAINTEST
    return Candidates(boxes[kept], scores[kept])


def _column(name: str, labels: Sequence[str]) -> int | None:
    """Where a fixed class belongs in the vocabulary: a "dining table" is a table, but a "hot dog" is food."""
    columns = {noun(label): column for column, label in enumerate(labels)}
    others = sorted(kinds(name), key=lambda kind: -len(kinds(kind))) if noun(name) in NOUNS else name.split()[-1:]
    return next((columns[noun(other)] for other in (name, *others) if noun(other) in columns), None)


class _Owl:
    """Encodes the labels once, rather than with every frame."""

    def __init__(self, name: str, labels: Sequence[str], device: str, int8: bool) -> None:
        phrases = PhraseCache(name, lambda new: unit(_query_encoder(name)(new)))
        self._queries = phrases([f"a photo of {with_article(label)}" for label in labels], lasting=True)
        _query_encoder.cache_clear()
        config = model_config(name)
        self._patch = config["vision_config"].get("patch_size", 32 if config["model_type"] == "owlvit" else 16)
        self._run = runner(name, "Boxes", device, int8=int8)
        self.batch = self._run.batch

    def __call__(self, images: Sequence[Image.Image]) -> list[Candidates]:
        batches = _batches(images, self.batch, _PIXELS, self._patch)
        return [_visible(*found) for batch in batches for found in zip(*self._run(batch, self._queries), strict=True)]


class _Detr:
    def __init__(self, name: str, labels: Sequence[str], device: str, int8: bool) -> None:
        classes = {int(number): _column(label, labels) for number, label in model_config(name)["id2label"].items()}
        self._to_labels = np.array(  # (classes, labels)
            [[classes.get(number) == column for column in range(len(labels))] for number in range(max(classes) + 1)],
            np.float32,
        )
        self._run = runner(name, "Classes", device, int8=int8)
        self.batch = self._run.batch

    def __call__(self, images: Sequence[Image.Image]) -> list[Candidates]:
        found: list[Candidates] = []
        for batch in _batches(images, self.batch, _DETR_PIXELS, 32):
            boxes, chances = self._run(batch)
            scores = (_EVEN + _PER_LOG_ODDS * (logit((chances @ self._to_labels).clip(0, 0.999)) - _DETR_EVEN)).clip(0)
            found += map(_visible, boxes, scores, strict=True)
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
        self._options: dict[str, Any] = {"threshold": _FAINTEST_IN_PIPELINE}
        self._options |= {"candidate_labels": list(labels)} if open_vocabulary else {}
        self._scale, self._labels = 1.0 if open_vocabulary else _FIXED_CLASS_SCALE, labels

    def __call__(self, images: Sequence[Image.Image]) -> list[Candidates]:
        return [self._detect(image) for image in images]

    def _detect(self, image: Image.Image) -> Candidates:
        found = self._run(image, **self._options)
        scores = np.zeros((len(found), len(self._labels)), np.float32)
        for row, item in enumerate(found):
            if (column := _column(item["label"], self._labels)) is not None:
                scores[row, column] = item["score"] * self._scale
        corners = [[item["box"][edge] for edge in ("xmin", "ymin", "xmax", "ymax")] for item in found]
        boxes = np.array(corners, np.float32).reshape(-1, 4) / np.array(image.size * 2, np.float32)
        return Candidates(boxes.clip(0, 1), scores)
