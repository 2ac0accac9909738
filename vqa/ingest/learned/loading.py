"""Loads an extractor for ingest."""

from pathlib import Path
from typing import Any

from vqa.encoders.weights import load_weights, read_config
from vqa.errors import ModelError
from vqa.ingest.learned.bmn import Bmn, BmnConfig
from vqa.ingest.learned.motifs import Motifs, MotifsConfig

EXTRACTORS: dict[str, tuple[Any, Any]] = {"relations": (Motifs, MotifsConfig), "proposals": (Bmn, BmnConfig)}


def load_extractor(kind: str, path: Path, encoder: str) -> Motifs | Bmn:
    build, settings = EXTRACTORS[kind]
    config = read_config(path, settings)
    if config.visual_encoder != encoder:
        raise ModelError(f"{path} was trained on features from {config.visual_encoder}, not from {encoder}")
    model: Motifs | Bmn = load_weights(build(config), path)
    return model
