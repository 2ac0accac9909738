"""What child processes do to a library. Each takes its folder, its Neo4j address and a folder of clips."""

import time
from contextlib import suppress
from pathlib import Path

import pyarrow  # noqa: F401 - imported before the fork, so that kills land in the work itself
import pytest

import vqa.library.importing
import vqa.library.ingesting  # noqa: F401
from tests.stories import studio
from vqa import Library, StoreError


def ingest(folder, address, clips):
    with Library(folder, neo4j=address) as library:
        report = library.ingest(clips)
    assert not report.errors
    return report


def import_graphs(folder, address, _):
    with Library(folder, neo4j=address) as library:
        for pair in ("ab", "cd"):
            assert not library.import_graph(*map(studio, pair)).errors


def remove_all(folder, address, _):
    with Library(folder, neo4j=address) as library:
        for video in library.videos():
            library.remove(video.id)


def read_for_a_while(folder, address, _):
    deadline = time.monotonic() + 4
    with Library(folder, neo4j=address) as library:
        while time.monotonic() < deadline:
            assert all(len(library.graph(video.id).scenes) in (4, 50) for video in library.videos())


def fill_the_disk(folder):
    filler = Path(folder, "filler")
    Library(folder).import_graph(studio())
    with suppress(OSError):
        filler.write_bytes(bytes(70 * 2**20))
    with pytest.raises(StoreError, match="space"):
        Library(folder).import_graph(studio("second"))
    assert [video.name for video in Library(folder).videos()] == ["studio"]
    filler.unlink()
    Library(folder).import_graph(studio("second"))
    assert len(Library(folder).videos()) == 2
