"""Splits a sequence of vectors where it changes."""

import numpy as np

from vqa.encoders.vectors import Vectors


def segments(vectors: Vectors, least_cost: float, *, most: int | None = None, fullest: float = np.inf) -> list[int]:
    """The first row of each part of (N, D). Neighbours are joined by Ward's method, cheapest first.

    Joining stops at `least_cost`, once there are at most `most` parts. A part counts as `fullest` rows at most, so that
    slow drift doesn't split long ones.
    """
    sums, sizes = vectors.astype(np.float32), np.ones(len(vectors))
    after, before = list(range(1, len(vectors) + 1)), list(range(-1, len(vectors)))

    def cost(row: int) -> float:
        """Of joining the part that starts there to the one before it."""
        if not 0 < row < len(sums):
            return np.inf
        gap = sums[row] / sizes[row] - sums[before[row]] / sizes[before[row]]
        return float(gap @ gap) / sum(1 / min(sizes[n], fullest) for n in (row, before[row]))

    costs, left = np.array([cost(row) for row in range(len(sums) + 1)]), len(sums)
    while left > 1 and (costs[row := int(costs.argmin())] < least_cost or left > (most or left)):
        first, following = before[row], after[row]
        sums[first], sizes[first] = sums[first] + sums[row], sizes[first] + sizes[row]
        after[first], before[following], left = following, first, left - 1
        costs[[row, first, following]] = np.inf, cost(first), cost(following)
    return [0, *np.flatnonzero(np.isfinite(costs)).tolist()]
