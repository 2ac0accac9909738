import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.stories import story
from vqa.graph.validate import complete
from vqa.reasoning.facts import Facts
from vqa.reasoning.vlm.frames import FRAMES, choose_times


@given(st.integers(1, 600), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_a_few_frames_from_the_scope_with_any_clear_peak_among_them(duration, one, other, seed):
    facts = Facts(complete(story("long", duration, {})))
    start, end = sorted((one * duration, other * duration))
    relevance = np.random.default_rng(seed).random(duration).astype(np.float32)
    inside = np.flatnonzero((facts.times >= start) & (facts.times <= end))
    relevance[peak := inside[seed % len(inside)] if len(inside) else 0] = 3
    times = choose_times(facts, [(start, end)], relevance)
    assert 1 <= len(times) == len(set(times)) <= FRAMES
    assert all(start - 0.06 <= t <= min(end + 0.01, duration) for t in times)
    assert len(inside) < FRAMES or times[0] == facts.times[peak]
