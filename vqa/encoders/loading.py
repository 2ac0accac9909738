"""Finding a model on disk or on the hub."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from vqa.encoders.device import cores
from vqa.errors import ModelError, one_line

# The default models' commits, so that vectors stored on different days and machines compare.
REVISIONS = {
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": "4cde9d208e19519c36917aa170fffc7e381aa0ad",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
}


def local_first[T](name: str, load: Callable[..., T]) -> T:
    """Call `load(name, local_files_only=..., revision=...)`, so that a model already on disk costs no request."""
    if is_folder_name(name) and not Path(name).is_dir():
        raise ModelError(f"can't load the model {name!r}: there is no such folder")
    load = partial(load, revision=REVISIONS.get(name))
    try:
        return load(name, local_files_only=True)
    except Exception:
        try:
            return load(name, local_files_only=False)
        except Exception as cause:  # the hub client and transformers raise many unrelated types
            raise ModelError(f"can't load the model {name!r}: {one_line(cause)}") from cause


def model_file(name: str, file: str) -> str:
    """The path of one file of a model, which is a hub name or a folder."""
    if not Path(name).is_dir():
        from huggingface_hub import hf_hub_download

        return str(local_first(name, partial(hf_hub_download, filename=file)))
    if not Path(name, file).exists():
        raise ModelError(f"can't load the model {name!r}: the folder has no {file}")
    return str(Path(name, file))


def load_pretrained(name: str, loader: Any, **options: Any) -> Any:
    """A transformers model, processor or configuration, by its Auto class."""
    import torch
    import transformers

    torch.set_num_threads(min(torch.get_num_threads(), cores()))
    transformers.logging.disable_progress_bar()
    return local_first(name, partial(loader.from_pretrained, **options))


def load_tokenizer(name: str) -> Any:
    """Where only a model's other files are on disk, transformers makes a tokenizer that knows no words."""
    import transformers

    def load(name: str, **where: Any) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
        if len(pieces := tokenizer.tokenize("the")) != 1 or pieces == [tokenizer.unk_token]:
            raise ValueError("its tokenizer files are missing")
        return tokenizer

    return local_first(name, load)


def is_here(name: str) -> bool:
    """Whether a model's weights are on this machine."""
    from huggingface_hub import try_to_load_from_cache

    files = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "onnx/model.onnx")
    if is_folder_name(name):
        return any(Path(name, file).exists() for file in files)
    return any(isinstance(try_to_load_from_cache(name, file, revision=REVISIONS.get(name)), str) for file in files)


def is_folder_name(name: str) -> bool:
    """Whether it can only mean a folder, which may be missing."""
    from huggingface_hub.utils import HFValidationError, validate_repo_id

    try:
        validate_repo_id(name)
    except HFValidationError:
        return True
    return Path(name).is_dir()


def model_config(name: str) -> dict[str, Any]:
    """A transformers model's config.json, read without importing transformers."""
    return dict(json.loads(Path(model_file(name, "config.json")).read_bytes()))


def identity(name: str) -> str:
    """A key for what is cached about a model. A folder's weights can change under the same name."""
    if not (folder := Path(name)).is_dir():
        return name
    return f"{folder.resolve()}@{max(file.stat().st_mtime_ns for file in (folder, *folder.iterdir()))}"


def absolute(name: str) -> str:
    """A model's name as it is recorded: a folder must still be found from elsewhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name
