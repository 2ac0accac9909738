"""A transformer layer with edge-guided attention."""

from torch import Tensor, nn


class Layer(nn.Module):
    """x = Norm(x + softmax(Q K^T / sqrt(d) + M) V), then x = Norm(x + FeedForward(x)).

    x is (B, L, D). The mask M is (B, 1, L, L), with 0 where attention is allowed and -inf elsewhere.
    """

    def __init__(self, width: int, heads: int, expansion: int, dropout: float) -> None:
        super().__init__()
        self._heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, expansion * width), nn.ReLU(), nn.Linear(expansion * width, width)
        )
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.dropout = nn.Dropout(dropout)
        nn.init.xavier_normal_(self.project.weight, gain=1.3)

    def forward(self, x: Tensor, mask: Tensor, first: int | None = None) -> Tensor:
        """With `first`, only that many tokens are updated and returned."""
        query, key, value = self._split(x)
        attended = nn.functional.scaled_dot_product_attention(query[:, :, :first], key, value, mask[:, :, :first])
        x = self.norms[0](x[:, :first] + self.dropout(self.merge(attended.transpose(1, 2).flatten(2))))
        return self.norms[1](x + self.dropout(self.feed_forward(x)))

    def attention(self, x: Tensor, mask: Tensor) -> Tensor:
        """(B, heads, L, L)"""
        query, key, _ = self._split(x)
        return (query @ key.mT / query.shape[-1] ** 0.5 + mask).softmax(dim=-1)

    def _split(self, x: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.project(x).unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4).unbind())
