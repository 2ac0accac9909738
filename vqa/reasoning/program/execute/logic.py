"""And, and not, on lists of hits."""

from dataclasses import replace

from vqa.reasoning.program.execute.hits import Hit, best_score
from vqa.reasoning.temporal import overlap


def both(hits: list[Hit], others: list[Hit], *, same_agent: bool, at_once: bool, alone: float) -> list[Hit]:
    """Each hit joined with its best partner. One without any keeps the share `alone` of its score."""
    joined = []
    for hit in hits:
        partners = _partners(hit, others, same_agent, at_once)
        if not partners:
            joined.append(replace(hit, score=alone * hit.score))
            continue
        other = max(partners, key=lambda partner: (partner.score, overlap(hit.span, partner.span)))
        inner, outer = (max, min) if overlap(hit.span, other.span) > 0 else (min, max)
        start, end = inner(hit.start, other.start), outer(hit.end, other.end)
        score = min(hit.score, other.score)
        joined.append(replace(hit, score=score, start=start, end=end, support=(*hit.support, other.fact)))
    return joined


def unless(hits: list[Hit], others: list[Hit], *, same_agent: bool, at_once: bool) -> list[Hit]:
    doubts = (best_score(_partners(hit, others, same_agent, at_once)) for hit in hits)
    return [replace(hit, score=min(hit.score, 1 - doubt)) for hit, doubt in zip(hits, doubts, strict=True)]


def _partners(hit: Hit, others: list[Hit], same_agent: bool, at_once: bool) -> list[Hit]:
    """Those of `others` with the same thing in the gap and, where asked, the same agent and a shared time."""
    agent = hit.fact.agent if same_agent else None
    return [
        other
        for other in others
        if (not hit.filler or not other.filler or hit.filler.key == other.filler.key)
        and (not agent or other.fact.agent in (agent, None))
        and (not at_once or overlap(hit.span, other.span) > 0)
    ]
