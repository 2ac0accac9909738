"""Reads videos on a Ray cluster. Workers only return graphs, so a lost worker can leave nothing half written."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from vqa.errors import InputError, UsageError, VqaError, one_line
from vqa.graph import EventGraph
from vqa.ingest.decode import VideoFile
from vqa.ingest.pipeline import Pipeline
from vqa.library.content import content_id

_RETRIES = 5  # of a video whose worker died
_CORES_PER_VIDEO = 2
_AHEAD = 1000  # videos handed to the cluster and not yet back


def read_on_cluster(
    address: str, pipeline: Pipeline, files: Mapping[str, VideoFile], stored: Callable[[str], EventGraph | None]
) -> Iterator[tuple[str, EventGraph | InputError]]:
    """Each id once, with its graph or its error, as they finish. Workers must see the files at the same paths."""
    ray = _connect(address)
    try:
        task, recipe = ray.remote(_read).options(max_retries=_RETRIES, **_needs(ray)), ray.put(pipeline.recipe())
        waiting = list(files.items())[::-1]
        running: dict[Any, str] = {}
        while waiting or running:
            while waiting and len(running) < _AHEAD:
                video_id, file = waiting.pop()
                running[task.remote(recipe, file.path.absolute(), video_id, stored(video_id))] = video_id
            [finished], _ = ray.wait(list(running))
            video_id = running.pop(finished)
            try:
                result = ray.get(finished)
            except ray.exceptions.RayError as cause:
                result = InputError(
                    f"{files[video_id].path}: the cluster couldn't read it ({one_line(getattr(cause, 'cause', cause))})"
                )
            if isinstance(result, VqaError) and not isinstance(result, InputError):
                raise result
            yield video_id, result
    finally:
        ray.shutdown()


def _connect(address: str) -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":  # Ray would start a head of its own, which asks cloud metadata addresses who hosts it
        raise UsageError("start Ray first, as docs/ingest.md says, and give --ray auto")
    try:
        import ray
    except ImportError as cause:
        raise UsageError("--ray needs Ray; install vqa with its `ray` extra") from cause
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as cause:
        raise VqaError(f"can't reach Ray at {address}: {one_line(cause)}") from cause
    return ray


def _needs(ray: Any) -> dict[str, int]:
    """A GPU each where the cluster has any, and else a share of cores that some node can give."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if any(node.get("GPU") for node in nodes):
        return {"num_gpus": 1}
    return {"num_cpus": max(1, min(_CORES_PER_VIDEO, int(max(node.get("CPU", 0) for node in nodes))))}


_pipeline = lru_cache(maxsize=1)(Pipeline)  # a worker keeps its models from one video to the next


def _read(recipe: Any, path: Path, video_id: str, stored: EventGraph | None) -> EventGraph | VqaError:
    try:
        if content_id(path) != video_id:
            raise InputError(f"{path}: a worker sees another file at this path")
        return _pipeline(*recipe).read(VideoFile(path), lambda _: None, stored)
    except VqaError as error:
        return error
