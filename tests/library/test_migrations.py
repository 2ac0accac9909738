"""A made-up next format, with a new node type and changed values, applied to what format 1 stored."""

import gzip
import json
import shutil

import pytest

from tests.stories import story, studio
from vqa import Library, StoreError
from vqa.graph import Signal, migrations, schema
from vqa.graph.formats import from_json, to_json
from vqa.graphstore.embedded_file import FIRST_LAYOUT, layout


class Chapter(Signal):
    title: str


def to_next_format(document):
    """Not safe to repeat, so that a step which ran twice would show."""
    for action in document["actions"]:
        action["label"] += "!"
    if document["actions"]:
        document["chapters"] = [{"title": "all", "start": 0, "end": document["video"]["duration"]}]


@pytest.fixture
def next_release():
    def release():
        schema.NODE_TYPES.append(schema.signal(Chapter, "chapters", "HAS_CHAPTER", schema.Field("title")))
        migrations.STEPS.append(to_next_format)

    before = list(schema.NODE_TYPES), list(migrations.STEPS)
    yield release
    schema.NODE_TYPES[:], migrations.STEPS[:] = before


def is_migrated(graph):
    labels = [action.label for action in graph.actions]
    return graph.signals["chapters"][0].title == "all" and all(label.count("!") == 1 for label in labels)


def test_the_tables_change_only_with_the_format():
    assert layout() == FIRST_LAYOUT or migrations.current_format() > 1


def test_a_graph_file(next_release):
    text = to_json(studio())
    next_release()
    assert is_migrated(graph := from_json(text))
    assert from_json(to_json(graph)) == graph


@pytest.mark.parametrize("lost", [None, "graphs", "graph.ladybug"])
def test_a_library_even_with_half_of_it_lost(format_1, next_release, lost):
    with Library(format_1) as library:
        scenes = library.graph("bikes", vectors=True).scenes
    if lost:
        (shutil.rmtree if lost == "graphs" else type(format_1).unlink)(format_1 / lost)
    next_release()
    for _ in range(2):
        with Library(format_1) as library:
            assert is_migrated(library.graph("studio"))
            assert library.graph("bikes", vectors=True).scenes == scenes
            assert library.cypher("MATCH (:Video)-[:HAS_CHAPTER]->(c:Chapter) RETURN count(c)").rows == [[2]]
            library.rebuild()
    assert json.loads((format_1 / "library.json").read_text()) == {"format": migrations.current_format()}
    assert not list(format_1.glob("*damaged*"))


def test_a_neo4j_database_by_its_address_alone(tmp_path, driver, neo4j_uri, next_release):
    with Library(tmp_path / "old", neo4j=neo4j_uri) as library:
        library.import_graph(studio(), story("still", 1, {"a": "cup"}))
    driver.execute_query("MATCH (v:Video) REMOVE v.format")  # as the first release wrote it
    driver.execute_query("MATCH (:Video {name: 'still'})-->(n:Entity), (v:Video) CREATE (v)<-[:ON]-(:Note)-[:ON]->(n)")
    next_release()
    for _ in range(2):
        with Library(tmp_path / "new", neo4j=neo4j_uri) as library:
            assert is_migrated(library.graph("studio"))
            assert library.cypher("MATCH (:Note)-[link:ON]->() RETURN count(link)").rows == [[4]]
    driver.execute_query("MATCH (v:Video {name: 'still'}) SET v.format = 9")
    with pytest.raises(StoreError, match="format 9 is unknown"):
        Library(tmp_path / "new", neo4j=neo4j_uri)


def test_format_1_opens_whole(format_1):
    files = sorted(format_1.glob("graphs/**/*.gz"))
    written = {graph["video"]["name"]: graph for graph in (json.loads(gzip.decompress(f.read_bytes())) for f in files)}
    assert {graph["format"] for graph in written.values()} == {1}
    with Library(format_1) as library:
        for name, document in written.items():
            graph = library.graph(name, vectors=True)
            assert graph == from_json(json.dumps(document).encode())
            assert [scene.t for scene in graph.scenes] == [scene["t"] for scene in document["scenes"]]
        assert library.cypher("MATCH (s:Speech) RETURN count(s)").rows == [[0]]
        assert library.ask("bikes", "does it have sound", model="program").answer is None
