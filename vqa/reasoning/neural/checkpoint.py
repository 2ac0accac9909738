"""Builds HSTT or GHR-VQA from its settings, or loads one that was trained."""

from pathlib import Path

from vqa.encoders.weights import load_weights, read_config
from vqa.reasoning.neural.config import Config, HsttConfig
from vqa.reasoning.neural.ghr.model import Ghr
from vqa.reasoning.neural.hstt.model import Hstt
from vqa.reasoning.neural.model import Model


def shipped(name: str) -> Path:
    return Path(__file__).parent / "weights" / f"{name}.safetensors"


def build(config: Config, device: str, gnn: str = "torch") -> Model:
    if isinstance(config, HsttConfig):
        return Hstt(config, device).to(device)
    model = Ghr(config, device).to(device)
    if gnn == "dgl":
        model.use_dgl()
    return model


def load(path: Path, device: str, gnn: str = "torch") -> Model:
    model: Model = load_weights(build(read_config(path, Config), device, gnn), path)
    return model
