"""Our HetEdgeGAT against DGL's, forward and backward, on the same batches of simulated graphs.

python -m benchmarks.gnn
"""

from functools import partial
from statistics import median

import torch

from benchmarks.timing import each
from vqa.reasoning.neural import checkpoint
from vqa.reasoning.neural.ghr.dgl_layer import through_dgl
from vqa.reasoning.neural.ghr.edge_gat import EdgeGat
from vqa.reasoning.neural.ghr.frames import join
from vqa.reasoning.neural.ghr.model import TYPED_ENDS
from vqa.training import corpus, presets
from vqa.training.lessons import Lessons


def main() -> None:
    data = corpus.simulated(320, 0, lambda *_: None)
    for preset in ("small", "paper"):
        config, recipe = presets.plan("ghr", preset, {"text_encoder": presets.plan("ghr")[0].text_encoder})
        lessons = Lessons(checkpoint.build(config, "cpu"), data.graphs, data.training).at(range(len(data.training)))
        graphs = [prepared.graphs for prepared, _ in lessons]
        parts = (graphs[first : first + recipe.batch] for first in range(0, len(graphs), recipe.batch))
        batches = [join(part, 1, 1, torch.device("cpu"))[2] for part in parts]
        inputs = [
            (*(torch.randn(sum(n), config.width, requires_grad=True) for n in (b.vertices_per_type, b.per_type)), b)
            for b in batches
        ]
        layers = [EdgeGat(config.width, config.heads, TYPED_ENDS) for _ in range(2)]

        def step(run: object, given: tuple, layers: list[EdgeGat] = layers) -> None:
            x, e, edges = given
            for layer in layers:
                x = run(layer, x, e, edges)
            x.square().mean().backward()

        ours, theirs = (median(each(partial(step, run), inputs * 3)) for run in (EdgeGat.forward, through_dgl))
        print(f"{preset}: {ours * 1e3:.1f} ms, DGL {theirs * 1e3:.1f} ms, {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
