"""What follows what in the library's videos."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

_REACH = 8.0  # seconds after an action's end at which a successor counts half


class Habits:
    """Every method leaves out the video `but`, so that its own future is never used."""

    def __init__(self, actions: Iterable[tuple[str, float, float, str, str]]) -> None:
        self._videos: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
        self._instances: dict[str, list[tuple[str, float, float]]] = defaultdict(list)
        self._verbs: dict[str, str] = {}
        for video, start, end, label, verb in sorted(actions):
            self._videos[video].append((start, end, label))
            self._instances[label].append((video, start, end))
            self._verbs[label] = verb
        self._all_successors = cache(lambda label: self._successors(self._instances.get(label, [])))

    def frequencies(self, but: str) -> dict[tuple[str, str], float]:
        """Each (label, verb) with its share of all actions."""
        own = Counter(label for *_, label in self._videos.get(but, ()))
        counts = {label: len(found) - own[label] for label, found in self._instances.items()}
        total = sum(counts.values())
        return {(label, self._verbs[label]): count / total for label, count in counts.items() if count}

    def following(self, label: str, but: str) -> dict[str, float]:
        """How likely each action is to come soon after `label`."""
        own = [(but, start, end) for start, end, other in self._videos.get(but, ()) if other == label]
        mine = self._successors(own)
        seen = len(self._instances.get(label, ())) - len(own)
        return {other: max(0.0, weight - mine.get(other, 0.0)) / (seen + 1) for other, weight in self._all_successors(label).items()}

    def outlasts(self, label: str, seconds: float, but: str) -> float:
        """The chance that an action of this kind lasts longer than `seconds`."""
        lengths = [end - start for video, start, end in self._instances.get(label, ())[:300] if video != but]
        guess = 1 / (1 + (seconds / 4) ** 2)
        return (sum(length > seconds for length in lengths) + guess) / (len(lengths) + 1)

    def _successors(self, instances: list[tuple[str, float, float]]) -> dict[str, float]:
        weights: dict[str, float] = defaultdict(float)
        for video, start, end in instances:
            later = (action for action in self._videos[video] if action[0] > start)
            for rank, (other_start, _, other) in zip(range(12), later, strict=False):
                weights[other] += 0.8**rank / (1 + max(0.0, other_start - end) / _REACH)
        return dict(weights)
