"""A video's file: its id, which comes from its content, and its path and name as the library stores them."""

import hashlib
import os
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from vqa.errors import InputError, one_line
from vqa.files import write_whole
from vqa.graph import Video
from vqa.graph.names import parts_of
from vqa.settings import cache_folder

UPLOADS, UPLOAD_PREFIX = "uploads", "upload-"  # the folder, and how those that the server makes in it begin

_LARGE = 2**25  # bytes


def is_file(video: str | Path) -> bool:
    try:
        return Path(video).is_file()
    except OSError, ValueError:  # too long to be a path
        return False


def version_of(path: Path) -> tuple[int, ...]:
    """Differs after any change to the file."""
    try:
        status = path.stat()
    except OSError as cause:
        raise InputError(f"{path}: {one_line(cause)}") from cause
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def content_id(path: Path) -> str:
    """The same for a moved file, and different for a changed one."""
    try:
        return _hashed(path.resolve(), *version_of(path))
    except OSError as cause:
        raise InputError(f"{path}: {one_line(cause)}") from cause


def holds(path: Path, video: Video) -> bool:
    with suppress(InputError):
        return is_file(path) and content_id(path) == video.id
    return False


@lru_cache(maxsize=4096)
def _hashed(path: Path, size: int, *version: int) -> str:
    """A large file's hash is kept in the cache, so that looking at a long video costs no more than at a short one."""
    kept = cache_folder() / "hashes" / hashlib.sha256(repr((path, size, version)).encode()).hexdigest()
    if size > _LARGE and kept.exists() and re.fullmatch("[0-9a-f]{16}", known := kept.read_text(errors="replace")):
        return known
    with path.open("rb") as file:
        video_id = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    if size > _LARGE:
        with suppress(OSError):
            write_whole(kept, video_id.encode())
    return video_id


def forget_hashes(ids: set[str]) -> None:
    for kept in cache_folder().glob("hashes/*"):
        with suppress(OSError):
            if kept.read_text(errors="replace") in ids:
                kept.unlink()


def stored_path(path: Path) -> str:
    r"""A byte that isn't UTF-8 is written as in "caf\xe9"."""
    return os.fsencode(path.parent.resolve() / path.name).decode(errors="backslashreplace")


def real_path(text: str) -> Path:
    if "\\x" not in text or os.name == "nt" or is_file(text):
        return Path(text)
    return Path(re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: os.fsdecode(bytes.fromhex(byte[1])), text))


def as_text(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\ud800-\udfff]", "\ufffd", name))


def name_of(path: Path) -> str:
    return as_text(path.stem).strip() or as_text(path.name)


def chosen_name(video: Video) -> str | None:
    """Its name, if that isn't just its file's."""
    return video.name if video.path and as_text(video.name) != name_of(real_path(video.path)) else None


def located(video: Video, path: Path) -> Video:
    return replace(video, name=chosen_name(video) or name_of(path), path=stored_path(path))


def upload_folder(video: Video) -> str | None:
    """The name of the folder under `uploads/`, where its path looks like an upload's."""
    parts = parts_of(video.path) if video.source == "pixels" else ()
    return (
        parts[-2]
        if parts[-3:-2] == (UPLOADS,) and re.fullmatch(f"({UPLOAD_PREFIX})?[a-z0-9_]{{8}}", parts[-2])
        else None
    )
