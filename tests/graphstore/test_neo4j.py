import socket
from pathlib import Path

import py2neo
import pytest

from tests.servers import PASSWORD, REPORTING
from tests.stories import studio
from vqa import Library, QueryError, StoreError
from vqa.graph.formats import as_labels
from vqa.graph.model import labelled_id
from vqa.graph.validate import complete
from vqa.graphstore import neo4j_drafts


def test_other_data_in_the_database_is_never_touched(tmp_path, driver, neo4j_uri):
    theirs = (
        "CREATE (:Video {id: $id, name: 'studio', theirs: 1})-[:HAS_SCENE]->(:Scene {theirs: 1}), (:Note {theirs: 1})"
    )
    driver.execute_query(theirs, id=labelled_id("studio"))
    snapshot = "MATCH (n {theirs: 1}) RETURN labels(n), properties(n), COUNT { (n)-->() } ORDER BY labels(n)"
    before = driver.execute_query(snapshot).records
    with Library(tmp_path, neo4j=neo4j_uri) as library:
        assert library.videos() == []
        library.import_graph(studio())
        driver.execute_query("MATCH (v:Video) WHERE v.theirs IS NULL CREATE (v)-[:HAS_SCENE]->(:Scene {added: 1})")
        library.import_graph(studio())
        assert len(library.graph("studio").scenes) == 50
        assert driver.execute_query("MATCH (:Video)-->(s {added: 1}) RETURN count(s)").records[0][0] == 1
        library.remove("studio")
    assert driver.execute_query(snapshot).records == before
    assert driver.execute_query("MATCH (n) RETURN count(n)").records[0][0] == 4


