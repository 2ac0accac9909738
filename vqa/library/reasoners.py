"""Which reasoner a caller wants."""

from dataclasses import dataclass
from pathlib import Path

from vqa.errors import UsageError

MODELS = ("auto", "program", "hstt", "ghr")


@dataclass(frozen=True)
class Reasoner:
    """A `checkpoint` replaces the shipped one, and with "auto" it answers every question."""

    model: str = "auto"
    checkpoint: str | Path | None = None
    gnn: str = "torch"

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise UsageError(f"the model must be one of {', '.join(MODELS)}, not {self.model!r}")
        if self.gnn not in ("torch", "dgl"):
            raise UsageError(f"--gnn must be torch or dgl, not {self.gnn!r}")
        if self.checkpoint and self.model == "program":
            raise UsageError("the program has no checkpoint; leave out --model or --checkpoint")
        if self.gnn == "dgl" and self.model != "ghr" and not (self.checkpoint and self.model == "auto"):
            raise UsageError("--gnn dgl goes with --model ghr")

    @property
    def is_neural(self) -> bool:
        return self.model in ("hstt", "ghr") or bool(self.checkpoint)
