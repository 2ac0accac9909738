from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqa import QueryError
from vqa.graphstore.guard import read_only


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (a:Action) WHERE a.label = 'delete; set the table' RETURN a.label AS `create`",
        "MATCH (n) RETURN n.set, {call: 1}, $delete",
        r"RETURN 'C:\\Users', duration.between(date(), datetime.truncate('day', datetime()))",
        "RETURN vector.similarity.cosine([1], [1])",
        'RETURN "it\'s // no comment"',
    ],
)
def test_keywords_as_text_and_names_are_fine(query):
    assert read_only(query + ";") == query


@pytest.mark.parametrize(
    "query",
    [
        "",
        "RETURN 'open",
        "RETURN apoc.text.join([], '')",
        r"RETURN '\u0027'",
        r"RETURN '\\\u0027'",
        "RETURN apoc.duration.between(1, 2)",
        "RETURN my.vector.similarity.cosine(1, 2)",
        "RETURN `apoc`.date.truncate(1)",
        "RETURN 1 // x\rCALL db.labels()",
        "RETURN " + "(" * 99,
    ],
)
def test_refusals(query):
    with pytest.raises(QueryError):
        read_only(query)


@given(st.lists(st.sampled_from([" ", "\n", "/**/", "/* ' */", "// '\n"]), min_size=1).map("".join))
def test_no_spacing_hides_a_file_read(gap):
    with pytest.raises(QueryError):
        read_only(f"WITH 1 AS x{gap}lOaD{gap}FROM 'f' RETURN *")


@given(st.text("RETURN '\"`/*\\;(.1\n", max_size=30))
def test_what_is_admitted_is_admitted_unchanged_a_second_time(tail):
    admitted = None
    with suppress(QueryError):
        admitted = read_only(f"RETURN {tail}")
    assert admitted is None or read_only(admitted).split() == admitted.split()


@pytest.mark.parametrize("value", ["range(1, 3000000000)", "lpad('a', 3000000000, 'x')"])
def test_one_huge_value_is_stopped_and_the_next_query_runs(studio_library, value):
    with pytest.raises(QueryError, match=r"memory|took over"):
        studio_library.cypher(f"RETURN size({value})", timeout=0.2)
    assert studio_library.cypher("RETURN 1").rows == [[1]]
