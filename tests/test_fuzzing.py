"""Whatever the input, the result is an answer or one of our own errors."""

import json
import pickle
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stories import studio
from vqa import QueryError, VqaError
from vqa.evaluation.question_sets import read_question_set
from vqa.graph.formats import to_json
from vqa.graphstore.guard import read_only
from vqa.vocabulary.terms import load_vocabulary

QUESTION_WORDS = """what who when where which how many long times did does is was the a woman boy she it they thing cup
    apple take took open eating hold sit on in with before after while first last and or not but than longer more 0:05
    3 seconds pm of that he , ; ? happens video between next will can colour every two""".split()
CYPHER_WORDS = """MATCH (n) RETURN n 1 WITH AS , . : ' " ` // /* */ \n \\ { } ( ) ; $x UNWIND [1] CALL n.x = DELETE SET
    CREATE (m:Video{id:'x'}) MERGE DETACH REMOVE LOAD FROM COPY TO""".split(" ")

plain = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(["woman", "1"])
values = st.recursive(
    plain, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner), max_leaves=6
)


def mutated(value, data):
    """A copy with one of its parts replaced."""
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 9)) == 9:
        return data.draw(values)
    copy = value.copy()
    key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = mutated(copy[key], data)
    return copy


@settings(max_examples=400)
@given(st.lists(st.sampled_from(QUESTION_WORDS), min_size=1, max_size=14).map(" ".join) | st.text(max_size=40))
def test_questions(studio_library, question):
    with suppress(VqaError):
        answer = studio_library.ask("studio", question, explain=True)
        assert 0 <= answer.confidence <= 1
        assert answer.answer or answer.reason
        assert studio_library.ask("studio", question, ["cat", "eating"]).answer in ("cat", "eating")


@pytest.mark.parametrize("part", ["the thing that he took before ", "and not ", "after she sat ", "who "])
def test_deep_nesting(studio_library, part):
    question = f"What did she take {part * (570 // len(part))}?"
    assert studio_library.ask("studio", question).answer is None


@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from(CYPHER_WORDS), max_size=10).map(" ".join), st.sampled_from(["DELETE n", "LOAD FROM 'x'"])
)
def test_the_guard_never_admits_a_clause_that_follows_what_it_admits(middle, clause):
    with suppress(QueryError):
        admitted = read_only(f"MATCH (n) {middle}")
        assert read_only(admitted) == admitted.strip()
        with pytest.raises(QueryError):
            read_only(f"{admitted}\nWITH n {clause}")


@settings(max_examples=60)
@given(st.data())
def test_graph_files(library, tmp_path, data):
    graph = json.loads(to_json(studio()))
    (tmp_path / "g.json").write_text(json.dumps(mutated(graph | {"scenes": graph["scenes"][4:6]}, data)))
    report = library.import_graph(tmp_path / "g.json")
    assert report.imported + len(report.errors) == 1


STAR = [{"video_id": "V", "question_id": "Interaction_T1_1", "question": "Who?", "start": 0, "end": 2,
         "answer": "a", "choices": [{"choice_id": 0, "choice": "a"}],
         "situations": {"000010": {"rel_pairs": [["o000", "o019"]],
                                   "rel_labels": ["r003"], "actions": ["a004"]}}}]  # fmt: skip
AGQA = {"V": {"c1/1": {"type": "action", "charades": "c001", "phrase": "holding a cup", "start": 0, "end": 2},
              "000010": {"type": "frame", "id": "000010", "secs": 0.4, "objects": {"vertices": []}}}}  # fmt: skip


@settings(max_examples=60)
@given(st.data())
def test_data_sets(library, tmp_path, data):
    (tmp_path / "fps.json").write_text('{"V": 25}')
    (tmp_path / "star.json").write_text(json.dumps(mutated(STAR, data)))
    (tmp_path / "agqa.pkl").write_bytes(pickle.dumps(mutated(AGQA, data)))
    for read in (
        lambda: library.import_star(tmp_path / "star.json", fps=tmp_path / "fps.json"),
        lambda: library.import_agqa(tmp_path / "agqa.pkl"),
    ):
        with suppress(VqaError):
            assert read().imported <= 4
    with suppress(VqaError):
        assert len(read_question_set(tmp_path / "star.json").examples) <= 4


@settings(max_examples=200)
@given(st.binary(max_size=40) | st.text('objects=[]"{,}a \n', max_size=30).map(str.encode))
def test_bytes_as_any_file(library, tmp_path, content):
    (file := tmp_path / "input").write_bytes(content)
    assert not library.import_graph(file).imported
    with suppress(VqaError):
        assert "person" in load_vocabulary(file).objects
    with suppress(VqaError):
        assert not library.import_agqa(file).imported
    with suppress(VqaError):
        assert not read_question_set(file).examples
