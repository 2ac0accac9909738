"""Finding a model on disk or on the hub, and choosing its device."""

from collections.abc import Callable
from typing import Any, TypeVar

from vqa.errors import ModelError, UsageError, one_line

T = TypeVar("T")


def local_first(name: str, load: Callable[..., T]) -> T:
    """Call `load(name, local_files_only=...)`, so that a model already on disk costs no request."""
    try:
        return load(name, local_files_only=True)
    except Exception:
        try:
            return load(name, local_files_only=False)
        except Exception as cause:  # the hub client and transformers raise many unrelated types
            raise ModelError(f"can't load the model {name!r}: {one_line(cause)}") from cause


def load_pretrained(name: str, loader: Any) -> Any:
    """A transformers model, processor or configuration, by its Auto class."""
    import transformers

    transformers.logging.disable_progress_bar()
    return local_first(name, loader.from_pretrained)


def choose_device(wanted: str) -> str:
    """ "auto" picks CUDA, then MPS, then the CPU."""
    import torch

    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return next(device for device, there in available.items() if there)
    kind, _, index = wanted.partition(":")
    if not available[kind] or (index and int(index) >= torch.cuda.device_count()):
        raise UsageError(f"the device {wanted!r} isn't available here; use --device auto")
    return wanted
