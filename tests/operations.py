"""What child processes do to a library. Each takes its folder, its Neo4j address and a folder of clips."""

import asyncio
import random
import time
from contextlib import suppress
from pathlib import Path

import pyarrow  # noqa: F401 - imported before the fork, so that kills land in the work itself
import pytest

import vqa.library.importing
import vqa.library.ingesting  # noqa: F401
from tests.stories import studio
from tests.videos import QUICK
from vqa import Library, StoreError
from vqa.graph import Speech
from vqa.web.uploads import Uploads


def ingest(folder, address, clips):
    with Library(folder, neo4j=address, **QUICK) as library:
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


def migrate(folder, address, _):
    """To Neo4j where there is one, and else from format 1."""
    with Library(folder, neo4j=address) as library:
        library.migrate("neo4j") if address else library.videos()


def upload(folder, address, clips):
    """Leaves a mark beside each clip once it is accepted, as a client would be told."""

    async def body(clip):
        yield clip.read_bytes()[:500]
        await asyncio.sleep(0.05)
        yield clip.read_bytes()[500:]

    with Library(folder, neo4j=address, **QUICK) as library:
        (uploads := Uploads(library, 1)).resume()
        for clip in sorted(clips.glob("*.mp4")):
            if not (mark := clips / f".{clip.stem}.accepted").exists():
                asyncio.run(uploads.receive(clip.name, 0, body(clip)))
                mark.touch()
        while any(job.state in ("waiting", "reading") for job in uploads.jobs()):
            time.sleep(0.02)
        assert {job.error for job in uploads.jobs()} <= {None}


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).glob("graphs/**/*.gz")}


def fill_the_disk(folder):
    def names():
        with Library(folder) as library:
            return [video.name for video in library.videos()]

    Library(folder).import_graph(studio(), studio("second"), studio("third"))
    before, large = snapshot(folder), studio("large")
    large.signals["speech"] = [Speech(random.randbytes(240).hex(), start=0, end=1) for _ in range(60_000)]
    with pytest.raises(StoreError, match="space"):
        Library(folder).import_graph(large)
    assert (names(), snapshot(folder)) == (["second", "studio", "third"], before)
    Library(folder).remove("third")
    with suppress(OSError):
        Path(folder, "filler").write_bytes(bytes(90 * 2**20))
    with pytest.raises(StoreError, match="space"):
        Library(folder).import_graph(studio("fourth"))
    assert Library(folder).ask("studio", "Who ate?").answer == "boy"
    Library(folder).remove("second")
    assert names() == ["studio"]
    Path(folder, "filler").unlink()
    Library(folder).import_graph(studio("fourth"))
    assert names() == ["fourth", "studio"]


def only_read(folder):
    with Library(folder, vlm="none") as library:
        assert library.ask("studio", "Who ate?").answer == "boy"
        assert library.cypher("MATCH (v:Video) RETURN count(v)").rows == [[2]]
        assert library.search("a boy kicks a ball", source="labels")[0].video == "studio"
        with pytest.raises(StoreError, match="read-only"):
            library.remove("studio")
