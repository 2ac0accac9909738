"""Which models to use and how densely to sample: defaults, then settings.toml, then the environment."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs

from vqa.errors import UsageError
from vqa.files import read_text


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each model is a Hugging Face name or a folder."""

    encoder: str = "google/siglip2-base-patch16-224"
    detector: str = "google/owlvit-base-patch32"
    quick_detector: str = "facebook/detr-resnet-50"  # for people and common things
    text_encoder: str = "Xenova/all-MiniLM-L6-v2"
    vlm: str = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"  # or "none"
    vlm_url: str | None = None  # an OpenAI-compatible server that runs `vlm`
    speech: str = "openai/whisper-base"  # or "none"
    screen_text: bool = True
    reader: str = "deepset/roberta-base-squad2"  # finds an answer in what is said or written
    sample_interval: Annotated[float, msgspec.Meta(ge=0.04, le=600)] = 1.0  # seconds between scenes
    detect_every: Annotated[int, msgspec.Meta(ge=1, le=30)] = 2  # scenes between detector runs
    device: Annotated[str, msgspec.Meta(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    int8: bool = True  # on a CPU; else full precision, at under half the speed
    vocabulary: str | None = None  # a file, or "none" to make the library forget its own
    relations: str | None = None  # checkpoints from `vqa train relations` and `vqa train proposals`
    proposals: str | None = None


def load_settings(library: Path, **chosen: object) -> Settings:
    """`chosen` values that aren't None win over VQA_* variables, which win over the file."""
    file = library / "settings.toml"
    try:
        values = tomllib.loads(read_text(file)) if file.exists() else {}
        for name in ("vocabulary", "relations", "proposals"):
            if isinstance(values.get(name), str) and values[name] != "none":
                values[name] = str(library / values[name])
        for name in Settings.__struct_fields__:
            if value := os.environ.get(f"VQA_{name.upper()}"):
                values[name] = value
        for name, choice in chosen.items():
            if choice is not None:
                values[name] = str(choice.absolute()) if isinstance(choice, Path) else choice
                values[name] = "none" if choice == Path("none") else values[name]
        return msgspec.convert(values, Settings, strict=False)
    except tomllib.TOMLDecodeError as cause:
        raise UsageError(f"{file}: {cause}") from cause
    except msgspec.ValidationError as cause:
        raise UsageError(f"bad setting: {cause}") from cause


def default_library() -> Path:
    return Path(os.environ.get("VQA_LIBRARY") or platformdirs.user_data_dir("vqa", appauthor=False))


def cache_folder() -> Path:
    """Holds what can be fetched or computed again: the English model and phrase embeddings."""
    folder = Path(os.environ.get("VQA_CACHE") or platformdirs.user_cache_dir("vqa", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
