"""Checks a GPU's results against the CPU's, and times both. It exits with 1 when they disagree.

python -m benchmarks.gpu [--device cuda] [--random]      --random needs no download
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.random_models import random_models
from vqa.encoders import towers
from vqa.encoders.device import choose_device
from vqa.reasoning.neural import checkpoint
from vqa.settings import Settings
from vqa.training import corpus, loop, presets, trainer
from vqa.training.lessons import Lessons

_LEAST_LIKENESS = 0.99


def timed(call: Callable[..., Any], *inputs: Any) -> tuple[Any, float]:
    call(*inputs)
    began = time.perf_counter()
    return call(*inputs), time.perf_counter() - began


def agree(name: str, on_cpu: Any, on_device: Any) -> bool:
    likeness = np.corrcoef(np.ravel(on_cpu), np.ravel(on_device))[0, 1]
    print(f"{name}: correlation with the CPU {likeness:.5f}")
    return bool(likeness >= _LEAST_LIKENESS)


def check_tower(tower: Any, device: str, shape: tuple[int, int], *extra: Any) -> bool:
    on_cpu, on_device = towers.OnDevice(deepcopy(tower), "cpu"), towers.OnDevice(tower, device)
    pictures = np.random.default_rng(0).integers(0, 255, (on_device.batch, *shape, 3), np.uint8)
    (expected, slow), (found, quick) = timed(on_cpu, pictures[:2], *extra), timed(on_device, pictures, *extra)
    print(f"{type(tower).__name__}: {slow / 2:.4f} s a picture, and {quick / len(pictures):.4f} s on {device}")
    return min(agree("  its output", one, other[:2]) for one, other in zip(expected, found, strict=True))


def check_reasoner(name: str, device: str, changes: dict[str, Any], scratch: Path) -> bool:
    """Trains briefly on the device, and answers with the result on both."""
    data = corpus.simulated(640, 0, lambda *_: None)
    config, recipe = presets.plan(name, "small", changes | {"steps": 30})
    for where in ("cpu", device):
        began = time.perf_counter()
        trainer.train(data, config, recipe, scratch / name, loop.Worker(where), lambda *_: None)
        print(f"{name}: {recipe.steps} steps in {time.perf_counter() - began:.1f} s on {where}")
    scores = []
    for where in ("cpu", device):
        model = checkpoint.load(scratch / name, where)
        batch = [prepared for prepared, _ in Lessons(model, data.graphs, data.training).at(range(32))]
        found, seconds = timed(lambda model=model, batch=batch: model(batch).float().softmax(dim=1).cpu())
        print(f"{name}: {len(batch)} answers in {seconds * 1e3:.0f} ms on {where}")
        scores.append(found)
    return agree(f"  {name}", *scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--random", action="store_true", help="randomly initialised models of the real sizes")
    arguments = parser.parse_args()
    device, settings, changes = choose_device(arguments.device), Settings(), {}
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.random:
            settings, changes = random_models(Path(scratch))
        queries = torch.nn.functional.normalize(torch.randn(100, 512)).numpy()
        results = [
            check_tower(towers.Pictures(settings.encoder), device, (224, 224)),
            check_tower(towers.Boxes(settings.detector), device, (416, 736), queries),
            check_tower(towers.Classes(settings.quick_detector), device, (320, 512)),
            *(check_reasoner(name, device, changes, Path(scratch)) for name in ("hstt", "ghr")),
        ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
