"""Opening a LadybugDB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ladybug

_BUFFER_BYTES = 2**30 + 2**29


@contextmanager
def connect(file: Path, *, write: bool) -> Iterator[Any]:
    # With compression on, LadybugDB 0.22 now and then reads a stored DOUBLE back as 0.
    options = {"compression": False, "buffer_pool_size": _BUFFER_BYTES, "max_db_size": _largest_size(file, write=write)}
    with ladybug.Database(file, read_only=not write, **options) as database, ladybug.Connection(database) as link:
        yield link


def reserved_bytes(file: Path) -> int:
    """The address space that a reader takes."""
    return _BUFFER_BYTES + _largest_size(file, write=False)


def _largest_size(file: Path, *, write: bool) -> int:
    """The most that the file may grow to is reserved as address space, so it is kept in proportion."""
    size = file.stat().st_size if file.exists() else 0
    return 1 << (2 * size + (2**32 if write else 2**24)).bit_length()
