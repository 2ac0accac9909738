"""Stored formats, the doctor, and text files as other programs save them."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.stories import story
from vqa import Library, StoreError
from vqa.cli import app
from vqa.evaluation.question_sets import read_question_set
from vqa.graph.formats import formatted_json
from vqa.vocabulary.terms import load_vocabulary


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_format_1_library_opens_whole(format_1, rebuilt):
    with Library(format_1) as library:
        if rebuilt:
            library.rebuild()
        for name in ("bikes", "studio"):
            expected = json.loads((format_1 / f"{name}.expected.json").read_text())
            assert json.loads(library.export(name)) == expected | {"format": 3}
        assert all(scene.embedding for scene in library.graph("bikes", vectors=True).scenes)
        assert library.ask("studio", "Who ate?").answer == "boy"


def test_a_format_2_library_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / "format-2.tar.xz", tmp_path)
    next(tmp_path.glob("graphs/embedded/*.gz")).unlink()
    with Library(tmp_path) as library:
        for name in ("pottery", "studio"):
            expected = json.loads((tmp_path / f"{name}.expected.json").read_text())
            assert json.loads(library.export(name)) == expected | {"format": 3}


def test_newer_formats_are_refused_by_name(format_1):
    file = next(format_1.glob("graphs/embedded/*.gz"))
    file.write_bytes(gzip.compress(b'{"format": 7, "novelty": 1}'))
    with pytest.raises(StoreError, match="format 7"):
        Library(format_1).rebuild()
    (format_1 / "library.json").write_text('{"format": 7}')
    with pytest.raises(StoreError, match="library format 7"):
        Library(format_1)


def test_the_doctor_says_what_to_do(format_1, monkeypatch):
    def problems():
        result = CliRunner().invoke(app, ["doctor", "--json", f"--library={format_1}"], catch_exceptions=False)
        found = {item["subject"]: item["text"] for item in json.loads(result.stdout) if item["state"] == "problem"}
        assert result.exit_code == bool(found)
        return found

    assert problems() == {}
    next(format_1.glob("graphs/embedded/*.gz")).unlink()
    monkeypatch.setenv("VQA_DETECTOR", str(format_1))
    monkeypatch.setenv("VQA_ENCODER", "./no/such/folder")
    assert problems().keys() == {"store", "detector", "encoder"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_read_the_same(library, tmp_path, encoding):
    def saved(name, text):
        (tmp_path / name).write_text(text, encoding, newline="\r\n")
        return tmp_path / name

    library.import_graph(saved("g.json", formatted_json(story("café", 2, {"a": "piñata"}))))
    assert library.graph("café").entities[0].label == "piñata"
    assert "piñata" in load_vocabulary(saved("v.toml", 'objects = [\n"piñata",\n]\n')).objects
    line = json.dumps({"video": "café", "question": "Who?", "answer": "a"}, ensure_ascii=False)
    examples = read_question_set(saved("q.jsonl", f"{line}\n{line}\n\n")).examples
    assert [example.question.video for example in examples] == ["café"] * 2
