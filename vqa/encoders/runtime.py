"""Runs a model's tower: in int8 through ONNX Runtime on a CPU, and through torch otherwise."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

from vqa.encoders.cache import cached
from vqa.encoders.device import cores
from vqa.encoders.loading import identity
from vqa.encoders.vectors import Vectors
from vqa.errors import ModelError, one_line
from vqa.settings import cache_folder

TowerName = Literal["Pictures", "Phrases", "Boxes", "Classes", "Spans"]

_VERSION = 1  # of what `derived` folders hold


class Runner(Protocol):
    batch: int  # the most pictures or phrases that one call takes

    def __call__(self, *inputs: Any) -> Sequence[Vectors]: ...


def runner(name: str, tower: TowerName, device: str, *, int8: bool) -> Runner:
    """Once a tower has been exported, running it needs neither torch nor transformers."""

    def build() -> Any:
        from vqa.encoders import towers

        return getattr(towers, tower)(name)

    def write(folder: Path) -> None:
        from vqa.encoders.export import export

        export(build(), folder)

    if device == "cpu" and int8:
        return Onnx(derived(name, tower, write) / "model.onnx")
    from vqa.encoders.towers import OnDevice

    return OnDevice(build(), device)


def derived(name: str, part: str, write: Callable[[Path], None]) -> Path:
    """A cached folder of files that `write` makes from a model."""
    key = hashlib.sha256(f"{identity(name)} {_VERSION}".encode()).hexdigest()[:12]
    return cached(cache_folder() / f"{Path(name).name}-{key}-{part.lower()}", write)


def session(file: str | Path, threads: int | None = None, *, as_written: bool = False) -> Any:
    """`as_written` saves the time of optimising a graph that has nothing to gain from it."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    if as_written:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads or cores()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the other model needs the cores
    try:
        return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    except Exception as cause:  # its errors share no base class
        raise ModelError(f"{file} is damaged ({one_line(cause)}); delete its folder, and it is made again") from cause


class Onnx:
    batch = 1  # int8 scales are shared within a call, so a batch would let pictures affect each other

    def __init__(self, file: str | Path, threads: int | None = None, *, as_written: bool = False) -> None:
        self._session = session(file, threads, as_written=as_written)
        self.inputs = [needed.name for needed in self._session.get_inputs()]

    def __call__(self, *inputs: Any) -> Sequence[Vectors]:
        """An export drops the leading inputs that it doesn't use."""
        return list(self._session.run(None, dict(zip(self.inputs, inputs[-len(self.inputs) :], strict=True))))
