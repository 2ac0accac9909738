"""What both stores must do."""

import random
from datetime import datetime

import pytest
from msgspec.structs import replace

from tests.stories import story, studio
from tests.talks import talk
from vqa import QueryError, StoreError, VideoNotFoundError
from vqa.cypher import examples
from vqa.graph.formats import as_labels
from vqa.graph.validate import complete
from vqa.graphstore import open_store


@pytest.fixture
def store(tmp_path, address):
    opened = open_store(tmp_path, address)
    yield opened
    opened.close()


def ready(graph):
    return complete(as_labels(graph))


def rows(store, query, **params):
    return store.query(query, params, 30).rows


def test_a_graph_comes_back_whole_and_vectors_only_on_request(store):
    graph = ready(studio())
    graph.video.recorded_at = datetime.fromisoformat("2026-03-01T22:15:00+02:00")
    store.write([graph])
    plain = store.graph(graph.video.id)
    assert plain == graph
    graph.entities[2].embedding, graph.scenes[3].embedding = bytes(range(256)), b"\0\0"
    graph.scenes[5].objects[1].embedding = b"\xff\\x00'"
    store.write([graph])
    assert store.graph(graph.video.id, vectors=True) == graph
    assert store.graph(graph.video.id) == plain


def test_boxes_and_an_empty_graph_survive(store):
    boxed, empty = ready(studio()), ready(story("empty", 0, {}))
    boxed.scenes[0].objects[0].box = (0.0, 0.125, 0.333, 1.0)
    store.write([boxed, empty])
    assert [store.graph(graph.video.id) for graph in (boxed, empty)] == [boxed, empty]


@pytest.mark.parametrize("text", ["'}) DETACH DELETE v //", '"; $id', "[1, 2]", '{"a": 1}', "café 猫 🐈\n\\", "NULL"])
def test_text_stays_text(store, text):
    graph = ready(
        story(
            text,
            2,
            {text: text},
            [(text, text, text, text, 0, 1)],
            [(text, text, text, 0, 1)],
            [(text, 0, 2)],
        )
    )
    store.write([graph])
    assert store.graph(store.named(text)[0].id) == graph
    assert store.ids_with_labels([text]) == {graph.video.id}


def test_a_failed_write_changes_nothing(store, monkeypatch):
    first = ready(studio())
    store.write([first])
    load = store._replace

    def load_then_fail(run, *videos):
        load(run, *videos)
        run("RETURN no_such_function()", {})

    monkeypatch.setattr(store, "_replace", load_then_fail)
    with pytest.raises(StoreError):
        store.write([ready(story("studio", 3, {})), ready(studio("other"))])
    assert store.videos() == [first.video]
    assert store.graph(first.video.id) == first


def test_random_writes_and_removals_leave_exactly_what_was_stored(store):
    chance, stored = random.Random(7), {}
    for _ in range(16):
        graph = ready(studio(f"video {chance.randrange(5)}"))
        del graph.scenes[chance.randrange(50) :]
        for scene in graph.scenes:
            scene.t, scene.score = round(scene.t + chance.uniform(-0.4, 0.4), 3), chance.random()
        if chance.random() < 0.3:
            store.remove(graph.video.id)
            stored.pop(graph.video.id, None)
        else:
            store.write([graph])
            stored[graph.video.id] = graph
        assert {video.id: store.graph(video.id) for video in store.videos()} == stored
    assert rows(store, "MATCH (s:Scene) RETURN count(s)") == [[sum(len(g.scenes) for g in stored.values())]]
    for video_id in stored:
        store.remove(video_id)
    assert rows(store, "MATCH (n) RETURN count(n)") == [[0]]
    with pytest.raises(VideoNotFoundError):
        store.graph(graph.video.id)


def test_a_second_client_sees_changes_at_once(store, tmp_path, address):
    other = open_store(tmp_path, address)
    stamp = other.stamp()
    assert other.named("studio") == []
    store.write([ready(studio())])
    assert len(other.named("studio")) == 1
    assert other.stamp() != stamp
    other.close()


def test_edges_follow_the_schema(store):
    store.write([ready(studio("a")), ready(studio("b"))])
    eating = """
        MATCH (:Video {name: 'b'})-[:HAS_ACTION]->(a:Action {verb: 'eat'})-[:AGENT]->(who:Entity),
              (a)-[:TARGET]->(what:Entity), (a)-[:SPANS]->(s:Scene)-[:HAS_RELATION]->(r:Relation),
              (r)-[:SUBJECT]->(:Object)-[:INSTANCE_OF]->(who), (r)-[:TARGET]->(o:Object)-[:INSTANCE_OF]->(what),
              (s)-[:HAS_OBJECT]->(o), (s)-[:NEXT]->(later:Scene)
        RETURN who.label, r.predicate, what.label, count(*), min(s.t), max(later.t)"""
    assert rows(store, eating) == [["boy", "holding", "apple", 6, 28.5, 34.5]]


def test_nodes_and_edges_print_alike(store):
    store.write([ready(studio())])
    [[node, edge]] = rows(store, "MATCH (:Video)-[e:HAS_SCENE]->(s:Scene) WHERE s.t < $t RETURN s, e", t=1, unused=2)
    assert (node, edge) == (
        {"_label": "Scene", "label": "workshop", "score": 1.0, "t": 0.5},
        {"_type": "HAS_SCENE"},
    )


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n) DETACH DELETE n",
        "MATCH (v:Video) SET v.name = 'x'",
        "CREATE (:Video {id: 'x'})",
        "RETURN 1; MATCH (n) DETACH DELETE n",
        "LOAD FROM '{file}' RETURN *",
        "WITH 1 AS x LOAD/**/CSV FROM 'file://{file}' AS row RETURN row",
        "COPY (MATCH (v:Video) RETURN v.id) TO '{file}'",
        "MATCH (v:Video) CALL show_tables() RETURN *",
        "EXPORT DATABASE '{file}'",
        "MATCH (v:Video RETURN v",
        "RETURN $missing",
    ],
)
def test_queries_that_write_touch_files_or_are_broken_are_refused(store, tmp_path, query):
    graph = ready(studio())
    store.write([graph])
    with pytest.raises(QueryError) as caught:
        rows(store, query.replace("{file}", str(tmp_path / "out.csv")))
    assert "\n" not in str(caught.value)
    assert store.graph(graph.video.id) == graph
    assert not (tmp_path / "out.csv").exists()


def test_the_database_itself_refuses_a_write_that_passed_the_guard(store):
    store.write([ready(studio())])
    with pytest.raises(QueryError):
        store._query("MATCH (n:Action) DETACH DELETE n", {}, 30, 10)
    assert rows(store, "MATCH (a:Action) RETURN count(a)") == [[10]]


def test_an_endless_query_is_stopped(store):
    store.write([ready(studio())])
    with pytest.raises(QueryError, match="took over"):
        store.query("MATCH (a), (b), (c), (d), (e) WHERE a.t + b.t + c.t + d.t < e.t RETURN count(*)", {}, 0.3)


def test_every_example_finds_the_same_on_both_stores(tmp_path, driver, neo4j_uri):
    stores = [open_store(tmp_path, None), open_store(tmp_path, neo4j_uri)]
    for store in stores:
        store.write([ready(replace(studio(), signals=talk().signals)), ready(studio("again"))])
    assert len(examples()) >= 12
    for name, query in examples().items():
        first, second = (
            store.query(query, {"video": "studio", "thing": "cat", "verb": "eat", "word": "KILN"}, 30)
            for store in stores
        )
        assert first.rows, name
        assert first == second, name
    stores[1].close()
