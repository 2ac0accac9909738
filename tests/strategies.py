"""Random graphs for property tests."""

from hypothesis import strategies as st

from tests.stories import story
from vqa.graph.validate import complete

DURATION = 40
AGENTS = ["man", "woman"]
THINGS = ["door", "box", "window"]
VERBS = {"open": ("opening", "opened"), "wash": ("washing", "washed"), "kick": ("kicking", "kicked")}

events = st.tuples(st.sampled_from(AGENTS), st.sampled_from(sorted(VERBS)), st.sampled_from(THINGS))


@st.composite
def graphs(draw):
    """Actions overlap freely, but start at different times, and one never overlaps a repeat of itself."""
    actions = []
    for start in draw(st.lists(st.integers(0, DURATION - 7), min_size=1, max_size=9, unique=True)):
        (agent, verb, thing), end = draw(events), start + draw(st.integers(1, 7))
        if not any(a[1:4] == (verb, agent, thing) and a[4] <= end and start <= a[5] for a in actions):
            actions.append((f"{VERBS[verb][0]} a {thing}", verb, agent, thing, start, end))
    spans = st.tuples(st.integers(0, DURATION), st.integers(0, DURATION)).map(sorted)
    holds = draw(st.lists(st.tuples(st.sampled_from(AGENTS), st.sampled_from(THINGS), spans), max_size=3))
    relations = [(agent, "holding", thing, *span) for agent, thing, span in holds]
    return complete(story("random", DURATION, {name: name for name in AGENTS + THINGS}, actions, relations))
