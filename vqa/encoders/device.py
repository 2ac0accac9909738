"""Which device runs the models."""

import os
import platform
import re
import shutil
from functools import cache
from pathlib import Path

from vqa.errors import UsageError


def choose_device(wanted: str) -> str:
    """ "auto" picks CUDA, then MPS, then the CPU. Where there can be no GPU, torch isn't imported to ask."""
    if wanted == "cpu" or (wanted == "auto" and not _may_have_gpu()):
        return "cpu"
    import torch

    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return next(device for device, there in available.items() if there)
    kind, _, index = wanted.partition(":")
    if not available[kind] or (index and int(index) >= torch.cuda.device_count()):
        raise UsageError(f"the device {wanted!r} isn't available here; use --device auto")
    return wanted


@cache
def cores() -> int:
    """Left to themselves, the runtimes count the host's cores rather than those that this process may use."""
    if asked := re.match(r"\s*([1-9]\d*)", os.environ.get("OMP_NUM_THREADS", "")):  # a list is for nested levels
        return int(asked[1])
    from loky import cpu_count  # knows a container's quota

    return min(int(cpu_count()), 8)


def _may_have_gpu() -> bool:
    drivers = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/nvmap")  # NVIDIA, AMD, WSL, Jetson
    return platform.system() == "Darwin" or bool(shutil.which("nvidia-smi")) or any(Path(d).exists() for d in drivers)
