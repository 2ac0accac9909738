"""Runs an `EdgeGat`'s weights through DGL's `EdgeGATConv`."""

from functools import cache, lru_cache
from typing import Any

import torch
from torch import Tensor

from vqa.errors import UsageError, one_line
from vqa.graph.heterograph import import_dgl
from vqa.reasoning.neural.ghr.edge_gat import SLOPE, EdgeGat
from vqa.reasoning.neural.ghr.frames import Edges


def through_dgl(layer: EdgeGat, x: Tensor, e: Tensor, edges: Edges) -> Tensor:
    """The same as `layer(x, e, edges)`, with gradients for the same parameters."""
    conv, graph = _conv(x.shape[1], layer.heads), _heterograph(edges, tuple(layer.ends))
    vertices = x.float().split(edges.vertices_per_type)
    out = [torch.zeros_like(part) for part in vertices]
    for kind, ((source, target), features) in enumerate(zip(layer.ends, e.float().split(edges.per_type), strict=True)):
        weights = {
            "fc.weight": layer.vertex[kind], "fc_edge.weight": layer.edge[kind], "res_fc.weight": layer.residual[kind],
            "attn_l": layer.left[kind, None], "attn_r": layer.right[kind, None], "attn_edge": layer.along[kind, None],
            "bias": layer.bias[kind],
        }  # fmt: skip
        ends = vertices[source] if source == target else (vertices[source], vertices[target])
        with torch.autocast(x.device.type, enabled=False):
            found = torch.func.functional_call(conv, weights, (graph[str(kind)], ends, features), strict=True)
        out[target] = out[target] + found.flatten(1)
    return torch.cat(out)


def check_device(device: str) -> None:
    dgl = import_dgl()
    try:
        dgl.graph(([0], [0])).to(device)
    except (dgl.DGLError, KeyError) as cause:
        raise UsageError(f"this build of DGL can't use {device} ({one_line(cause)}); give --device cpu") from cause


@cache
def _conv(width: int, heads: int) -> Any:
    """Only its arithmetic is used, so it gets no weights of its own and draws no random numbers."""
    convolutions = import_dgl("dgl.nn")
    with torch.device("meta"):
        return convolutions.EdgeGATConv(
            width, width, width // heads, heads, negative_slope=SLOPE, residual=True, allow_zero_in_degree=True
        )


@lru_cache(maxsize=1)  # both layers use one graph
def _heterograph(edges: Edges, ends: tuple[tuple[int, int], ...]) -> Any:
    firsts = [sum(edges.vertices_per_type[:kind]) for kind in range(len(edges.vertices_per_type))]
    blocks = zip(ends, edges.source.split(edges.per_type), edges.target.split(edges.per_type), strict=True)
    links = {
        (str(one), str(kind), str(other)): (source - firsts[one], target - firsts[other])
        for kind, ((one, other), source, target) in enumerate(blocks)
    }
    return import_dgl().heterograph(links, {str(kind): count for kind, count in enumerate(edges.vertices_per_type)})
