"""Deletes what the library and the cache hold of removed videos, beyond their graphs."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from vqa.encoders.vectors import forget_asked_phrases
from vqa.graphstore.graph_files import GraphFiles
from vqa.library.content import UPLOAD_PREFIX, UPLOADS, content_id, forget_hashes


def forget(library: Path, store_kind: str, uploads: dict[str, str]) -> None:
    """`uploads` has each video's id, with the folder of its upload or "". One that the other store needs stays."""
    for video_id, folder in uploads.items():
        scratch = library.glob(f"graphs/{store_kind}/**/.{video_id}*")
        for path in (*library.glob(f"media/*{video_id}*"), *scratch):
            _delete(path)
        if folder and not GraphFiles(library, store_kind).copy_paths(video_id):
            _delete_upload(library / UPLOADS / folder, video_id)
    damaged = library.glob("graph.damaged-*") if store_kind == "embedded" else ()
    for path in (*library.glob("eval/*.wrong.jsonl"), *damaged):  # any of these may name it or repeat its words
        _delete(path)
    _purge(search_file(library, store_kind), list(uploads))
    forget_hashes(set(uploads))
    forget_asked_phrases()


def search_file(library: Path, store_kind: str) -> Path:
    return library / f"search-{store_kind}.sqlite"


def _delete_upload(folder: Path, video_id: str) -> None:
    """Only from a folder that the server made, and only the file that still is that video."""
    if not folder.is_dir() or not (folder.name.startswith(UPLOAD_PREFIX) or folder.stat().st_mode & 0o077 == 0):
        return  # the first releases used no prefix, but made the folder private
    for path in folder.glob("[!.]*"):
        if path.is_file() and content_id(path) == video_id:
            path.unlink()
    if not any(folder.glob("[!.]*")):
        shutil.rmtree(folder)


def _purge(index: Path, ids: list[str]) -> None:
    if not index.exists():
        return
    try:
        with closing(sqlite3.connect(index, timeout=600, autocommit=True)) as entries:
            entries.executemany("DELETE FROM entries WHERE id = ?", [(key,) for key in ids])
            entries.execute("VACUUM")
    except sqlite3.Error:
        for path in index.parent.glob(f"{index.name}*"):
            _delete(path)


def _delete(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
