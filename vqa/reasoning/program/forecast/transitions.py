"""What follows what in the library's videos."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from vqa.reasoning.program import weights

_REACH = 8.0  # seconds after an action's end at which a successor counts half
_HORIZON = 60.0  # seconds after an action's end in which another counts as coming later
_DOUBT = 10  # videos' worth of belief that two actions have nothing to do with each other

Instance = tuple[str, float, float]  # video, start, end


class Transitions:
    """Every method leaves out the video `but`, so that its own future is never used."""

    def __init__(self, actions: Iterable[tuple[str, float, float, str, str]]) -> None:
        self._videos: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
        self._instances: dict[str, list[Instance]] = defaultdict(list)
        self._verbs: dict[str, str] = {}
        for video, start, end, label, verb in sorted(actions):
            self._videos[video].append((start, end, label))
            self._instances[label].append((video, start, end))
            self._verbs[label] = verb
        self._video_counts = Counter(label for found in self._videos.values() for label in {item[2] for item in found})
        self._all_next = cache(lambda label: self._next(self._instances.get(label, [])))
        self._all_later = cache(lambda label: self._later(self._instances.get(label, [])))

    def actions(self, but: str) -> dict[str, str]:
        """Each label with its verb."""
        return {label: self._verbs[label] for label in self._counts(but)}

    def following(self, label: str, but: str) -> dict[str, float]:
        """How likely each action is to come straight after `label`."""
        own = self._own(label, but)
        mine, seen = self._next(own), len(self._instances.get(label, ())) - len(own)
        return {
            other: round(weight - mine.get(other, 0.0), 6) / (seen + 1)
            for other, weight in self._all_next(label).items()
        }

    def lifts(self, label: str, but: str) -> dict[str, float]:
        """The log of how much likelier than usual each action is, later in a video that has `label`."""
        counts, everywhere, mine = (self._counts(but), self._all_later(label), self._later(self._own(label, but)))
        videos = len(self._videos) - (but in self._videos)
        lifts = {}
        for other, count in counts.items():
            usual = 0.5 * (count + 1) / (videos + 1)  # half of what a video has comes before
            lifts[other] = math.log(
                (everywhere[other] - mine[other] + _DOUBT * usual) / (counts[label] + _DOUBT) / usual
            )
        return lifts

    def _counts(self, but: str) -> Counter[str]:
        return self._video_counts - Counter({label for *_, label in self._videos.get(but, ())})

    def _own(self, label: str, video: str) -> list[Instance]:
        return [(video, start, end) for start, end, other in self._videos.get(video, ()) if other == label]

    def _next(self, instances: list[Instance]) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for video, start, end in instances:
            later = (action for action in self._videos[video] if action[0] > start)
            for rank, (other_start, _, other) in zip(range(weights.SUCCESSORS), later, strict=False):
                totals[other] += weights.SUCCESSOR_DECAY**rank / (1 + max(0.0, other_start - end) / _REACH)
        return dict(totals)

    def _later(self, instances: list[Instance]) -> Counter[str]:
        pairs = {
            (video, other)
            for video, start, end in instances
            for other_start, _, other in self._videos[video]
            if start < other_start < end + _HORIZON
        }
        return Counter(other for _, other in pairs)
