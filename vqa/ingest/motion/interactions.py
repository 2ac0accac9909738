"""What two people do with each other, from pictures of both and from how they move."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.graph import Action
from vqa.ingest.motion.paths import Path
from vqa.ingest.tracking.pairs import Encounter
from vqa.perception.scorer import Cue, PhraseScorer, likelihood

_FRIENDLY = {
    "shaking hands": "two people shaking hands",
    "hugging": "two people hugging",
    "kissing": "two people kissing",
}
_BLOWS = {label: f"a person {label} another person" for label in ("kicking", "punching", "pushing")}
_PHRASES = _FRIENDLY | _BLOWS | {"fighting": "two people fighting"}
_HARMLESS = [f"two people {deed}" for deed in "standing walking talking dancing sitting playing".split()]
LABELS, HOSTILE = (*_PHRASES, "approaching"), (*_BLOWS, "fighting")

# Chosen on half of the motion and web videos. A lead is a phrase's logit over the best harmless one's.
_LONGEST_PAUSE, _LONGEST_BOUT = 2.5, 6.0  # seconds
_CLEAREST = 2  # pictures that a lead is averaged over
_MARGIN, _BEFORE, _AFTER = 0.4, 1.2, 1.5  # seconds
_FRIENDLY_LEAD = Cue(0.5, 1.5, most=3.0)  # over the harmless, and nearly over the hostile
_NEARLY = 1.0
_FACE_TO_FACE = 1.5  # taken from kissing, which any two close faces suit
_HOSTILE_LEAD, _AGITATION = Cue(0.9, 1.4, most=2.0), Cue(0.22, 16.0, most=1.0)
_LIVELIER = 0.75  # the quantile of a bout that gives its agitation
_GLIMPSED = -1.0  # log odds of a fight in one picture
_KICK_LEAD = Cue(0.5, 3.0, most=3.0)  # over the other hostile phrases
_DRIVEN_BACK = Cue(0.33, 10.0, most=1.5)  # body heights: a push moves the whole body, and a punch the head
_STRUCK = Cue(0.1, 20.0, most=3.0)  # body heights by which one comes at the other
_UNSEEN_BLOW = 0.6  # the chance of a blow in a fight where neither does
_APPROACH, _STAYS, _CAME_FROM = 3.0, 1.5, Cue(0.8, 4.0, most=2.0)  # seconds; body heights


def interactions(paths: list[Path], encounters: list[Encounter], scorer: PhraseScorer) -> list[Action]:
    path_of = {track: path for path in paths for track in path.tracks}
    bouts = defaultdict[frozenset[Path], list[list[Encounter]]](list)
    for item in encounters:
        pair = frozenset(path_of[track] for track in item.people if track in path_of)
        own = bouts[pair]
        if not own or item.t - own[-1][-1].t > _LONGEST_PAUSE or item.t - own[-1][0].t > _LONGEST_BOUT:
            own.append([])
        own[-1].append(item)
    found: list[Action] = []
    for pair, own in bouts.items():
        for bout in own if len(pair) == 2 else ():
            one, other = sorted(pair, key=lambda path: path.who.id)
            found += _Bout(one, other, bout, scorer).actions() if one.who is not other.who else ()
    return found


class _Bout:
    """A few seconds in which the same two people are within reach."""

    def __init__(self, one: Path, other: Path, encounters: list[Encounter], scorer: PhraseScorer) -> None:
        self._pair, self._encounters = (one, other), encounters
        self._times = np.array([item.t for item in encounters])
        logits = scorer.logits(np.array([item.embedding for item in encounters]), [*_PHRASES.values(), *_HARMLESS])
        leads = logits[:, : len(_PHRASES)] - logits[:, len(_PHRASES) :].max(axis=1, keepdims=True)
        self._leads = dict(zip(_PHRASES, leads.T, strict=True))
        self._leads["kissing"] -= _FACE_TO_FACE

    def actions(self) -> Iterator[Action]:
        yield self._approach()
        hostility = np.max([self._leads[label] for label in HOSTILE], axis=0)
        label = max(_FRIENDLY, key=self._lead)
        is_friendly = likelihood(_FRIENDLY_LEAD(self._lead(label) - max(0.0, _clearest(hostility) - _NEARLY)))
        if is_friendly > 0.5:
            yield from self._mutual(label, self._leads[label], is_friendly)
            return
        agitation = np.quantile([item.agitations.max() for item in self._encounters], _LIVELIER)
        is_brief = len(self._times) < _CLEAREST
        is_hostile = likelihood(_HOSTILE_LEAD(_clearest(hostility)), _AGITATION(agitation), _GLIMPSED * is_brief)
        yield from self._mutual("fighting", hostility, is_hostile)
        yield self._blow(float(self._times[hostility.argmax()]), is_hostile)

    def _lead(self, label: str) -> float:
        return _clearest(self._leads[label])

    def _mutual(self, label: str, leads: Vectors, score: float) -> Iterator[Action]:
        shown = self._times[leads >= min(float(leads.max()), 0.0)]
        for agent, target in (self._pair, self._pair[::-1]):
            yield agent.action(label, shown[0] - _MARGIN, shown[-1] + _MARGIN, score, target.who.id)

    def _blow(self, t: float, is_hostile: float) -> Action:
        agent, target, came = self._mover(t - _BEFORE, t)
        is_kick = likelihood(
            _KICK_LEAD(self._lead("kicking") - max(map(self._lead, ("punching", "pushing", "fighting"))))
        )
        is_push = likelihood(_DRIVEN_BACK(-_advance(target, agent, t - _MARGIN, t + _AFTER)))
        shares = (is_kick, (1 - is_kick) * (1 - is_push), (1 - is_kick) * is_push)
        share, label = max(zip(shares, _BLOWS, strict=True))
        is_struck = _UNSEEN_BLOW + (1 - _UNSEEN_BLOW) * likelihood(_STRUCK(came))
        score = max(is_hostile, likelihood(_HOSTILE_LEAD(self._lead(label)))) * is_struck * share
        return agent.action(label, t - _MARGIN, t + _MARGIN, score, target.who.id)

    def _approach(self) -> Action:
        """Whoever merely passes by doesn't stay."""
        first, last = self._times[[0, -1]]
        agent, target, came = self._mover(first - _APPROACH, first)
        stays = last - first >= _STAYS and abs(_advance(agent, target, first, last)) < came
        return agent.action(
            "approaching", first - _APPROACH, first, stays * likelihood(_CAME_FROM(came)), target.who.id
        )

    def _mover(self, since: float, until: float) -> tuple[Path, Path, float]:
        """The one who came farther towards the other, the other, and how far."""
        ways = ((a, b, _advance(a, b, since, until)) for a, b in (self._pair, self._pair[::-1]))
        return max(ways, key=lambda way: way[2])


def _advance(who: Path, whom: Path, since: float, until: float) -> float:
    """How far `who` moved towards the other, in their own height."""
    towards = np.sign(whom.across[whom.row(since - _MARGIN)] - who.across[who.row(since - _MARGIN)])
    return float(towards * (who.across[who.row(until)] - who.across[who.row(since)]) / who.height)


def _clearest(curve: Vectors) -> float:
    return float(np.sort(curve)[-_CLEAREST:].mean())
