"""Kills, damage, full disks and crowds. VQA_KILLS sets the number of kills."""

import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from tests import operations
from tests.stories import studio
from tests.videos import write_video
from vqa import Library, StoreError
from vqa.graph.formats import as_labels
from vqa.graph.validate import complete

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["tests.operations"])


@pytest.fixture
def clips(tmp_path):
    (tmp_path / "clips").mkdir()
    for n in range(3):
        write_video(tmp_path / "clips" / f"clip{n}.mp4", [np.full((48, 64, 3), 40 * n, np.uint8)] * (20 + n))
    return tmp_path / "clips"


def contents(library):
    return {graph.video.name: graph for graph in library.graphs([v.id for v in library.videos()], vectors=True)}


@pytest.mark.slow
def test_after_a_hard_kill_each_video_is_whole_or_absent(any_library, address, clips):
    def start(name):
        child = processes.Process(target=getattr(operations, name), args=(any_library.path, address, clips))
        child.start()
        return child

    chance, seconds, whole = random.Random(1), {}, {}
    for name in ("ingest", "import_graphs", "remove_all") * 2:
        child, began = start(name), time.monotonic()
        child.join()
        assert child.exitcode == 0
        seconds[name] = time.monotonic() - began
        whole |= contents(any_library)
    kills = 0
    while kills < int(os.environ.get("VQA_KILLS", 9)):
        for name, expected in (("ingest", 3), ("import_graphs", 7), ("remove_all", 0)):
            child = start(name)
            child.join(chance.uniform(0.05, 1) * seconds[name])
            child.kill()
            child.join()
            kills += child.exitcode == -signal.SIGKILL
            found = contents(any_library)
            assert found == {video: whole[video] for video in found}
            scenes = any_library.cypher("MATCH (s:Scene) RETURN count(s)").rows
            assert scenes == [[sum(len(graph.scenes) for graph in found.values())]]
            again = getattr(operations, name)(any_library.path, address, clips)
            assert len(any_library.videos()) == expected
            assert name != "ingest" or found.keys().isdisjoint(video.name for video in again.read)


@pytest.mark.slow
def test_two_ingests_and_readers_at_once(any_library, address, clips):
    jobs = [operations.ingest] * 2 + [operations.import_graphs] * 2 + [operations.read_for_a_while] * 2
    with ProcessPoolExecutor(len(jobs), processes) as pool:
        results = [f.result() for f in [pool.submit(job, any_library.path, address, clips) for job in jobs]]
    assert sorted(video.name for report in results[:2] for video in report.read) == ["clip0", "clip1", "clip2"]
    assert any_library.cypher("MATCH (v:Video) RETURN count(v)").rows == [[7]]
    assert any_library.cypher("MATCH (a:Action) RETURN count(a)").rows == [[40]]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda d: bytes(len(d)), None]
)
def test_a_damaged_database_is_rebuilt_from_the_graph_files(library, damage):
    library.import_graph(studio(), studio("other"))
    before, file = contents(library), library.path / "graph.ladybug"
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    with Library(library.path) as again:
        assert contents(again) == before
        assert again.rebuild() == 2


def test_a_damaged_graph_file_stops_a_rebuild_and_costs_nothing(library):
    library.import_graph(studio())
    next(library.path.glob("graphs/embedded/*.gz")).write_bytes(b"oops")
    with pytest.raises(StoreError, match=r"\.json\.gz"):
        library.rebuild()
    assert len(library.graph("studio").scenes) == 50


def test_a_full_disk_is_named_and_the_library_still_opens(tmp_path):
    """On a small file system of its own."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs mount namespaces")
    script = 'mount -t tmpfs -o size=60m none "$1" && exec "$2" -c "$3" "$1"'
    call = "import sys; from tests.operations import fill_the_disk; fill_the_disk(sys.argv[1])"
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, "-", tmp_path, sys.executable, call], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_ctrl_c_is_one_line_and_keeps_what_is_done(library, clips, bikes):
    shutil.copy(bikes, clips / "last.mp4")
    command = [sys.executable, "-m", "vqa", "ingest", clips, "--library", library.path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if line.startswith("last.mp4"))
        running.send_signal(signal.SIGINT)
        assert running.stderr.read().startswith("interrupted;")
    assert (running.returncode, len(library.videos())) == (130, 3)


def test_a_write_waits_for_neo4j_to_restart(tmp_path, driver, neo4j_server):
    with Library(tmp_path, neo4j=neo4j_server.uri) as library:
        library.import_graph(studio())
        with neo4j_server.restarting():
            library.import_graph(studio("later"))
        assert contents(library) == {name: as_labels(complete(studio(name))) for name in ("studio", "later")}


@pytest.mark.parametrize("unasked", [False, True])
def test_a_rebuild_keeps_videos_whose_graph_files_are_gone(library, unasked):
    library.import_graph(studio(), studio("other"))
    before = contents(library)
    shutil.rmtree(library.path / "graphs")
    (library.path / "graph.generation").unlink() if unasked else library.rebuild()
    assert contents(library) == before
    assert len(list(library.path.glob("graphs/embedded/*.gz"))) == 2
