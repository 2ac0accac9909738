"""One file a stage."""

from typing import Any

from vqa.ingest.stage import Stage
from vqa.ingest.stages.actions import ActionStage
from vqa.ingest.stages.objects import ObjectStage
from vqa.ingest.stages.places import PlaceStage
from vqa.ingest.stages.relations import RelationStage
from vqa.ingest.stages.screen_text import ScreenTextStage
from vqa.ingest.stages.shots import ShotStage
from vqa.ingest.stages.speech import SpeechStage

# Each comes after those that it needs.
STAGES: list[type[Stage[Any]]] = [
    ScreenTextStage,  # first, so that the VLM is never shown a written order
    ObjectStage,
    PlaceStage,
    ActionStage,
    RelationStage,
    SpeechStage,
    ShotStage,
]
