"""spaCy's English pipeline. It isn't on PyPI, so it comes from conda-forge on first use."""

import asyncio
import importlib.util
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from vqa.errors import ModelError, one_line
from vqa.settings import cache_folder

_NAME = "en_core_web_sm"
_VERSION = "3.8.0"


@cache
def english() -> Any:
    """An installed copy wins."""
    import spacy

    return spacy.load(_NAME if importlib.util.find_spec(_NAME) else _fetched(), exclude=["ner", "senter", "lemmatizer"])


def english_is_here() -> bool:
    return bool(importlib.util.find_spec(_NAME)) or english_folder().exists()


def english_folder() -> Path:
    return cache_folder() / f"{_NAME}-{_VERSION}"


def _fetched() -> Path:
    folder = english_folder()
    with FileLock(cache_folder() / f"{_NAME}.lock"):
        if not folder.exists():
            # A thread of its own, because the caller may already be inside an event loop.
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, ThreadPoolExecutor(1) as thread:
                try:
                    thread.submit(asyncio.run, _download(Path(scratch))).result()
                except Exception as cause:  # rattler's errors share no base class
                    hint = f"or install it with `python -m spacy download {_NAME}`"
                    raise ModelError(f"can't download {_NAME} ({one_line(cause)}); retry, {hint}") from cause
                Path(scratch, "package", "site-packages", _NAME, folder.name).rename(folder)
    return folder


async def _download(scratch: Path) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    spec = f"spacy-model-{_NAME}=={_VERSION}"
    found = await rattler.Gateway(scratch / "index").query(["conda-forge"], ["noarch"], [spec], recursive=False)
    package = found[0][0]
    await download_and_extract(rattler.Client(), package.url, scratch / "package", package.sha256)
