"""What was read in each frame, as lines that last: each once, and spelled as most of its frames have it."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from vqa.graph import ScreenText
from vqa.graph.nodes import LONGEST_LABEL, ONWARDS
from vqa.ingest.writing.scanner import Reading, Sample
from vqa.perception.boxes import iou

# Chosen on the web, speech and Charades videos.
_MISSED = 3  # samples for which a line may be unreadable
_ALIKE_IN_PLACE, _ALIKE_ELSEWHERE, _SAME_PLACE = 0.6, 0.85, 0.3
_SAME_SIZE = 1.4
_STEADY, _CERTAIN = 0.95, 0.985
_LEAST_SCORE = 0.88
_CLOCK = re.compile(r"\d:\d\d")
_TICKS = {True: 3, False: 10}  # changes from which a clock, or any other number, is one line


class _Seen(NamedTuple):
    sample: int
    reading: Reading

    @property
    def key(self) -> str:
        return _key(self.reading.text)


def lines_of(samples: list[Sample], duration: float) -> list[ScreenText]:
    edges = [0.0, *(round((one[0] + other[0]) / 2, 2) for one, other in pairwise(samples)), duration]
    found = []
    for trail in _trails(samples):
        ticks = _ticks(trail)
        for seen in [trail] if ticks else _split(trail):
            votes = Counter[str]()
            for _, reading in seen:
                votes[reading.text] += reading.score  # type: ignore[assignment]
            text = ticks or votes.most_common(1)[0][0]
            agreeing = [s.reading for s in seen if ticks or s.key == _key(text)]
            if _is_real(text, score := fmean(reading.score for reading in agreeing), len(agreeing), len(seen)):
                x1, y1, x2, y2 = (round(float(edge), 3) for edge in agreeing[len(agreeing) // 2].box)
                span = {"start": min(edges[seen[0].sample], duration), "end": min(edges[seen[-1].sample + 1], duration)}
                found.append(ScreenText(text[:LONGEST_LABEL], (x1, y1, x2, y2), round(score, 3), **span))
    return sorted(found, key=lambda line: (line.start, (line.box or (0, 0))[1]))


def _is_real(text: str, score: float, agreeing: int, seen: int) -> bool:
    """Patterns are read as a few characters, unsurely, and differently in each frame."""
    length = len(_key(text)) + 2 * len(re.findall(r"[\u3040-\ud7af]", text))  # such a character is a syllable
    if agreeing == 1:
        return length >= 4 and score >= (_STEADY if length >= 6 and seen == 1 else _CERTAIN)
    return score >= (_LEAST_SCORE if length >= 4 else _STEADY if length == 3 else _CERTAIN)


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _shape(key: str) -> str:
    return re.sub(r"\d+", "0", key)


def _trails(samples: list[Sample]) -> list[list[_Seen]]:
    """Readings that are alike from one frame to the next."""
    trails, alive = list[list[_Seen]](), list[list[_Seen]]()
    for number, (_, readings) in enumerate(samples):
        alive = [trail for trail in alive if trail[-1].sample >= number - 1 - _MISSED]
        unchanged = {id(trail[-1].reading): trail for trail in alive}
        new = [reading for reading in readings if id(reading) not in unchanged]
        for reading in (reading for reading in readings if id(reading) in unchanged):
            unchanged.pop(id(reading)).append(_Seen(number, reading))
        free = list(unchanged.values())
        fits = [(_fit(r, trail[-1].reading), n, m) for n, r in enumerate(new) for m, trail in enumerate(free)]
        placed = set()
        for _, n, m in sorted((fit for fit in fits if fit[0]), reverse=True):
            if n not in placed and free[m][-1].sample < number:
                placed.add(n)
                free[m].append(_Seen(number, new[n]))
        born = [[_Seen(number, reading)] for n, reading in enumerate(new) if n not in placed]
        trails += born
        alive += born
    return trails


def _fit(one: Reading, other: Reading) -> float:
    """0 for two lines."""
    a, b = (_key(reading.text) for reading in (one, other))
    matcher, heights = SequenceMatcher(None, a, b), sorted(float(r.box[3] - r.box[1]) for r in (one, other))
    is_level = abs(one.box[1] - other.box[1]) < heights[1]
    overlap = float(iou(one.box, other.box)) if is_level else 0.0
    if overlap >= _SAME_PLACE:
        alike = max(matcher.ratio(), _ALIKE_IN_PLACE * (_shape(a) == _shape(b)))
        return alike + overlap if alike >= _ALIKE_IN_PLACE else 0.0
    has_moved = heights[1] <= _SAME_SIZE * heights[0] and matcher.quick_ratio() >= _ALIKE_ELSEWHERE
    return matcher.ratio() if has_moved and matcher.ratio() >= _ALIKE_ELSEWHERE else 0.0


def _ticks(trail: list[_Seen]) -> str:
    """For a clock or a counter, its first and last value. Else nothing."""
    shape = Counter(_shape(seen.key) for seen in trail).most_common(1)[0][0]
    alike = [seen for seen in trail if _shape(seen.key) == shape]
    values = Counter(seen.key for seen in alike)
    is_clock = sum(bool(_CLOCK.search(seen.reading.text)) for seen in alike) > len(alike) / 2
    if len(values) < _TICKS[is_clock] or max(values.values()) > 0.6 * len(alike):
        return ""
    return f"{alike[0].reading.text}{ONWARDS}{alike[-1].reading.text}"


def _split(trail: list[_Seen]) -> Iterator[list[_Seen]]:
    """ "Step 2" after "Step 1" is a new line: it is read surely, and the old one doesn't come back."""
    extents: dict[str, tuple[int, int]] = {}
    for key, group in groupby(range(len(trail)), lambda n: trail[n].key):
        run = list(group)
        if min(trail[n].reading.score for n in run) >= (_STEADY if len(run) > 1 else _CERTAIN):
            extents[key] = extents.get(key, (run[0],))[0], run[-1]
    first, reach, last = 0, -1, ""
    for key, (start, end) in sorted(extents.items(), key=lambda item: item[1]):
        if last and start > reach and not _is_misreading(trail[reach].reading.text, trail[start].reading.text):
            likeness = (SequenceMatcher(None, trail[n].key, key).ratio() for n in range(reach + 1, start))
            before = (SequenceMatcher(None, trail[n].key, last).ratio() for n in range(reach + 1, start))
            cut = start - sum(new > old for new, old in zip(likeness, before, strict=True))
            yield trail[first:cut]
            first = cut
        if end > reach:
            reach, last = end, key
    yield trail[first:]


def _is_misreading(one: str, other: str) -> bool:
    """Part of the line is hidden, or one character of a long word is off."""
    a, b = _key(one), _key(other)
    if (a in b or b in a) and not (_shape(a) == _shape(b) and a != b):
        return True
    words = [(x, y) for x, y in zip(one.casefold().split(), other.casefold().split(), strict=False) if x != y]
    return len(words) == 1 and all(
        len(x) == len(y) > 4 and _shape(x) != _shape(y) and np.not_equal([*x], [*y]).sum() == 1 for x, y in words
    )
