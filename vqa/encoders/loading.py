"""Finding a model on disk or on the hub."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from vqa.errors import ModelError, one_line


def local_first[T](name: str, load: Callable[..., T]) -> T:
    """Call `load(name, local_files_only=...)`, so that a model already on disk costs no request."""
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
    import transformers

    transformers.logging.disable_progress_bar()
    return local_first(name, partial(loader.from_pretrained, **options))


def load_tokenizer(name: str) -> Any:
    """Where only a model's other files are on disk, transformers makes a tokenizer that knows no words."""
    import transformers

    def load(name: str, **where: bool) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
        if len(pieces := tokenizer.tokenize("the")) != 1 or pieces == [tokenizer.unk_token]:
            raise ValueError("its tokenizer files are missing")
        return tokenizer

    return local_first(name, load)


def is_here(name: str) -> bool:
    """Whether a model's weights are on this machine."""
    from huggingface_hub import try_to_load_from_cache

    files = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "onnx/model.onnx")
    if Path(name).is_dir() or Path(name).is_absolute():
        return any(Path(name, file).exists() for file in files)
    return any(isinstance(try_to_load_from_cache(name, file), str) for file in files)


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
