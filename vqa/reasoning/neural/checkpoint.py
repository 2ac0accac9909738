"""A trained model as one safetensors file, with its settings in the header."""

from pathlib import Path

import msgspec
import safetensors.torch
from safetensors import SafetensorError, safe_open

from vqa.errors import ModelError, one_line
from vqa.files import write_whole
from vqa.reasoning.ghr.model import Ghr
from vqa.reasoning.hstt.model import Hstt
from vqa.reasoning.neural.config import Config, HsttConfig
from vqa.reasoning.neural.model import Model

FORMAT = "1"


def shipped(name: str) -> Path:
    return Path(__file__).parent / "weights" / f"{name}.safetensors"


def build(config: Config, device: str, gnn: str = "torch") -> Model:
    if isinstance(config, HsttConfig):
        return Hstt(config, device).to(device)
    model = Ghr(config, device).to(device)
    if gnn == "dgl":
        model.use_dgl()
    return model


def save(model: Model, path: Path, trained_with: object = None) -> None:
    header = {"config": model.config, "trained_with": trained_with}
    metadata = {"format": FORMAT} | {key: msgspec.json.encode(value).decode() for key, value in header.items()}
    write_whole(path, safetensors.torch.save(model.state_dict(), metadata))


def read_config(path: Path) -> Config:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        if "config" not in metadata:
            raise ModelError(f"{path}: not a checkpoint from `vqa train`")
        if (version := metadata.get("format")) != FORMAT:
            raise ModelError(f"{path}: checkpoint format {version} is unknown; this vqa reads format {FORMAT}")
        config: Config = msgspec.json.decode(metadata["config"], type=Config)
    except (OSError, SafetensorError, msgspec.DecodeError) as cause:
        raise ModelError(f"{path}: can't be read as a checkpoint ({one_line(cause)})") from cause
    return config


def load(path: Path, device: str, gnn: str = "torch") -> Model:
    model = build(read_config(path), device, gnn)
    try:
        model.load_state_dict(safetensors.torch.load_file(path))
    except RuntimeError as cause:
        raise ModelError(f"{path}: the weights don't fit the settings stored with them") from cause
    return model.eval().requires_grad_(False)
