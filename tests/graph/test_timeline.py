from hypothesis import given
from hypothesis import strategies as st

from tests.strategies import DURATION, graphs
from vqa.graph.timeline import clock, cut
from vqa.graph.validate import complete


@given(graphs(), st.integers(0, DURATION - 1), st.integers(1, DURATION))
def test_a_cut_is_a_valid_graph_with_just_what_overlaps(graph, start, length):
    end = min(start + length, DURATION)
    part = complete(cut(graph, start, end))
    assert [a.label for a in part.actions] == [a.label for a in graph.actions if a.start < end and a.end > start]
    assert all(start <= node.start <= node.end <= end for node in (*part.actions, *part.entities))
    assert len(part.scenes) == end - start


def test_clock():
    assert [clock(t) for t in (0, 25.04, 59.99, 3700)] == ["0:00.0", "0:25.0", "1:00.0", "1:01:40.0"]
