import json

import pytest
from hypothesis import given

from tests.strategies import graphs
from vqa import InputError
from vqa.graph.formats import from_json, read_graph, to_json

SMALL = {"video": {"name": "clip", "duration": 10}, "entities": [{"id": "a", "label": "cup"}]}
ACTION = {"label": "waving", "verb": "wave", "start": 1, "end": 2}


@given(graphs())
def test_json_round_trip(graph):
    assert from_json(to_json(graph)) == graph


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 7}, "format 7"),
        ({"actions": [ACTION | {"agent": "ghost"}]}, r"actions\[0\].*ghost"),
        ({"actions": [ACTION | {"start": 3}]}, r"actions\[0\].*in order"),
        ({"actions": [ACTION | {"end": 11}]}, "within the video"),
        ({"actions": [ACTION | {"score": 2}]}, r"actions\[0\]\.score"),
        ({"actions": [ACTION | {"traget": "a"}]}, "unknown field `traget`"),
        ({"entities": SMALL["entities"] * 2}, "used twice"),
        ({"scenes": [{"t": 1}, {"t": 1}]}, r"scenes\[1\]"),
        ({"scenes": [{"t": 1, "objects": [{"entity": "a", "box": [0, 0, 300, 200]}]}]}, "within 0..1"),
    ],
)
def test_a_fault_is_named_with_its_place(change, message):
    with pytest.raises(InputError, match=message):
        from_json(json.dumps(SMALL | change))


def test_what_is_left_out_is_filled_in():
    link = {"subject": "a", "predicate": "on", "target": "b"}
    entities = [*SMALL["entities"], {"id": "b", "label": "table"}]
    graph = from_json(json.dumps(SMALL | {"entities": entities, "scenes": [{"t": 3, "relations": [link]}, {"t": 2}]}))
    assert [scene.t for scene in graph.scenes] == [2, 3]
    assert [item.entity for item in graph.scenes[1].objects] == ["a", "b"]
    assert (graph.entities[0].start, graph.entities[0].end) == (2.5, 3.5)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "graph.json"
    path.write_text(json.dumps(SMALL, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert read_graph(path) == from_json(json.dumps(SMALL))