def test_the_address_alone_is_enough_to_answer(tmp_path, driver, neo4j_uri, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", neo4j_uri)
    with Library(tmp_path / "writer") as writer, Library(tmp_path / "reader") as reader:
        writer.import_graph(studio())
        assert reader.ask("studio", "Who kicked the ball?").answer == "boy"


def test_a_wrong_password_is_one_line_and_no_fallback(tmp_path, neo4j_uri, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    with pytest.raises(StoreError, match=r"^[^\n]*NEO4J_PASSWORD$"):
        Library(tmp_path, neo4j=neo4j_uri)
    assert list(tmp_path.iterdir()) == []


def test_an_unreachable_server_is_one_line_and_no_fallback(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match=r"^can't reach Neo4j[^\n]*$"):
            Library(tmp_path, neo4j=f"bolt://127.0.0.1:{closed.getsockname()[1]}")
    assert list(tmp_path.iterdir()) == []


def test_py2neo_reads_our_graph(tmp_path, driver, neo4j_uri):
    with Library(tmp_path, neo4j=neo4j_uri) as library:
        library.import_graph(studio())
    graph = py2neo.Graph(neo4j_uri, auth=("neo4j", PASSWORD))
    eating = graph.nodes.match("Action", verb="eat").first()
    assert (eating["t_start"], graph.match_one((eating,), "AGENT").end_node["label"]) == (28, "boy")


def test_a_library_moves_into_neo4j_and_back(tmp_path, driver, neo4j_uri):
    with Library(tmp_path / "here") as here:
        here.import_graph(studio(), studio("other"))
        graphs = [here.graph(name) for name in ("other", "studio")]
    with Library(tmp_path / "here", neo4j=neo4j_uri) as there:
        assert there.migrate("neo4j") == 2
    with Library(tmp_path / "elsewhere", neo4j=neo4j_uri) as there:
        assert there.migrate("embedded") == 2
    with Library(tmp_path / "elsewhere") as back:
        assert back.rebuild() == 2
        assert [back.graph(video.id) for video in back.videos()] == graphs


@pytest.fixture
def in_parts(monkeypatch):
    """Every graph counts as large."""
    monkeypatch.setattr("vqa.graphstore.neo4j.LARGE", 10)
    monkeypatch.setattr("vqa.graphstore.neo4j_drafts._ROWS_PER_PART", 100)
    monkeypatch.setattr("vqa.graphstore.neo4j_drafts._DELETED_PER_PART", 20)


def test_a_large_video_is_whole_or_absent_between_its_parts(tmp_path, driver, neo4j_uri, in_parts, monkeypatch):
    short, seen, touch = studio(), [], neo4j_drafts._touch
    del short.scenes[30:]

    def look(*arguments):
        touch(*arguments)
        seen.append(len(reader.graph("studio").scenes))
        if len(seen) == 4:
            with pytest.raises(QueryError, match="waited"):
                reader.cypher("MATCH (s:Scene) RETURN count(s)", timeout=0.1)
            raise KeyboardInterrupt

    with Library(tmp_path / "a", neo4j=neo4j_uri) as library, Library(tmp_path / "b", neo4j=neo4j_uri) as reader:
        library.import_graph(short)
        monkeypatch.setattr(neo4j_drafts, "_touch", look)
        with pytest.raises(KeyboardInterrupt):
            library.import_graph(studio())
        assert reader.cypher("MATCH (s:Scene) RETURN count(s)").rows == [[30]]
        library.import_graph(studio())
        assert (set(seen), reader.graph("studio")) == ({30}, as_labels(complete(studio())))
        library.remove("studio")
    assert driver.execute_query("MATCH (n) RETURN count(n)").records[0][0] == 0


def test_one_slow_expression_is_given_up_and_built_in_functions_run(tmp_path, neo4j_uri):
    with Library(tmp_path, neo4j=neo4j_uri) as library:
        query = r"RETURN duration.between(date('2026-05-01'), date('2026-05-03')).days, 'C:\\Users'"
        assert library.cypher(query).rows == [[2, r"C:\Users"]]
        with pytest.raises(QueryError, match="took over"):
            library.cypher("RETURN reduce(s = 0, x IN range(1, 60000000) | s + x % 7)", timeout=0.05)
        assert library.cypher("RETURN 1").rows == [[1]]
        assert list(library._catalog.store._bookmarks.get_bookmarks())


@pytest.mark.parametrize("is_large", [False, True])
def test_what_users_gave_our_nodes_outlives_a_new_reading(tmp_path, driver, neo4j_uri, request, is_large):
    request.getfixturevalue("in_parts") if is_large else None

    def rows(query):
        return [list(record) for record in driver.execute_query(query).records]

    ours = "MATCH (a)-[e]->(b) WHERE NOT a:Note AND NOT b:Former AND type(e) <> 'KNOWS' "
    ours += "RETURN type(e), count(e) ORDER BY type(e)"
    changed = studio()
    changed.entities.reverse()
    changed.actions = [action for action in changed.actions if action.verb != "eat"]
    with Library(tmp_path, neo4j=neo4j_uri) as library:
        library.import_graph(changed)
        expected, edges = library.graph("studio"), rows(ours)
        library.import_graph(studio())
        rows(
            "MATCH (n) WHERE n.label = 'boy' OR n.verb IN ['eat', 'kick'] OR (n:Scene AND n.t < 3) "
            "CREATE (:Note)-[:ON]->(n)"
        )
        rows(
            "MATCH (a:Entity {label: 'boy'}), (b:Entity {label: 'cat'}) "
            "SET b.pet = 'Tom', a:Family CREATE (a)-[:KNOWS]->(b)"
        )
        noted = "MATCH (note:Note)-[:ON]->(n) RETURN elementId(note) AS id, n.label, n.t ORDER BY id"
        before = rows(noted)
        library.import_graph(changed)
        assert (library.graph("studio"), rows(ours), rows(noted)) == (expected, edges, before)
        assert rows("MATCH (:Video)-->(:Family)-[:KNOWS]->(b:Entity) RETURN b.label, b.pet") == [["cat", "Tom"]]
        assert rows("MATCH (:Video)-[:HAD]->(n:Former)<--(:Note) RETURN n.was, n.verb") == [["Action", "eat"]]
        library.remove("studio")
    assert rows("MATCH (n) RETURN DISTINCT labels(n)") == [[["Note"]]]


def test_the_server_reports_to_nobody(driver):
    shown = driver.execute_query("SHOW SETTINGS YIELD name, value WHERE name IN $names", names=REPORTING).records
    assert dict(map(tuple, shown)) == dict.fromkeys(REPORTING, "false")
    compose = (Path(__file__).parents[2] / "compose.yaml").read_text()
    assert all(f'NEO4J_{name.replace("_", "__").replace(".", "_")}: "false"' in compose for name in REPORTING)
