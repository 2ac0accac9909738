"""Object detectors: a quick path for OWL-ViT and OWLv2, and transformers' pipelines for any other model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
import transformers
from PIL import Image

from vqa.encoders.loading import choose_device, load_pretrained
from vqa.encoders.vectors import PhraseCache, Vectors, unit
from vqa.errors import ModelError
from vqa.vocabulary.lexicon import noun, with_article

_PIXELS = 300 * 32 * 32  # what OWL-ViT B/32 is given of a frame; its native 768 x 768 costs twice as much


@dataclass(frozen=True)
class Candidates:
    boxes: Vectors  # (N, 4): x1, y1, x2, y2 in 0..1
    scores: Vectors  # (N, labels), where 0.25 is about an even chance


class Detector(Protocol):
    def __call__(self, image: Image.Image) -> Candidates: ...


def load_detector(name: str, labels: Sequence[str], device: str) -> Detector:
    device = choose_device(device)
    config = load_pretrained(name, transformers.AutoConfig)
    if config.model_type in ("owlvit", "owlv2"):
        return _Owl(name, labels, device)
    if type(config) in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING:
        return _Pipeline(name, labels, device, open_vocabulary=True)
    if type(config) in transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING:
        return _Pipeline(name, labels, device, open_vocabulary=False)
    raise ModelError(f"{name!r} isn't an object detector")


class _Owl:
    """Encodes the labels once, rather than with every frame."""

    def __init__(self, name: str, labels: Sequence[str], device: str) -> None:
        self._model = load_pretrained(name, transformers.AutoModelForZeroShotObjectDetection).to(device).eval()
        self._processor = load_pretrained(name, transformers.AutoProcessor)
        queries = PhraseCache(name, self._encode)([f"a photo of {with_article(label)}" for label in labels])
        self._queries = torch.from_numpy(queries)[None].to(device)

    @torch.inference_mode()
    def _encode(self, phrases: list[str]) -> Vectors:
        length = self._model.config.text_config.max_position_embeddings
        tokens = self._processor.tokenizer(
            phrases, padding=True, truncation=True, max_length=length, return_tensors="pt"
        )
        towers = getattr(self._model, self._model.config.model_type)
        return unit(towers.get_text_features(**tokens.to(self._model.device)).pooler_output.float().cpu().numpy())

    @torch.inference_mode()
    def __call__(self, image: Image.Image) -> Candidates:
        patch, settings = self._model.config.vision_config.patch_size, self._processor.image_processor
        patches_per_pixel = (_PIXELS / (image.width * image.height)) ** 0.5 / patch
        width, height = (max(1, round(side * patches_per_pixel)) * patch for side in image.size)
        pixels = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC), np.float32) / 255
        pixels = (pixels - np.float32(settings.image_mean)) / np.float32(settings.image_std)
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._model.device)
        grid = self._model.image_embedder(batch, interpolate_pos_encoding=True)[0]
        features = grid.flatten(1, 2)
        scores = self._model.class_predictor(features, self._queries)[0][0].sigmoid()
        centre, size = self._model.box_predictor(features, grid, interpolate_pos_encoding=True)[0].split(2, dim=1)
        boxes = torch.cat([centre - size / 2, centre + size / 2], dim=1).clamp(0, 1)
        return Candidates(boxes.float().cpu().numpy(), scores.float().cpu().numpy())


class _Pipeline:
    """A detector with fixed classes finds those of them that are in the vocabulary."""

    def __init__(self, name: str, labels: Sequence[str], device: str, *, open_vocabulary: bool) -> None:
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
            parts["tokenizer"] = load_pretrained(name, transformers.AutoTokenizer)
        self._run = transformers.pipeline(task, device=device, **parts)
        self._options: dict[str, Any] = {"candidate_labels": list(labels), "threshold": 0.1} if open_vocabulary else {}
        self._scale = 1.0 if open_vocabulary else 0.4  # fixed-class detectors score close to 1
        self._columns = {noun(label): column for column, label in enumerate(labels)}
        self._width = len(labels)

    def __call__(self, image: Image.Image) -> Candidates:
        found = self._run(image, **self._options)
        scores = np.zeros((len(found), self._width), np.float32)
        for row, item in enumerate(found):
            names = (noun(item["label"]), noun(item["label"].split()[-1]))  # "dining table" is a table
            if known := [self._columns[name] for name in names if name in self._columns]:
                scores[row, known[0]] = item["score"] * self._scale
        corners = [[item["box"][edge] for edge in ("xmin", "ymin", "xmax", "ymax")] for item in found]
        boxes = np.array(corners, np.float32).reshape(-1, 4) / np.array(image.size * 2, np.float32)
        return Candidates(boxes.clip(0, 1), scores)
