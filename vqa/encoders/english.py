"""spaCy's English pipeline. It isn't on PyPI, so it comes from conda-forge on first use."""

import asyncio
import importlib.util
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from vqa.encoders.cache import cached, lists_contents
from vqa.errors import ModelError, one_line
from vqa.settings import cache_folder

_NAME = "en_core_web_sm"
_VERSION = "3.8.0"


@cache
def english() -> Any:
    """An installed copy wins."""
    import spacy

    load = partial(spacy.load, exclude=["ner", "senter", "lemmatizer"])
    if importlib.util.find_spec(_NAME):
        return load(_NAME)
    if not lists_contents(folder := english_folder()):
        with suppress(Exception):  # an earlier release fetched it, and this machine may be offline by now
            return load(folder)
    return load(cached(folder, _fetch))


def english_is_here() -> bool:
    return bool(importlib.util.find_spec(_NAME)) or english_folder().exists()


def english_folder() -> Path:
    return cache_folder() / f"{_NAME}-{_VERSION}"


def _fetch(folder: Path) -> None:
    # A thread of its own, because the caller may already be inside an event loop.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(asyncio.run, _download(Path(scratch))).result()
        except Exception as cause:  # rattler's errors share no base class
            hint = f"or install it with `python -m spacy download {_NAME}`"
            raise ModelError(f"can't download {_NAME} ({one_line(cause)}); retry, {hint}") from cause
        for part in Path(scratch, "package", "site-packages", _NAME, english_folder().name).iterdir():
            part.move_into(folder)


async def _download(scratch: Path) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    spec = f"spacy-model-{_NAME}=={_VERSION}"
    found = await rattler.Gateway(scratch / "index").query(["conda-forge"], ["noarch"], [spec], recursive=False)
    package = found[0][0]
    await download_and_extract(rattler.Client(), package.url, scratch / "package", package.sha256)
