"""The embedded store's file: locking it, opening it, and mending it after a crash or damage."""

import shutil
import sqlite3
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import ladybug
from filelock import ReadWriteLock

from vqa.cypher.from_schema import embedded_tables
from vqa.errors import StoreError, UsageError, one_line
from vqa.files import write_whole
from vqa.graph.migrations import current_format

_BUFFER_BYTES = 2**30 + 2**29
_ROOM_TO_WRITE = 2**25  # bytes; the database copes badly with a disk that fills under it
_WRITING = "writing"
FIRST_LAYOUT = "1 3e72f0ed"  # of the first release, which recorded none
_DAMAGE = (RuntimeError, UnicodeDecodeError, MemoryError)  # what LadybugDB raises on a file that it can't read


class EmbeddedFile:
    """It takes one writing process or many readers, so it is opened for each operation, under a lock.

    `loads` yields functions that between them load every graph file through a connection. `rescue` first writes
    the graph files that are missing, and says whether the database could be read.
    """

    def __init__(
        self, folder: Path, loads: Callable[[], Iterator[Callable[[Any], None]]], rescue: Callable[[], bool]
    ) -> None:
        self.path = folder / "graph.ladybug"
        # Holds "writing" during a write, and after it a new token and the file's size.
        self._note = folder / "graph.generation"
        self._layout_file = folder / "graph.layout"
        self._loads, self._rescue, self._layout = loads, rescue, layout()

    def generation(self) -> str:
        """Changes with every write."""
        try:
            return self._note.read_text(errors="replace")
        except FileNotFoundError:
            return ""

    def stored_format(self) -> int:
        return int(self._stored_layout().split()[0])

    def _stored_layout(self) -> str:
        return self._layout_file.read_text() if self._layout_file.exists() else FIRST_LAYOUT

    @contextmanager
    def reading(self) -> Iterator[Any]:
        with ExitStack() as stack:
            stack.enter_context(self._locked(write=False))
            if (connection := self._opened_if_sound(stack)) is None:
                stack.close()
                stack.enter_context(self._locked(write=True))
                self._mend()
                connection = stack.enter_context(connect(self.path, write=False))
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Any]:
        """One transaction, committed if the block ends without an error."""
        with self._locked(write=True):
            self._mend()
            self._check_room()
            self._write_note(_WRITING)
            with connect(self.path, write=True) as connection:
                connection.execute("BEGIN TRANSACTION")
                yield connection
                connection.execute("COMMIT")
                connection.execute("CHECKPOINT")  # a hard kill can leave the log unreadable
            self._sign()

    def rebuild(self) -> None:
        with self._locked(write=True):
            self._rebuild()

    def _opened_if_sound(self, stack: ExitStack) -> Any:
        if not self.path.exists() or self.generation().partition(" ")[2] != str(self.path.stat().st_size):
            return None
        if self._stored_layout() != self._layout:  # it is then made again from the graph files, which migrate
            return None
        try:
            return stack.enter_context(connect(self.path, write=False))
        except _DAMAGE:
            return None

    def _mend(self) -> None:
        """After a writer died, the database's own log says how far it got. Failing that, the graph files do."""
        with ExitStack() as stack:
            if self._opened_if_sound(stack):
                return None
        if self.generation() == _WRITING and self.path.exists():
            try:
                with connect(self.path, write=True) as connection:
                    connection.execute("CHECKPOINT")
                self._sign()
                if self._stored_layout() == self._layout:
                    return None
            except _DAMAGE:
                pass
        return self._rebuild()

    def _rebuild(self) -> None:
        """The old file stays until the new one is whole, and for good if it couldn't be read."""
        self._check_room()
        is_damaged = self.path.exists() and not self._rescue()
        draft = self.path.with_suffix(".new")
        for leftover in draft.parent.glob(f"{draft.name}*"):
            leftover.unlink()
        with connect(draft, write=True) as connection:
            for statement in embedded_tables():
                connection.execute(statement)
            connection.execute("CHECKPOINT")
        for load in self._loads():
            with connect(draft, write=True) as connection:
                load(connection)
                connection.execute("CHECKPOINT")
        self._write_note("")
        for log in self.path.parent.glob(f"{self.path.name}.*"):
            log.unlink()
        if is_damaged:
            self.path.replace(self.path.with_suffix(f".damaged-{uuid.uuid4().hex[:8]}"))
        draft.replace(self.path)
        write_whole(self._layout_file, self._layout.encode())
        self._sign()

    def _check_room(self) -> None:
        if shutil.disk_usage(self.path.parent).free < _ROOM_TO_WRITE:
            raise StoreError(f"the disk that holds {self.path.parent} is full; free some space and run this again")

    def _sign(self) -> None:
        self._write_note(f"{uuid.uuid4().hex} {self.path.stat().st_size}")

    def _write_note(self, text: str) -> None:
        write_whole(self._note, text.encode())

    @contextmanager
    def _locked(self, *, write: bool) -> Iterator[None]:
        try:
            lock = ReadWriteLock(self.path.with_suffix(".lock"), is_singleton=False)
            with closing(lock), lock.write_lock() if write else lock.read_lock():
                yield
        except RecursionError as cause:
            raise UsageError("the input is nested too deeply") from cause
        except (OSError, sqlite3.Error) as cause:
            raise StoreError(f"{self.path}: {one_line(cause)}") from cause
        except _DAMAGE as cause:
            raise StoreError(f"{self.path}: {one_line(cause)}; if it is damaged, run `vqa rebuild`") from cause


def layout() -> str:
    """The format, and a checksum of the tables."""
    return f"{current_format()} {zlib.crc32(';'.join(embedded_tables()).encode()):08x}"


def reserved_bytes(file: Path) -> int:
    """The address space that a reader takes."""
    return _BUFFER_BYTES + _largest_size(file, write=False)


def _largest_size(file: Path, *, write: bool) -> int:
    """The most that the file may grow to is reserved as address space, so it is kept in proportion."""
    size = file.stat().st_size if file.exists() else 0
    return 1 << (2 * size + (2**30 if write else 2**24)).bit_length()


@contextmanager
def connect(file: Path, *, write: bool) -> Iterator[Any]:
    # With compression on, LadybugDB 0.22 now and then reads a stored DOUBLE back as 0.
    options = {"compression": False, "buffer_pool_size": _BUFFER_BYTES, "max_db_size": _largest_size(file, write=write)}
    with ladybug.Database(file, read_only=not write, **options) as database, ladybug.Connection(database) as link:
        yield link
