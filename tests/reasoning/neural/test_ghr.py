import importlib.util
import os

import pytest
import torch

from tests.stories import sample_of, studio
from vqa.graph.validate import complete
from vqa.reasoning.neural.checkpoint import build
from vqa.reasoning.neural.config import GhrConfig
from vqa.reasoning.neural.ghr.crn import Crn
from vqa.reasoning.neural.ghr.dgl_layer import through_dgl
from vqa.reasoning.neural.ghr.edge_gat import EdgeGat
from vqa.reasoning.neural.ghr.frames import EDGE_TYPES, frame_graphs, join
from vqa.reasoning.neural.ghr.model import TYPED_ENDS
from vqa.training.simulator import simulate

needs_dgl = pytest.mark.skipif(
    not importlib.util.find_spec("dgl") and not os.environ.get("VQA_REQUIRE_ALL"), reason="needs the dgl extra"
)


@needs_dgl
@pytest.mark.parametrize("typed", [True, False])
@pytest.mark.parametrize("videos", [slice(0, 12), slice(3, 4)])
def test_our_layer_gives_dgls_outputs_and_gradients(typed, videos):
    torch.manual_seed(0)
    samples = [sample_of(seen, "What happens?", None, GhrConfig()) for _, seen in simulate(12)[videos]]
    _, _, edges = join([frame_graphs(sample) for sample in samples], 200, 15, "cpu")
    edges = edges if typed else edges.untyped()
    layer = EdgeGat(32, 4, TYPED_ENDS if typed else [(0, 0)])
    torch.nn.init.normal_(layer.bias)
    x, e = (torch.randn(n, 32, requires_grad=True) for n in (sum(edges.vertices_per_type), len(edges.types)))
    weights = torch.randn(x.shape) / len(x) ** 0.5
    results = [
        (out, *torch.autograd.grad((out * weights).sum(), [x, e, *layer.parameters()]))
        for out in (layer(x, e, edges), through_dgl(layer, x, e, edges))
    ]
    torch.testing.assert_close(*results, atol=1e-5, rtol=0)


@needs_dgl
def test_dgl_answers_from_the_same_checkpoint(studio_library):
    ours, theirs = (studio_library.ask("studio", "What did the boy eat?", model="ghr", gnn=g) for g in ("torch", "dgl"))
    assert (theirs.answer, theirs.evidence) == (ours.answer, ours.evidence)
    assert theirs.confidence == pytest.approx(ours.confidence, abs=0.002)


@needs_dgl
def test_to_dgl_has_the_cypher_schema():
    graph = complete(studio())
    found = graph.to_dgl()
    assert found.num_nodes("Relation") == sum(len(scene.relations) for scene in graph.scenes)
    actions, entities = found.edges(etype=("Action", "TARGET", "Entity"))
    assert (found.labels["Action"][actions[-1]], found.labels["Entity"][entities[-1]]) == ("kicking a ball", "ball")
    assert found.nodes["Action"].data["t_start"][actions[-1]] == 45


def test_relations_become_edges_of_their_family_in_both_directions():
    sample = sample_of(studio(), "Is the cat under the bench?", None, GhrConfig())
    edges = frame_graphs(sample).edges
    families = {sample.labels[node]: EDGE_TYPES[kind][1] for kind, _, _, node, _ in edges}
    assert (families["cat under bench"], families["woman holding paintbrush"]) == ("spatial", "contact")
    assert {(one, other) for _, one, other, _, _ in edges} == {(other, one) for _, one, other, _, _ in edges}


def test_a_crn_unit_returns_two_items_fewer_and_is_random_only_in_training():
    unit, items, condition = Crn(6, 8, 1, gated=True), torch.randn(3, 6, 8), torch.randn(3, 8)
    assert unit(items, condition).shape == (3, 4, 8)
    assert not torch.equal(unit(items, condition), unit(items, condition))
    assert torch.equal(unit.eval()(items, condition), unit(items, condition))


def test_gradients_reach_the_gnn_through_hcrn():
    model = build(GhrConfig(word_links=False, clips=6, clip_frames=5), "cpu")
    samples = [sample_of(studio(), text, None, model.config) for text in ("Who ate?", "What was opened?")]
    model(model.prepare(samples))[:, 1].sum().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in model.layers.parameters())
