"""Reading users' files and writing ours."""

import gzip
import io
import os
import tempfile
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import IO, Any, cast

import webencodings

from vqa.errors import InputError, one_line


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, through gzip when its name ends in .gz. A failure names the file."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except UnicodeDecodeError as cause:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from cause
    except (OSError, EOFError, zlib.error) as cause:
        raise InputError(f"{path}: {one_line(cause)}") from cause


def read_text(path: Path, megabytes: int = 8000) -> str:
    """The file may hold that many megabytes once it is unpacked."""
    with open_bytes(path) as file:
        if file.seekable():
            file.seek(megabytes * 10**6)
            if file.read(1):
                raise InputError(f"{path}: larger than {megabytes:,} MB")
            file.seek(0)
        text = webencodings.decode(file.read(), "utf-8", "strict")[0]
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def load_table(name: str) -> dict[str, Any]:
    """One of the package's own TOML files, such as "language/nouns"."""
    return tomllib.loads(files("vqa").joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def write_whole(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a crash leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name[:40]}.") as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
