"""Looks over the device, the models and the store, and says what to do about each problem. Downloads nothing."""

import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from vqa.encoders.device import choose_device
from vqa.encoders.english import english_is_here
from vqa.encoders.loading import is_folder_name, is_here
from vqa.errors import VqaError
from vqa.graphstore import open_store
from vqa.graphstore.graph_files import GraphFiles
from vqa.library import Library
from vqa.reasoning.neural.config import HsttConfig
from vqa.settings import Settings, cache_folder, default_library, load_settings

_LITTLE_ROOM = 2**30
# In a process of its own, because a damaged database can crash the one that reads it.
_READ_STORE = """
import sys, vqa
try:
    with vqa.Library(sys.argv[1]) as library:
        ids = [video.id for video in library.videos()]
        print(*ids)
        list(library.graphs(ids[:: 1 + len(ids) // 200], vectors=True))
except vqa.VqaError as error:
    sys.exit(str(error))
"""


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "note", "problem"]
    text: str


def check_up(folder: Path | None, neo4j: str | None, **chosen: Any) -> Iterator[Finding]:
    folder = Path(folder or default_library()).expanduser().absolute()
    try:
        settings = load_settings(folder, **chosen)
    except VqaError as error:
        yield Finding("settings", "problem", f"{error}; correct it in settings.toml or the VQA_ variable")
        settings = Settings()
    yield _device(settings)
    yield from _models(settings)
    for extra, source in {"dgl": "docs/models.md says how to install it", "ray": "the `ray` extra has it"}.items():
        there = importlib.util.find_spec(extra)
        yield Finding(extra, "ok" if there else "note", "installed" if there else f"optional; {source}")
    yield _store(folder, neo4j or os.environ.get("NEO4J_URI"))
    for subject, place in {"library": folder, "cache": cache_folder()}.items():
        if place.is_dir():
            free = shutil.disk_usage(place).free
            advice = "" if os.access(place, os.W_OK) else "; it is read-only, so nothing can be added"
            advice += "; free some space" * (free < _LITTLE_ROOM)
            yield Finding(
                subject,
                "problem" if free < _LITTLE_ROOM else "note" if advice else "ok",
                f"{place}, {free / 1e9:.1f} GB free{advice}",
            )


def _device(settings: Settings) -> Finding:
    try:
        device = choose_device(settings.device)
    except VqaError as error:
        return Finding("device", "problem", str(error))
    if settings.device == "auto" and device == "cpu" and shutil.which("nvidia-smi"):
        return Finding(
            "device", "note", "cpu; torch can't use the NVIDIA driver, so install a CUDA build that suits it"
        )
    return Finding("device", "ok", device)


def _models(settings: Settings) -> Iterator[Finding]:
    names = {"encoder": settings.encoder, "detector": settings.detector, "quick detector": settings.quick_detector}
    names |= {"text encoder": settings.text_encoder, "reader": settings.reader}
    names |= {"speech": settings.speech} if settings.speech != "none" else {}
    if settings.vlm_url:
        yield Finding("vlm", "note", f"{settings.vlm} on the server in vlm_url, which is sent frames and questions")
    elif settings.vlm != "none":
        names["vlm"] = settings.vlm
    for subject, name in (names | {"hstt and ghr": HsttConfig().text_encoder}).items():
        if is_here(name):
            yield Finding(subject, "ok", name)
        elif is_folder_name(name):
            yield Finding(subject, "problem", f"{name} holds no model's weights; correct the setting")
        else:
            yield Finding(subject, "note", f"{name} downloads on first use, so be online then")
    if english_is_here():
        yield Finding("English", "ok", "spaCy's model")
    else:
        yield Finding("English", "note", "spaCy's model downloads with the first question, so be online then")


def _store(folder: Path, neo4j: str | None) -> Finding:
    if neo4j:
        try:
            with Library(folder, neo4j=neo4j) as library:
                return Finding("store", "ok", f"Neo4j at {neo4j}, {len(library.videos())} videos")
        except VqaError as error:
            return Finding("store", "problem", str(error))
    if not (folder / "graphs").exists() and not (folder / "graph.ladybug").exists():
        return Finding("store", "note", f"there is no library at {folder} yet; `vqa ingest` makes it")
    with suppress(VqaError), closing(open_store(folder, None)) as store:
        if store.is_damaged():
            return Finding("store", "problem", "the embedded database is damaged; run `vqa rebuild`")
    read = subprocess.run([sys.executable, "-c", _READ_STORE, folder], capture_output=True, text=True)
    if read.returncode:
        cause = read.stderr.strip().rpartition("\n")[2] if read.returncode == 1 else ""
        return Finding("store", "problem", cause or "the embedded database is damaged; run `vqa rebuild`")
    try:
        stored, filed = set(read.stdout.split()), {graph.video.id for graph in GraphFiles(folder, "embedded").all()}
    except VqaError as error:
        return Finding("store", "problem", str(error))
    if filed - stored:
        return Finding(
            "store", "problem", f"{len(filed - stored)} graph files aren't in the database; run `vqa rebuild`"
        )
    if lost := sorted(stored - filed):
        return Finding(
            "store",
            "problem",
            f"{len(lost)} videos, such as {lost[0]}, have no graph file; run `vqa rebuild`",
        )
    return Finding("store", "ok", f"embedded, {len(stored)} videos")
