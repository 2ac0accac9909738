"""The graph isomorphism layer with edge features, which the paper compares with."""

from torch import Tensor, nn

from vqa.reasoning.neural.ghr.frames import Edges


class Gine(nn.Module):
    """out = MLP(x + the sum over incoming edges of ReLU(x_source + e)), with x (V, D) and e (E, D)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, x: Tensor, e: Tensor, edges: Edges) -> Tensor:
        messages = (x.index_select(0, edges.source) + e).relu()
        return self.mlp(x.index_add(0, edges.target, messages.to(x.dtype)))
