"""Actions that show in how people move, and not in any one picture."""

from vqa.graph import Action
from vqa.ingest.motion import falls, interactions, travel
from vqa.ingest.motion.paths import paths_of
from vqa.ingest.tracking.features import VideoFeatures
from vqa.ingest.tracking.identities import Identity
from vqa.language.matching import LIKELY
from vqa.perception.scorer import PhraseScorer

LABELS = frozenset((falls.LABEL, *interactions.LABELS, *travel.LABELS))

_PAUSE = 0.5  # seconds


def find_motions(identities: list[Identity], features: VideoFeatures, scorer: PhraseScorer) -> list[Action]:
    """With their chances, however low."""
    paths = [path for identity in identities for path in paths_of(identity, features, scorer)]
    found = interactions.interactions(paths, features.encounters, scorer)
    for path in paths:
        fallen = [*falls.falls(path)]
        found += [*fallen, *travel.travels(path, [fall for fall in fallen if fall.score >= LIKELY])]
    return _joined(found)


def _joined(actions: list[Action]) -> list[Action]:
    """One action for each unbroken run of likely ones that say the same, such as the bouts of a fight."""
    kept, latest = [], dict[tuple[str, str | None, str | None], Action]()
    for action in sorted(actions, key=lambda action: action.start):
        key = action.label, action.agent, action.target
        if action.score >= LIKELY and key in latest and action.start <= latest[key].end + _PAUSE:
            latest[key].end, latest[key].score = max(latest[key].end, action.end), max(latest[key].score, action.score)
        else:
            kept.append(action)
            latest |= {key: action} if action.score >= LIKELY else {}
    return kept
