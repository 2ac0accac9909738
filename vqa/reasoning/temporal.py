"""What before, after and while mean. The program and the question generator both take it from here.

A is before B exactly when B is after A: it starts earlier. A fit of `LIKELY` or more means that a relation holds.
"""

import math

from vqa.graph.timeline import Span
from vqa.language.matching import LIKELY

# Fits, chosen on STAR's validation questions from labels and on the story sets.
ELSEWHEN = 0.1  # keeps what happens at the wrong time able to break a tie between choices
ENCLOSES = 0.6  # it starts earlier, and ends later too
_RUNS_INTO = 0.97
_ENDS_FIRST = 0.4  # of two that start together
_STARTS_DURING = 0.2
_LASTS_BEYOND = 0.8  # a state that holds during the anchor, and on the side that is asked about


def overlap(one: Span, other: Span) -> float:
    """The seconds in common; below 0, the pause between them."""
    return min(one[1], other[1]) - max(one[0], other[0])


def precedes(first: Span, second: Span) -> float:
    if first[0] < second[0]:
        return 1.0 if first[1] <= second[0] else _RUNS_INTO if first[1] <= second[1] else ENCLOSES
    if first[0] == second[0] and first[1] < second[1]:
        return _ENDS_FIRST
    return _STARTS_DURING if overlap(first, second) > 0 else ELSEWHEN


def coincides(one: Span, other: Span) -> bool:
    """They have some time in common. An instant on a border counts."""
    shared = overlap(one, other)
    return shared > 0 or (shared == 0 and (one[0] == one[1] or other[0] == other[1]))


def side(relation: str, anchor: Span) -> Span:
    """All the time before the anchor, or after it."""
    return (-math.inf, anchor[0]) if relation == "before" else (anchor[1], math.inf)


def order_fit(span: Span, relation: str, anchor: Span, *, lasting: bool) -> float:
    """For "before" and "after". What is `lasting`, as a state is, counts wherever any part of it lies."""
    fit = precedes(span, anchor) if relation == "before" else precedes(anchor, span)
    spills = lasting and overlap(span, side(relation, anchor)) > 0 and overlap(span, anchor) > 0
    return max(fit, _LASTS_BEYOND) if spills else fit


def holds(span: Span, relation: str, anchor: Span, *, lasting: bool = False) -> bool:
    if relation == "while":
        return coincides(span, anchor)
    return order_fit(span, relation, anchor, lasting=lasting) >= LIKELY
