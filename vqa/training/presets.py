"""Named sizes of the models, and changes to them from the command line."""

from collections.abc import Mapping
from typing import Any

import msgspec

from vqa.errors import UsageError
from vqa.ingest.learned.bmn import BmnConfig
from vqa.ingest.learned.motifs import MotifsConfig
from vqa.reasoning.neural.config import Config
from vqa.training.loop import Recipe

_PAPER = {"text_encoder": "google-bert/bert-base-uncased", "word_links": False, "dropout": 0.1, "label_dropout": 0.0}
_PAPER |= {"objects": 10, "relations": 20, "actions": 32, "steps": 100_000}

PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    ("hstt", "small"): {"steps": 6000},
    ("ghr", "small"): {"steps": 8000},
    ("hstt", "paper"): _PAPER
    | {"width": 768, "layers": 2, "heads": 8, "expansion": 4, "frames": 10, "learning_rate": 5e-4},
    ("ghr", "paper"): _PAPER | {"width": 256, "crn_width": 512, "learning_rate": 1e-4},
    ("relations", "small"): {"steps": 400, "batch": 16, "learning_rate": 3e-3},
    ("proposals", "small"): {"steps": 150, "batch": 8},
}


def plan(model: str, preset: str = "small", changes: Mapping[str, Any] | None = None) -> tuple[Any, Recipe]:
    if (model, preset) not in PRESETS:
        raise UsageError("train hstt or ghr, with the preset small or paper; or relations or proposals")
    values = PRESETS[model, preset] | dict(changes or {})
    if isinstance(values.get("without"), str):
        values["without"] = values["without"].split(",")
    recipe = {name: values.pop(name) for name in Recipe.__struct_fields__ if name in values}
    try:
        config = msgspec.convert(values | {"model": model}, Config | MotifsConfig | BmnConfig, strict=False)
        return config, msgspec.convert(recipe, Recipe, strict=False)
    except msgspec.ValidationError as cause:
        raise UsageError(f"bad setting for {model}: {cause}") from cause
