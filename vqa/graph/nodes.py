"""The graph's nodes: entities, the scenes that show them, their relations, actions, and other timed signals."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

Source = Literal["pixels", "labels"]
Dating = Literal["user", "timezone", "day", "user day"]
Score = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=1e7)]
LONGEST_LABEL = 500
ONWARDS = " \u2026 "  # between the first and the last value of a clock on screen
Label = Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_LABEL)]
Box = tuple[float, float, float, float]  # x1, y1, x2, y2 in 0..1 of the upright picture


class _Node(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


class Video(_Node):
    name: Label
    duration: Seconds
    id: str = ""
    source: Source = "labels"
    path: str | None = None
    recorded_at: datetime | None = None
    settings: str | None = None  # JSON: what the video was read with
    encoder: str | None = None  # the model behind the embeddings
    # `recorded_at` was set by the user, or was read in a zone that they gave, or is only the start of the right day.
    dated_by: Dating | None = None

    @property
    def is_dated_by_user(self) -> bool:
        return self.dated_by in ("user", "user day")

    @property
    def has_only_a_day(self) -> bool:
        return self.dated_by in ("day", "user day")


class Entity(_Node):
    """One thing followed through time. Missing times are taken from where it appears."""

    id: Label
    label: Label
    start: Seconds | None = None
    end: Seconds | None = None
    score: Score = 1.0
    kind: Label | None = None  # a narrower name, such as "woman" for a person
    colour: Label | None = None  # of a person, that of their clothes
    embedding: bytes | None = None


class Object(_Node):
    """An entity as one scene shows it."""

    entity: str
    box: Box | None = None
    score: Score = 1.0
    embedding: bytes | None = None  # of a person's upper body


class Relation(_Node):
    subject: str
    predicate: Label
    target: str
    score: Score = 1.0


class Scene(_Node):
    """One sampled frame; its label is the place."""

    t: Seconds
    label: Label | None = None
    objects: list[Object] = []
    relations: list[Relation] = []
    score: Score = 1.0
    embedding: bytes | None = None


class Action(_Node):
    label: Label
    verb: Label
    start: Seconds
    end: Seconds
    agent: str | None = None
    target: str | None = None
    score: Score = 1.0


class Signal(_Node, kw_only=True):
    """The base of a node type that belongs to a stretch of time and to no other node."""

    start: Seconds
    end: Seconds


class Shot(Signal):
    """From one cut to the next, or a part of a long take."""

    caption: Label | None = None
    take: Annotated[int, Meta(ge=0, le=10**7)] | None = None  # the parts of one take share its number


class Speech(Signal):
    """A sentence that was heard, or one subtitle."""

    text: Label
    language: Label | None = None  # such as "en"
    score: Score = 1.0


class Sound(Signal):
    """A stretch that isn't silent."""

    voice: Score = 0.0  # the chance that a voice is among what is heard


class ScreenText(Signal):
    """One line of writing, for as long as it stays in view."""

    text: Label
    box: Box | None = None
    score: Score = 1.0


class Greyscale(Signal):
    """A stretch without colour, such as a night camera's."""


class Gap(Signal):
    """A stretch of which some or all couldn't be read. The lost end of a file has no length in the video."""

    cause: Label
    missing: Seconds = 0.0


class Nodes(Struct, kw_only=True):
    """Scenes are in time order; other nodes name entities by id."""

    video: Video
    entities: list[Entity] = []
    actions: list[Action] = []
    scenes: list[Scene] = []
    signals: dict[str, list[Signal]] = {}  # by the name of their list in the schema; none is empty
