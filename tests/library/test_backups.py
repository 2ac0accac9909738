"""`graphs/` follows the store, restored files are taken in, and a removed video leaves nothing."""

import gzip
import shutil

import pytest

from tests.operations import snapshot
from tests.stories import story, studio
from vqa import Library, StoreError
from vqa.graph import Speech
from vqa.settings import cache_folder


def test_a_failed_change_leaves_the_graph_files_alone(any_library, monkeypatch):
    def fail(*_):
        raise StoreError("no")

    any_library.import_graph(studio())
    before = snapshot(any_library.path)
    monkeypatch.setattr(any_library._catalog.store, "_change", fail)
    with pytest.raises(StoreError):
        any_library.remove("studio")
    with pytest.raises(StoreError):
        any_library.import_graph(story("studio", 1, {}), studio("new"))
    assert snapshot(any_library.path) == before


def test_restored_graph_files_are_taken_in(any_library, address, tmp_path):
    any_library.import_graph(studio(), studio("other"))
    shutil.copytree(any_library.path / "graphs", tmp_path / "backup")
    for name in ("studio", "other"):
        any_library.remove(name)
    assert any_library.videos() == []
    shutil.copytree(tmp_path / "backup", any_library.path / "graphs", dirs_exist_ok=True)
    assert any_library.ask_all("Who ate?").videos == ["other", "studio"]
    any_library.import_graph(story("studio", 1, {}))
    shutil.copytree(tmp_path / "backup", any_library.path / "graphs", dirs_exist_ok=True)
    with Library(any_library.path, neo4j=address) as again:
        assert again.video("studio").duration == (1 if address else 50)


def test_nothing_of_a_removed_video_stays(any_library):
    secret = story("zanzibar", 9, {"a": "man", "b": "quokkaphone"}, [("holding a quokkaphone", "hold", "a", "b", 0, 5)])
    secret.signals["speech"] = [Speech("The password is xylograph.", start=1, end=3)]
    any_library.import_graph(studio(), secret)
    any_library.set("zanzibar", name="timbuktu")
    kept, key = any_library.graph("studio"), any_library.video("timbuktu").id
    assert any_library.search("xylograph")[0].video == "timbuktu"
    assert any_library.ask("timbuktu", "Is there a quokkaphone or a kettle?").answer
    any_library.ask("timbuktu", "What is the password?")
    any_library.remove("timbuktu")
    for path in (*any_library.path.rglob("*"), *cache_folder().glob("*.sqlite*")):
        data = path.read_bytes() if path.is_file() else b""
        data = (gzip.decompress(data) if path.suffix == ".gz" else data) + path.name.encode()
        assert not [word for word in ("zanzibar", "timbuktu", "quokka", "xylograph", key) if word.encode() in data], (
            path
        )
    assert any_library.graph("studio") == kept
    assert any_library.search("a boy kicks a ball")[0].video == "studio"
