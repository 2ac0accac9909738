"""Kills, damage, full disks and crowds. VQA_KILLS sets the number of kills."""

import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pytest
from msgspec.structs import replace

from tests import operations
from tests.stories import studio
from tests.videos import flat
from vqa import Library, StoreError
from vqa.graph.formats import as_labels
from vqa.graph.validate import complete
from vqa.graphstore.graph_files import GraphFiles
from vqa.library.checkup import _store

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["tests.operations"])


@pytest.fixture
def clips(tmp_path):
    for n in range(3):
        flat(tmp_path / "clips" / f"clip{n}.mp4", 40 * n, 20 + n)
    return tmp_path / "clips"


def contents(library):
    return {graph.video.name: graph for graph in library.graphs([v.id for v in library.videos()], vectors=True)}


@pytest.mark.slow
def test_after_a_hard_kill_each_video_is_whole_or_absent(tmp_path, address, clips, format_1):
    folder, chance, seconds, whole, kills = tmp_path / "library", random.Random(1), {}, {}, Counter()

    def prepare(name):
        if name == "migrate":
            shutil.rmtree(folder)
            shutil.copytree(format_1, folder)
        for mark in clips.glob(".*.accepted"):
            mark.unlink()

    def run(name, limit=None):
        (child := processes.Process(target=getattr(operations, name), args=(folder, address, clips))).start()
        began = time.monotonic()
        child.join(limit)
        child.kill()
        child.join()
        assert child.exitcode in (0, -signal.SIGKILL)
        return time.monotonic() - began, child.exitcode

    def stored():
        with Library(folder, neo4j=address) as library:
            found = contents(library)
            scenes = library.cypher("MATCH (s:Scene) RETURN count(s)").rows
        assert scenes == [[sum(len(graph.scenes) for graph in found.values())]]
        filed = {graph.video.name: graph for graph in GraphFiles(folder, "neo4j" if address else "embedded").all()}
        assert filed == found
        return {name: replace(graph, video=replace(graph.video, path=None)) for name, graph in found.items()}

    steps = [("ingest", 3), ("import_graphs", 7), ("remove_all", 0), ("upload", 3), ("remove_all", 0)]
    steps += [("migrate", 2), ("remove_all", 0)]
    for step in steps:
        prepare(step[0])
        seconds[step[0]] = max(run(step[0])[0], seconds.get(step[0], 0))
        whole |= stored()
    while kills.total() < int(os.environ.get("VQA_KILLS", 3)):
        for name, expected in steps:
            prepare(name)
            took, code = run(name, chance.uniform(0.05, 0.9) * seconds[name])
            kills[name] += code != 0
            seconds[name] = seconds[name] if code else took  # it has got quicker since the first time
            found = stored()
            assert found == {video: whole[video] for video in found}
            again = getattr(operations, name)(folder, address, clips)
            assert len(stored()) == expected
            assert name != "ingest" or found.keys().isdisjoint(video.name for video in again.read)
            assert expected or not list(folder.glob("uploads/*"))
    print(dict(kills))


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


def on_its_own_mount(mount, operation, folder):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs mount namespaces")
    call = f"import sys; from tests.operations import {operation}; {operation}(sys.argv[1])"
    command = ["unshare", "-rm", "sh", "-c", f'mount {mount} "$1" && exec "$2" -c "$3" "$1"', "-"]
    done = subprocess.run([*command, folder, sys.executable, call], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_full_disk_is_named_and_the_library_still_answers_and_removes(tmp_path):
    on_its_own_mount("-t tmpfs -o size=80m none", "fill_the_disk", tmp_path)


@pytest.mark.parametrize("is_current", [False, True])
def test_a_read_only_library_answers(format_1, is_current):
    if is_current:
        Library(format_1).videos()
    on_its_own_mount('--bind -o ro "$1"', "only_read", format_1)


@pytest.mark.parametrize("share", [0.02, 0.3, 0.7])
def test_a_zeroed_stretch_is_noticed(library, share):
    library.import_graph(studio(), studio("other"))
    before, file = contents(library), library.path / "graph.ladybug"
    data, status = file.read_bytes(), file.stat()
    at = next(n for n in range(int(share * len(data)), len(data)) if data[n])
    file.write_bytes((data[:at] + bytes(2**18) + data[at + 2**18 :])[: len(data)])
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert _store(library.path, None).state == "problem"
    assert contents(library) == before
    assert _store(library.path, None).state == "ok"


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
