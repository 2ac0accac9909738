"""Folders of the cache, which are whole or are made again."""

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from vqa.errors import ModelError, one_line

_CONTENTS = "contents.json"  # each file's size


def cached(folder: Path, write: Callable[[Path], None]) -> Path:
    """`write` fills an empty folder, where this one is missing or lacks a file."""
    if not is_whole(folder):
        try:
            with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                if not is_whole(folder):
                    (draft := Path(scratch, "draft")).mkdir()
                    write(draft)
                    sizes = {str(f.relative_to(draft)): f.stat().st_size for f in draft.rglob("*") if f.is_file()}
                    (draft / _CONTENTS).write_text(json.dumps(sizes))
                    shutil.rmtree(folder, ignore_errors=True)
                    draft.rename(folder)
        except OSError as cause:
            raise ModelError(f"can't write to the cache {folder.parent}: {one_line(cause)}") from cause
    return folder


def is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _CONTENTS).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except OSError, ValueError:
        return False


def lists_contents(folder: Path) -> bool:
    return (folder / _CONTENTS).exists()
