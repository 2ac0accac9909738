"""Odd outputs, settings and caches give an answer or one line, never a traceback."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stories import story
from vqa.encoders.cache import cached
from vqa.encoders.device import cores
from vqa.encoders.loading import REVISIONS, model_file
from vqa.reasoning.neural.config import HsttConfig
from vqa.settings import Settings


def vqa(library, *arguments, stdout=subprocess.PIPE, **variables):
    command = [sys.executable, "-m", "vqa", "--library", library.path, *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", [["list"], ["export", "studio"]])
def test_output_to_a_full_disk(studio_library, command):
    with Path("/dev/full").open("wb") as full:
        done = vqa(studio_library, *command, stdout=full)
    assert (done.returncode, done.stderr) == (1, b"error: can't write the output: No space left on device\n")


def test_output_in_a_narrow_encoding_and_csv_that_stays_text(library):
    library.import_graph(story("猫\r=1+1\x1b[2J", 1, {}))
    listed = vqa(library, "list", PYTHONIOENCODING="cp1252")
    assert (listed.returncode, rb"\u732b" in listed.stdout) == (0, True)
    table = vqa(library, "cypher", "MATCH (v:Video) RETURN v.name AS name", "--csv", PYTHONIOENCODING="cp1252")
    assert list(csv.reader(io.StringIO(table.stdout.decode(), newline=None))) == [["name"], [r"猫\r=1+1\x1b[2J"]]


@pytest.mark.parametrize("text", ["4,2", "", "0", "many"])
def test_any_thread_setting(monkeypatch, text):
    monkeypatch.setenv("OMP_NUM_THREADS", text)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # as a container's quota would
    assert cores.__wrapped__() == (4 if text == "4,2" else 1)


def test_a_cached_folder_that_lacks_a_file_is_made_again(tmp_path):
    written = []

    def write(folder):
        written.extend((folder / name).write_text(name) for name in ("one", "two"))

    for _ in range(2):
        cached(tmp_path / "model", write)
    (tmp_path / "model/two").unlink()
    assert ((cached(tmp_path / "model", write) / "two").read_text(), len(written)) == ("two", 4)


def test_the_default_models_are_pinned():
    defaults = [getattr(Settings(), name) for name in Settings.__struct_fields__]
    assert {name for name in defaults if "/" in str(name)} | {HsttConfig().text_encoder} == REVISIONS.keys()
    assert Path(model_file(Settings().encoder, "config.json")).parent.name == REVISIONS[Settings().encoder]
