"""A hit is one moment at which a condition holds, with a score. Here is the arithmetic on lists of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from vqa.graph.timeline import Span, merged
from vqa.language.syntax import Pick
from vqa.reasoning.facts import Fact, Filler
from vqa.reasoning.program import weights

_CLOSE_TO_BEST = 0.8
_MUTUAL = {"hug", "kiss", "fight", "shake"}  # each of the two does it, on one occasion


@dataclass(frozen=True, slots=True)
class Hit:
    fact: Fact
    score: float
    start: float
    end: float
    filler: Filler | None = None  # what stands in the gap
    aptness: float = 1.0  # among true hits, how well this one suits the time asked about
    support: tuple[Fact, ...] = ()  # other facts that it rests on
    direction: float = 1.0  # of a change read from stills: the chance that it is this one, and not its opposite

    @classmethod
    def of(cls, fact: Fact, weight: float = 1.0, filler: Filler | None = None) -> Hit:
        return cls(fact, fact.score * weight, fact.start, fact.end, filler)

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def value(self) -> float:
        return self.score * (weights.VALUE_BASE + weights.VALUE_OF_APTNESS * self.aptness)


def best_score(hits: Iterable[Hit]) -> float:
    return max((hit.score for hit in hits), default=0.0)


def ranked(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-round(hit.value, 6), hit.fact.kind == "relation", hit.start))


def strongest(hits: list[Hit]) -> list[Hit]:
    """Those close to the best, so that one rule serves exact and noisy scores."""
    bar = _CLOSE_TO_BEST * best_score(hits)
    return [hit for hit in hits if hit.score >= bar and hit.score > 0]


def total_time(hits: list[Hit]) -> float:
    return sum(end - start for start, end in merged([hit.span for hit in hits]))


def occasions(hits: list[Hit]) -> list[list[Hit]]:
    """Hits grouped into separate occasions, in time order. Actions count rather than the relations they imply."""
    actions = [hit for hit in hits if hit.fact.kind == "action"]
    exact = actions if best_score(actions) >= best_score(hits) else hits
    groups: list[list[Hit]] = []
    latest: dict[Hashable, list[Hit]] = {}
    for hit in sorted(exact, key=lambda hit: hit.span):
        key = tuple(filler.key for filler in hit.fact.fillers())
        key = tuple(sorted(key)) if hit.fact.senses & _MUTUAL else key
        if key in latest and hit.start < max(earlier.end for earlier in latest[key]):
            latest[key].append(hit)
        else:
            latest[key] = [hit]
            groups.append(latest[key])
    return groups


def by_filler(hits: list[Hit]) -> list[list[Hit]]:
    """Hits grouped by what fills the gap, in order of first appearance."""
    groups: dict[Hashable, list[Hit]] = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: hit.span):
        groups[hit.filler and hit.filler.key].append(hit)
    return list(groups.values())


def measure(hits: list[Hit], pick: Pick) -> float:
    """Greater is better by `pick`."""
    if isinstance(pick, int):
        lasting = all(hit.fact.kind == "relation" for hit in hits)
        latest = max(hit.end + hit.start / 1e6 if lasting else hit.start + hit.end / 1e6 for hit in hits)
        return -min(hit.start + hit.end / 1e6 for hit in hits) if pick > 0 else latest
    amount = total_time(hits) if pick in ("longest", "shortest") else len(occasions(hits))
    return amount if pick in ("longest", "most") else -amount


def picked(hits: list[Hit], pick: Pick) -> list[Hit]:
    """The first, last, longest, ... of the things in the gap, or of the occasions when there is no gap."""
    hits = strongest(hits)
    deeds = any(hit.filler and hit.filler.name == hit.fact.label for hit in hits) and isinstance(pick, int)
    groups = by_filler(hits) if hits and hits[0].filler and not deeds else occasions(hits)
    groups.sort(key=lambda group: -measure(group, pick))
    index = abs(pick) - 1 if isinstance(pick, int) else 0
    return groups[index] if index < len(groups) else []


def most_at_once(hits: list[Hit]) -> int:
    """The most different participants whose hits share a moment."""
    return max(
        (len({tuple(h.fact.fillers()) for h in hits if h.start <= hit.start < h.end}) for hit in hits), default=0
    )
