"""A trained model as one safetensors file, with its settings in the header."""

from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
from safetensors import SafetensorError, safe_open

from vqa.errors import ModelError, one_line
from vqa.files import write_whole

FORMAT = "1"


def save_weights(model: Any, path: Path, trained_with: object = None) -> None:
    header = {"config": model.config, "trained_with": trained_with}
    metadata = {"format": FORMAT} | {key: msgspec.json.encode(value).decode() for key, value in header.items()}
    write_model_file(path, safetensors.torch.save(model.state_dict(), metadata))


def write_model_file(path: Path, data: bytes) -> None:
    try:
        write_whole(path, data)
    except OSError as cause:
        raise ModelError(f"can't write {path}: {one_line(cause)}") from cause


def read_config(path: Path, kind: Any) -> Any:
    """The settings, which must be of the type `kind`."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        if "config" not in metadata:
            raise ModelError(f"{path}: not a checkpoint from `vqa train`")
        if (version := metadata.get("format")) != FORMAT:
            raise ModelError(f"{path}: checkpoint format {version} is unknown; this vqa reads format {FORMAT}")
        return msgspec.json.decode(metadata["config"], type=kind)
    except msgspec.ValidationError as cause:
        raise ModelError(f"{path}: a checkpoint of another kind of model ({one_line(cause)})") from cause
    except (OSError, SafetensorError, msgspec.DecodeError) as cause:
        raise ModelError(f"{path}: can't be read as a checkpoint ({one_line(cause)})") from cause


def load_weights(model: Any, path: Path) -> Any:
    try:
        model.load_state_dict(safetensors.torch.load_file(path))
    except RuntimeError as cause:
        raise ModelError(f"{path}: the weights don't fit the settings stored with them") from cause
    return model.eval().requires_grad_(False)
