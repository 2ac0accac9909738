"""The one training loop: AdamW with warm-up and linear decay, resumable, on one device or under torchrun."""

import hashlib
import io
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import torch
from torch import Tensor, distributed, nn

from vqa.encoders.device import choose_device
from vqa.encoders.weights import save_weights, write_model_file
from vqa.errors import ModelError, UsageError

_WARM_UP = 0.1  # of the steps
_SAVE_EVERY = 30.0  # seconds


class Recipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    steps: Annotated[int, msgspec.Meta(ge=1)]
    batch: Annotated[int, msgspec.Meta(ge=2)] = 32  # for each process
    learning_rate: Annotated[float, msgspec.Meta(gt=0)] = 2e-3
    weight_decay: Annotated[float, msgspec.Meta(ge=0)] = 0.01
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] = 0


@dataclass(frozen=True)
class Worker:
    device: str
    rank: int = 0
    count: int = 1


@contextmanager
def worker(device: str) -> Iterator[Worker]:
    """This process's part in the run. torchrun says what it is through the environment."""
    device = choose_device(device)
    if "LOCAL_RANK" not in os.environ:
        yield Worker(device)
        return
    if device.startswith("cuda"):
        device = choose_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.startswith("cuda") else "gloo")
    try:
        yield Worker(device, distributed.get_rank(), distributed.get_world_size())
        distributed.barrier()  # so that no rank leaves while another still talks to it
    finally:
        distributed.destroy_process_group()


def fit(
    model: nn.Module,
    loss_at: Callable[[nn.Module, int], Tensor],
    recipe: Recipe,
    me: Worker,
    out: Path,
    data: object,
    progress: Callable[[str, float, float], None],
) -> None:
    """`loss_at(model, step)` is that step's loss. The weights go to `out`.

    A run with the same settings and `data` goes on from where the last was killed. Each step seeds itself, so it
    ends with the weights of a run that wasn't.
    """
    state_file = out.with_name(f"{out.name}.resume")
    identity = hashlib.sha256(msgspec.json.encode([model.config, recipe, me.count, data])).hexdigest()
    groups = [
        {
            "params": [p for p in model.parameters() if (p.ndim > 1) == decays],
            "weight_decay": recipe.weight_decay * decays,
        }
        for decays in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    on_gpu = me.device.startswith("cuda")
    half = torch.bfloat16 if on_gpu and torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    scaler = torch.amp.GradScaler(enabled=on_gpu and half == torch.float16)
    parts = {"model": model, "optimiser": optimiser, "scaler": scaler}
    first = _resume(state_file, identity, parts)
    together = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True) if me.count > 1 else model
    model.train()
    saved = time.monotonic()
    for step in range(first, recipe.steps):
        torch.manual_seed((recipe.seed * recipe.steps + step) * me.count + me.rank)
        share = (step + 0.5) / recipe.steps
        for group in optimiser.param_groups:
            group["lr"] = recipe.learning_rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        with torch.autocast("cuda", half, enabled=on_gpu):
            loss = loss_at(together, step)
        if not loss.isfinite():
            raise ModelError(f"training diverged at step {step}; lower it with --set learning_rate=VALUE")
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=me.device != "mps")
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        if me.rank == 0:
            if time.monotonic() - saved > _SAVE_EVERY or step == first:
                state = {name: part.state_dict() for name, part in parts.items()}
                torch.save(state | {"identity": identity, "steps": step + 1}, buffer := io.BytesIO())
                write_model_file(state_file, buffer.getvalue())
                saved = time.monotonic()
            progress("training", step + 1, recipe.steps)
    model.eval()
    if me.rank == 0:
        save_weights(model, out, recipe)
        state_file.unlink(missing_ok=True)


def _resume(state_file: Path, identity: str, parts: dict[str, Any]) -> int:
    """The number of steps already taken."""
    if not state_file.exists():
        return 0
    try:
        state = torch.load(state_file, map_location="cpu", weights_only=True)
    except Exception as cause:  # unpickling raises many unrelated types
        raise ModelError(f"{state_file} is damaged; delete it to start again") from cause
    if state["identity"] != identity:
        raise UsageError(
            f"{state_file} holds an unfinished run with other settings or data; delete it, or change --out"
        )
    for name, part in parts.items():
        part.load_state_dict(state[name])
    return int(state["steps"])
