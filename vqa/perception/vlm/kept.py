"""Pictures as a model encoded them, kept in the library so that the next process needn't encode them again."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress

from PIL import Image

from vqa.encoders.vectors import Vectors, pack, unpack
from vqa.perception.vlm.base import Pictures

_MOST_PER_VIDEO = 64  # of the latest, at about 0.12 MB each


def kept_encodings(pictures: Pictures, model: str, encode: Callable[[Image.Image], Vectors]) -> list[Vectors]:
    """One flat vector for each view. A library that can't be written to only loses the saving."""
    keys = {view: f"{model} {view.t} {view.box} {view.hidden}" for view in pictures.views}
    file = pictures.folder / f"{pictures.video}.looks.sqlite" if pictures.folder else None
    known: dict[str, bytes] = {}
    if file and file.exists():
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as kept:
            for key in keys.values():
                known.update(kept.execute("SELECT view, tokens FROM looks WHERE view = ?", (key,)))
    if missing := [view for view, key in keys.items() if key not in known]:
        new = {keys[view]: pack(encode(image)) for view, image in zip(missing, pictures.load(missing), strict=True)}
        known |= new
        if file:
            with suppress(OSError, sqlite3.Error):
                file.parent.mkdir(exist_ok=True)
                with closing(sqlite3.connect(file)) as kept, kept:
                    kept.execute("CREATE TABLE IF NOT EXISTS looks (view PRIMARY KEY, tokens)")
                    kept.executemany("INSERT OR REPLACE INTO looks VALUES (?, ?)", new.items())
                    kept.execute(
                        "DELETE FROM looks WHERE rowid <= (SELECT max(rowid) FROM looks) - ?", (_MOST_PER_VIDEO,)
                    )
    return [unpack([known[keys[view]]])[0] for view in pictures.views]
