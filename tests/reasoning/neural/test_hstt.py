import numpy as np
import pytest
from hypothesis import given, settings

from tests.stories import sample_of, story, studio
from tests.strategies import graphs
from vqa.graph import Object, Relation
from vqa.reasoning.neural.checkpoint import build
from vqa.reasoning.neural.config import ACTION, OBJECT, RELATION, SCENE, HsttConfig
from vqa.reasoning.neural.hstt.structure import attention_mask, downward_edges, search_order


def two_frames():
    graph = story("two", 2, {"man": "man", "cup": "cup"}, [("taking a cup", "take", "man", "cup", 0, 2)])
    for scene in graph.scenes:
        scene.objects = [Object("man"), Object("cup")]
    graph.entities[0].score = 0.6
    graph.scenes[0].relations = [Relation("man", "touching", "cup", 0.5), Relation("man", "looking at", "cup", 0.9)]
    graph.scenes[1].relations = [Relation("man", "holding", "cup")]
    return sample_of(graph, "What happens?", None, HsttConfig())


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("bfs", "taking, 0, 1, looking 0, touching 0, holding 1, cup 0, man 0, cup 1, man 1"),
        ("dfs", "taking, 0, looking 0, cup 0, man 0, touching 0, 1, holding 1, cup 1, man 1"),
    ],
)
def test_search_takes_earlier_and_then_more_confident_nodes_first(kind, expected):
    sample = two_frames()
    names = [
        {ACTION: words[0], SCENE: f"{frame}", RELATION: f"{words[len(words) > 1]} {frame}"}.get(
            level, f"{words[0]} {frame}"
        )
        for words, level, frame in zip(
            map(str.split, sample.labels), sample.levels, sample.selection.frames, strict=True
        )
    ]
    assert ", ".join(names[n] for n in search_order(sample, downward_edges(sample), kind).argsort()) == expected


@settings(max_examples=25)
@given(graphs())
def test_the_mask_joins_a_level_and_otherwise_follows_edges(graph):
    sample = sample_of(graph, "Who opened the door?", None, HsttConfig())
    edges, levels, frames = downward_edges(sample), sample.levels, sample.selection.frames
    mask = attention_mask(levels, edges, "edges")
    assert (mask == mask.T).all()
    for one, other in np.ndindex(mask.shape):
        pair = levels[one], levels[other]
        if pair[0] == pair[1]:
            assert mask[one, other]
        elif pair == (ACTION, SCENE):
            assert mask[one, other] == (
                sample.spans[one, 0] <= sample.selection.times[frames[other]] <= sample.spans[one, 1]
            )
        elif pair == (SCENE, RELATION):
            assert mask[one, other] == (frames[one] == frames[other])
        elif pair == (RELATION, OBJECT):
            assert mask[one, other] == (
                frames[one] == frames[other] and sample.labels[other] in sample.labels[one].split()
            )
        elif pair[0] > pair[1]:
            assert not mask[one, other]
    assert attention_mask(levels, edges, "random-inter").sum() == mask.sum()
    assert sorted(search_order(sample, edges, "dfs")) == list(range(1, len(levels) + 1))


def test_a_dropped_level_has_no_nodes():
    config = HsttConfig(without=("object", "relation", "action"))
    assert set(sample_of(studio(), "Who ate?", None, config).levels) == {SCENE}


def test_words_get_the_level_of_their_part_of_speech():
    model = build(HsttConfig(), "cpu")
    [prepared] = model.prepare([sample_of(studio(), "Did the boy sit on the stool?", None, model.config)])
    assert prepared.texts[0][:, 1].tolist() == [0, 0, 0, OBJECT, ACTION, RELATION, 0, OBJECT, 0]
