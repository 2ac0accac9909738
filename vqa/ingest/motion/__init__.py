"""Actions that show in how people move, and not in any one picture."""

from vqa.graph import Action
from vqa.ingest.motion import falls, interactions, travel
from vqa.ingest.motion.paths import paths_of
from vqa.ingest.tracking.features import VideoFeatures
from vqa.ingest.tracking.identities import Identity
from vqa.language.matching import LIKELY
from vqa.perception.scorer import PhraseScorer

LABELS = frozenset((falls.LABEL, *interactions.LABELS, *travel.LABELS))


def find_motions(identities: list[Identity], features: VideoFeatures, scorer: PhraseScorer) -> list[Action]:
    """With their chances, however low."""
    paths = [path for identity in identities for path in paths_of(identity, features, scorer)]
    found = interactions.interactions(paths, features.encounters, scorer)
    for path in paths:
        fallen = [*falls.falls(path)]
        found += [*fallen, *travel.travels(path, [fall for fall in fallen if fall.score >= LIKELY])]
    return found
