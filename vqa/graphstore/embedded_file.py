"""The embedded store's file: locking it, checking it, and making it again after a crash or damage."""

import os
import shutil
import sqlite3
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from filelock import ReadWriteLock

from vqa.cypher.from_schema import embedded_tables
from vqa.errors import StoreError, UsageError, one_line
from vqa.files import write_whole
from vqa.graph.migrations import current_format
from vqa.graphstore.embedded_connection import connect

Load = Callable[[Any], None]  # writes through a connection

FIRST_LAYOUT = "1 3e72f0ed"  # of the first release, which recorded none

_ROOM_TO_WRITE = 2**25  # bytes; the database copes badly with a disk that fills under it
_ALWAYS_CHECKED = 2**26  # bytes; a larger file is checked only when something else has touched it
_COPIED_AT_ONCE = 2**28  # bytes
_WRITING = "writing"
_DAMAGE = (RuntimeError, UnicodeDecodeError, MemoryError)  # what LadybugDB raises on a file that it can't read


class Rescue(Protocol):
    def __call__(self, *, is_damaged: bool) -> bool:
        """Writes the graph files that are missing, and says whether the database could give them all."""


class EmbeddedFile:
    """It takes one writing process or many readers, so it is opened for each operation, under a lock.

    `loads` between them load every graph file. Where the library can't take a mended file, because it is full or
    read-only, a stand-in in the system's temporary folder is read.
    """

    def __init__(self, folder: Path, loads: Callable[[], Iterator[Load]], rescue: Rescue) -> None:
        self.path = folder / "graph.ladybug"
        # Holds "writing" during a write, and after it a new token, the file's checksum, and its size and times.
        self._note = folder / "graph.generation"
        self._layout_file = folder / "graph.layout"
        self._loads, self._rescue, self._layout = loads, rescue, layout()
        self._checked = ""  # the note and the file's times when its checksum last held
        self._stand_in: tuple[str, tempfile.TemporaryDirectory[str]] | None = None  # with the note that it is for

    def close(self) -> None:
        if self._stand_in:
            self._stand_in[1].cleanup()
        self._stand_in = None

    @property
    def in_use(self) -> Path:
        if self._stand_in and self._stand_in[0] != self._read_note():
            self.close()
        return Path(self._stand_in[1].name, self.path.name) if self._stand_in else self.path

    def generation(self) -> str:
        """Changes with every write, and has a space when the last one was finished."""
        return f"{self.in_use} stands in" if self.in_use != self.path else self._read_note().partition(" at ")[0]

    def stored_format(self) -> int:
        return int(self._stored_layout().split()[0])

    @contextmanager
    def reading(self) -> Iterator[Any]:
        with ExitStack() as stack:
            stack.enter_context(self._locked(write=False))
            if self.in_use == self.path and not self._is_sound():
                stack.close()
                stack.enter_context(self._locked(write=True))
                try:
                    self._mend()
                except StoreError, OSError:
                    self.stand_in()
            yield stack.enter_context(connect(self.in_use, write=False))

    @contextmanager
    def writing(self, size: int) -> Iterator[Any]:
        """One transaction of about `size` bytes, committed if the block ends without an error."""
        with self._locked(write=True):
            self._mend()
            if not self._has_room(size):
                raise self._full()
            write_whole(self._note, _WRITING.encode())
            try:
                with connect(self.path, write=True) as connection:
                    connection.execute("BEGIN TRANSACTION")
                    yield connection
                    connection.execute("COMMIT")
                    connection.execute("CHECKPOINT")  # a hard kill can leave the log unreadable
                self._sign()
            except (*_DAMAGE, OSError) as cause:
                if self._has_room(0):
                    raise
                with suppress(StoreError, OSError, *_DAMAGE):
                    self._rebuild()  # gives back the room that the write took
                raise self._full() from cause

    def rewrite(self, loads: Callable[[Any, int], Iterator[Load]]) -> None:
        """Replace the file with one that `loads` fill from a connection to it, in so many shares."""
        with self._locked(write=True):
            self._mend()
            with self._draft() as draft:
                with connect(self.path, write=False) as old:
                    _build(draft, loads(old, 1 + self.path.stat().st_size // _COPIED_AT_ONCE))
                self._swap_in(draft)

    def rebuild(self) -> None:
        with self._locked(write=True):
            self._rebuild()

    def stand_in(self) -> None:
        _build(Path((folder := tempfile.TemporaryDirectory()).name, self.path.name), self._loads())
        self.close()
        self._stand_in = self._read_note(), folder

    def is_damaged(self) -> bool:
        """Whether the file differs from what its last writer left."""
        with self._locked(write=False):
            return self._fails_checksum()

    def _fails_checksum(self) -> bool:
        note = self._read_note().split()
        return self.path.exists() and "at" in note and note[1] != _checksum(self.path)

    def _is_sound(self) -> bool:
        """Otherwise it is made again from the graph files, which also migrate."""
        note = self._read_note()
        if not self.path.exists() or " at " not in note or self._stored_layout() != self._layout:
            return False
        if self._checked != (state := f"{note} {(stamp := _stamp(self.path))}"):
            signed, _, times = note.partition(" at ")
            if (times != stamp or self.path.stat().st_size <= _ALWAYS_CHECKED) and self._fails_checksum():
                return False
            if times != stamp:  # it was only copied or touched
                with suppress(OSError):
                    write_whole(self._note, f"{signed} at {stamp}".encode())
            self._checked = state
        return True

    def _mend(self) -> None:
        """After a writer died, the database's own log says how far it got. Failing that, the graph files do."""
        if self._read_note() == _WRITING and self.path.exists() and self._has_room(0):
            with suppress(*_DAMAGE):
                with connect(self.path, write=True) as connection:
                    connection.execute("CHECKPOINT")
                self._sign()
        if not self._is_sound():
            self._rebuild()

    def _rebuild(self) -> None:
        """The old file stays until the new one is whole, and for good if it may hold what no graph file does."""
        if not os.access(self.path.parent, os.W_OK):
            raise StoreError(f"{self.path.parent} is read-only")
        is_kept = self.path.exists() and not self._rescue(is_damaged=self._fails_checksum())
        with self._draft() as draft:
            _build(draft, self._loads())
            if is_kept and (self._read_note() != _WRITING or self._has_room(0)):
                self.path.replace(self.path.with_suffix(f".damaged-{uuid.uuid4().hex[:8]}"))
            self._swap_in(draft)

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """Where to make a new file: beside the old one, if both fit."""
        beside = self.path.with_suffix(".new")
        _delete(beside.parent, f"{beside.name}*")
        try:
            with ExitStack() as stack:
                fits = self._has_room(self.path.stat().st_size if self.path.exists() else 0)
                yield beside if fits else Path(stack.enter_context(tempfile.TemporaryDirectory()), beside.name)
        finally:
            _delete(beside.parent, f"{beside.name}*")

    def _swap_in(self, draft: Path) -> None:
        """A kill on the way leaves no note, and the next process makes the file again."""
        elsewhere, size = draft.parent != self.path.parent, self.path.stat().st_size if self.path.exists() else 0
        logs = sum(log.stat().st_size for log in self.path.parent.glob(f"{self.path.name}.*"))
        if elsewhere and shutil.disk_usage(self.path.parent).free + size + logs < draft.stat().st_size:
            raise self._full()
        self._note.unlink(missing_ok=True)
        _delete(self.path.parent, f"{self.path.name}{'*' if elsewhere else '.*'}")
        draft.move(self.path.with_suffix(".new")).replace(self.path) if elsewhere else draft.replace(self.path)
        if self._stored_layout() != self._layout:
            write_whole(self._layout_file, self._layout.encode())
        self._sign()

    def _has_room(self, size: int) -> bool:
        return shutil.disk_usage(self.path.parent).free >= _ROOM_TO_WRITE + size

    def _full(self) -> StoreError:
        return StoreError(f"the disk that holds {self.path.parent} is full; free some space and run this again")

    def _sign(self) -> None:
        note = f"{uuid.uuid4().hex} {_checksum(self.path)} at {(stamp := _stamp(self.path))}"
        write_whole(self._note, note.encode())
        self._checked = f"{note} {stamp}"

    def _read_note(self) -> str:
        try:
            return self._note.read_text(errors="replace")
        except FileNotFoundError:
            return ""

    def _stored_layout(self) -> str:
        return self._layout_file.read_text(errors="replace") if self._layout_file.exists() else FIRST_LAYOUT

    @contextmanager
    def _locked(self, *, write: bool) -> Iterator[None]:
        try:
            with ExitStack() as stack:
                if os.access(self.path.parent, os.W_OK):
                    lock = stack.enter_context(
                        closing(ReadWriteLock(self.path.with_suffix(".lock"), is_singleton=False))
                    )
                    stack.enter_context(lock.write_lock() if write else lock.read_lock())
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


def _build(file: Path, loads: Iterable[Load]) -> None:
    with connect(file, write=True) as connection:
        for statement in embedded_tables():
            connection.execute(statement)
        connection.execute("CHECKPOINT")
    for load in loads:
        with connect(file, write=True) as connection:
            connection.execute("BEGIN TRANSACTION")
            load(connection)
            connection.execute("COMMIT")
            connection.execute("CHECKPOINT")


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, 2**20), b""):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _delete(folder: Path, pattern: str) -> None:
    for path in folder.glob(pattern):
        path.unlink()
