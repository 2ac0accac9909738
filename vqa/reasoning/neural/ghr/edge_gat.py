"""Graph attention with edge features, for one type of edge or several."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vqa.reasoning.neural.ghr.frames import Edges

SLOPE = 0.2


class EdgeGat(nn.Module):
    """For each type of edge, with z = W x and f = We e, and each head on its own:

        a = softmax over a vertex's incoming edges of LeakyReLU(a_l . z_source + a_r . z_target + a_e . f)
        out = sum of a (z_source + f) + W_res x + b

    The outputs of the types that end at a vertex's type are summed. `ends` gives each edge type's
    (source, target) vertex types. x is (V, D), e is (E, D) and the result is (V, D).
    """

    def __init__(self, width: int, heads: int, ends: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.heads, self.ends = heads, list(ends)
        matrices, vectors = (len(ends), width, width), (len(ends), heads, width // heads)
        self.vertex, self.edge, self.residual = (
            nn.Parameter(torch.randn(matrices) / (4 * width) ** 0.5) for _ in "123"
        )
        self.left, self.right, self.along = (nn.Parameter(torch.randn(vectors) / width**0.5) for _ in "123")
        self.bias = nn.Parameter(torch.zeros(len(ends), width))
        arrivals = nn.functional.one_hot(torch.tensor([target for _, target in ends])).T.float()
        self.register_buffer("arrivals", arrivals, persistent=False)  # (vertex types, edge types)

    def forward(self, x: Tensor, e: Tensor, edges: Edges) -> Tensor:
        heads, types, width = self.heads, len(self.ends), x.shape[1]

        def folded(attention: Tensor, weight: Tensor) -> Tensor:
            """a . (W x) is (a W) x, which needs no z: (types, heads, D)."""
            return (attention[..., None] * weight.unflatten(1, (heads, -1))).sum(dim=2)

        # The edges' types keep them in blocks, so each block is one product with no scattering.
        sources, features = x.index_select(0, edges.source).split(edges.per_type), e.split(edges.per_type)
        blocks = list(zip(sources, features, self.vertex, self.edge, folded(self.along, self.edge), strict=True))
        messages = torch.cat([torch.addmm(f @ we.T, source, w.T) for source, f, w, we, _ in blocks])
        ends = torch.cat([folded(self.left, self.vertex), folded(self.right, self.vertex)])
        terms = (x @ ends.flatten(0, 1).T).view(-1, heads)  # (V * 2 * types, heads)
        logits = (
            torch.cat([f @ along.T for _, f, _, _, along in blocks])
            + terms.index_select(0, edges.source * 2 * types + edges.types)
            + terms.index_select(0, (edges.target * 2 + 1) * types + edges.types)
        )
        groups = edges.target * types + edges.types
        attention = _softmax(nn.functional.leaky_relu(logits.float(), SLOPE), groups, len(x) * types)
        residuals = (self.arrivals @ self.residual.flatten(1)).view(-1, width, width)
        own = zip(x.split(edges.vertices_per_type), residuals, self.arrivals @ self.bias, strict=True)
        out = torch.cat([nn.functional.linear(*parts) for parts in own])
        weighted = (messages.view(-1, heads, width // heads) * attention[..., None]).flatten(1)
        return out.index_add_(0, edges.target, weighted.to(out.dtype))


def _softmax(logits: Tensor, groups: Tensor, count: int) -> Tensor:
    """(E, H) softmax within each of `count` groups."""
    empty = logits.new_zeros(count, logits.shape[1])
    peaks = empty.scatter_reduce(0, groups[:, None].expand_as(logits), logits.detach(), "amax", include_self=False)
    weights = (logits - peaks.index_select(0, groups)).exp()
    return weights / empty.index_add(0, groups, weights).index_select(0, groups)
