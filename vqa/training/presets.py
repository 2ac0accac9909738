"""Named sizes of the two models, and changes to them from the command line."""

from collections.abc import Mapping
from typing import Any

import msgspec

from vqa.errors import UsageError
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
}


def plan(model: str, preset: str = "small", changes: Mapping[str, Any] | None = None) -> tuple[Config, Recipe]:
    if (model, preset) not in PRESETS:
        raise UsageError("train hstt or ghr, with the preset small or paper")
    values = PRESETS[model, preset] | dict(changes or {})
    if isinstance(values.get("without"), str):
        values["without"] = values["without"].split(",")
    recipe = {name: values.pop(name) for name in Recipe.__struct_fields__ if name in values}
    try:
        config: Config = msgspec.convert(values | {"model": model}, Config, strict=False)
        return config, msgspec.convert(recipe, Recipe, strict=False)
    except msgspec.ValidationError as cause:
        raise UsageError(f"bad setting for {model}: {cause}") from cause
