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
LABELS = (*_PHRASES, "approaching")

# Chosen on half of the motion and web videos. A lead is a phrase's logit over the best harmless one's.
_LONGEST_PAUSE, _LONGEST_BOUT = 2.5, 6.0  # seconds
_CLEAREST = 2  # pictures that a lead is averaged over
_MARGIN, _BEFORE, _AFTER = 0.4, 1.2, 1.5  # seconds
_FRIENDLY_LEAD = Cue(0.5, 1.5, most=3.0)  # over the harmless, and nearly over the hostile
_NEARLY = 1.0
_FACE_TO_FACE = 1.5  # taken from kissing, which any two close faces suit
_HOSTILE_LEAD, _AGITATION = Cue(0.9, 1.4, most=2.0), Cue(0.22, 16.0, most=1.0)
_GLIMPSED = -1.0  # log odds of a fight in one picture
_KICK_LEAD = Cue(0.5, 3.0, most=3.0)  # over the other hostile phrases
_DRIVEN_BACK = Cue(0.33, 10.0, most=1.5)  # body heights: a push moves the whole body, and a punch the head
_STRUCK = Cue(0.1, 20.0, most=3.0)  # body heights by which one comes at the other
_APPROACH, _CAME_FROM = 3.0, Cue(0.8, 4.0, most=2.0)  # seconds; body heights


def interactions(paths: list[Path], encounters: list[Encounter], scorer: PhraseScorer) -> list[Action]:
    path_of = {track: path for path in paths for track in path.tracks}
    bouts = defaultdict[frozenset[Path], list[list[Encounter]]](list)
    for item in encounters:
        pair = frozenset(path_of[track] for track in item.people if track in path_of)
        own = bouts[pair]
        if not own or item.t - own[-1][-1].t > _LONGEST_PAUSE or item.t - own[-1][0].t > _LONGEST_BOUT:
            own.append([])
        own[-1].append(item)
    found = []
    for pair, own in bouts.items():
        for bout in own if len(pair) == 2 else ():
            one, other = sorted(pair, key=lambda path: path.who.id)
            found += _in_a_bout(one, other, bout, scorer) if one.who is not other.who else ()
    return found


def _in_a_bout(one: Path, other: Path, bout: list[Encounter], scorer: PhraseScorer) -> Iterator[Action]:
    logits = scorer.logits(np.array([item.embedding for item in bout]), [*_PHRASES.values(), *_HARMLESS])
    each = logits[:, : len(_PHRASES)] - logits[:, len(_PHRASES) :].max(axis=1, keepdims=True)
    curves, times = dict(zip(_PHRASES, each.T, strict=True)), np.array([item.t for item in bout])
    lead = {label: _clearest(curve) for label, curve in curves.items()}
    lead["kissing"] -= _FACE_TO_FACE
    hostility = np.max([curves[label] for label in (*_BLOWS, "fighting")], axis=0)
    friendly = max(_FRIENDLY, key=lambda label: lead[label])
    is_friendly = likelihood(_FRIENDLY_LEAD(lead[friendly] - max(0.0, _clearest(hostility) - _NEARLY)))
    curve = curves[friendly] if is_friendly > 0.5 else hostility
    peak, shown = float(times[curve.argmax()]), times[curve >= min(curve.max(), 0.0)]
    start, end = shown[0] - _MARGIN, shown[-1] + _MARGIN

    def advance(who: Path, whom: Path, since: float, until: float) -> float:
        """How far `who` moved towards the other, in their own height."""
        towards = np.sign(whom.across[whom.row(peak - _BEFORE)] - who.across[who.row(peak - _BEFORE)])
        height = np.median(who.boxes[:, 3] - who.boxes[:, 1])
        return float(towards * (who.across[who.row(until)] - who.across[who.row(since)]) / height)

    agent, target = sorted(((one, other), (other, one)), key=lambda pair: -advance(*pair, peak - _BEFORE, peak))[0]
    came = advance(agent, target, times[0] - _APPROACH, times[0])
    stays = len(bout) > 2 * _CLEAREST and abs(advance(agent, target, times[0], times[-1])) < came
    yield agent.action(
        "approaching", times[0] - _APPROACH, times[0], stays * likelihood(_CAME_FROM(came)), target.who.id
    )
    if is_friendly > 0.5:
        yield from (a.action(friendly, start, end, is_friendly, b.who.id) for a, b in ((one, other), (other, one)))
        return
    agitation = np.quantile([item.agitations.max() for item in bout], 0.75)
    is_hostile = likelihood(
        _HOSTILE_LEAD(_clearest(hostility)), _AGITATION(agitation), _GLIMPSED * (len(bout) < _CLEAREST)
    )
    yield from (a.action("fighting", start, end, is_hostile, b.who.id) for a, b in ((one, other), (other, one)))
    is_kick = likelihood(
        _KICK_LEAD(lead["kicking"] - max(lead[label] for label in ("punching", "pushing", "fighting")))
    )
    is_push = likelihood(_DRIVEN_BACK(-advance(target, agent, peak - _MARGIN, peak + _AFTER)))
    shares = dict(zip(_BLOWS, (is_kick, (1 - is_kick) * (1 - is_push), (1 - is_kick) * is_push), strict=True))
    blow = max(shares, key=lambda label: shares[label])
    struck = likelihood(_STRUCK(advance(agent, target, peak - _BEFORE, peak)))
    score = max(is_hostile, likelihood(_HOSTILE_LEAD(lead[blow]))) * struck * shares[blow]
    yield agent.action(blow, peak - _MARGIN, peak + _MARGIN, score, target.who.id)


def _clearest(curve: Vectors) -> float:
    return float(np.sort(curve)[-_CLEAREST:].mean())
