"""What the data set readers share: safe pickles, frame rates, and reports of bad rows."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from vqa.errors import InputError, one_line
from vqa.files import open_bytes, read_text

_ALLOWED_IN_PICKLES = {
    *(("builtins", name) for name in ("set", "frozenset", "list", "dict", "tuple", "bytes", "complex")),
    *(("numpy._core.multiarray", name) for name in ("_reconstruct", "scalar")),
    ("numpy._core.numeric", "_frombuffer"),
    ("numpy", "ndarray"),
    ("numpy", "dtype"),
    ("_codecs", "encode"),  # how protocol 2 spells bytes
}


@dataclass
class ImportReport:
    imported: int = 0
    errors: list[str] = field(default_factory=list)  # rows and files that were left out
    notes: list[str] = field(default_factory=list)  # flaws that the official files are known to have

    @contextmanager
    def row(self, place: str) -> Iterator[None]:
        """Record a malformed row under its place in the file, and go on."""
        try:
            yield
        except KeyError as cause:
            self.errors.append(f"{place}: {cause} is missing or unknown")
        except (InputError, ValueError, TypeError, IndexError, AttributeError, ZeroDivisionError) as cause:
            self.errors.append(f"{place}: {one_line(cause)}")


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core", "numpy._core").replace("__builtin__", "builtins")
        if (module, name) not in _ALLOWED_IN_PICKLES:
            raise pickle.UnpicklingError(f"it refers to {module}.{name}, and only plain data is allowed")
        return super().find_class(module, name)


def read_pickle(path: Path) -> dict[Any, Any]:
    """A pickled dictionary of builtins and NumPy arrays. Anything that could run code is refused."""
    with open_bytes(path) as file:
        try:
            data = _DataOnly(file).load()
        except Exception as cause:  # a damaged pickle can raise nearly anything
            raise InputError(f"{path}: can't be read as a pickle: {one_line(cause)}") from cause
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected a pickled dictionary")
    return data


def read_json[T](path: Path, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(read_text(path), type=shape)
    except (msgspec.DecodeError, RecursionError) as cause:
        raise InputError(f"{path}: {cause}") from cause


def read_frame_rates(path: Path) -> dict[str, float]:
    """A JSON object from video id to frames per second."""
    rates = read_json(path, dict[str, Annotated[float, msgspec.Meta(gt=0)]])
    return {name.removesuffix(".mp4"): rate for name, rate in rates.items()}


def frame_time(frame: str, video: str, rates: dict[str, float]) -> float:
    if video not in rates:
        raise InputError(f"the --fps file has no frame rate for {video}")
    return round(int(frame) / rates[video], 3)


def beside(folder: Path, name: str) -> Path | None:
    """The file of that name in `folder`, plain or gzipped."""
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.exists()), None)
