"""What a question is, and what comes back."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, cast

import msgspec

from vqa.errors import UsageError
from vqa.graph import Box
from vqa.graph.timeline import seconds

MAX_QUESTION_LENGTH = 600
MAX_CHOICES = 100
MAX_TURNS = 1000

Value = bool | int | float | None  # yes or no; a count; the seconds of a duration or of a time

_MISNAMED = {"from": "start", "to": "end", "choice": "choices", "options": "choices"}


class Turn(msgspec.Struct, frozen=True):
    """An earlier question, with its answer."""

    question: str
    answer: str | None = None


class Question(msgspec.Struct, frozen=True, kw_only=True):
    """One line of a batch. Times are seconds, or text such as "1:05"."""

    video: str
    question: str
    id: str | int | None = None
    choices: list[str] | None = None
    start: float | str | None = None
    end: float | str | None = None
    history: list[Turn | tuple[str, str | None]] | None = None  # oldest first
    now: float | str | None = None  # the time that "now" means

    def turns(self) -> list[tuple[str, str | None]]:
        return [(turn.question, turn.answer) if isinstance(turn, Turn) else turn for turn in self.history or ()]

    def check(self) -> None:
        texts = [self.question, *(self.choices or ())]
        if not all(text.strip() for text in texts):
            raise UsageError("the text, or one of the choices, is empty")
        if any(len(text) > MAX_QUESTION_LENGTH for text in texts):
            raise UsageError(f"a question or choice may have at most {MAX_QUESTION_LENGTH} characters")
        if re.search("[\ud800-\udfff]", "".join([*texts, *(text or "" for turn in self.turns() for text in turn)])):
            raise UsageError("the question isn't valid Unicode text")
        if len(texts) > MAX_CHOICES + 1:
            raise UsageError(f"a question may have at most {MAX_CHOICES} choices")
        if len(turns := self.turns()) > MAX_TURNS:
            raise UsageError(f"a history may have at most {MAX_TURNS} turns; give the latest")
        if not all(0 < len(asked.strip()) <= MAX_QUESTION_LENGTH for asked, _ in turns):
            raise UsageError(f"each question of a history must have 1 to {MAX_QUESTION_LENGTH} characters")
        self.window()
        if self.now is not None:
            seconds(self.now)

    def window(self) -> tuple[float, float]:
        start = 0.0 if self.start is None else seconds(self.start)
        end = math.inf if self.end is None else seconds(self.end)
        if end <= start:
            raise UsageError(f"the window's end ({end:g} s) must come after its start ({start:g} s)")
        return start, end


def as_history(turns: object) -> list[Turn | tuple[str, str | None]] | None:
    """From what a Python caller gives: pairs or mappings, in which an answer may be an `Answer`."""

    def plain(item: object) -> object:
        if isinstance(item, Mapping):
            return {key: plain(value) for key, value in item.items()}
        return (
            list(map(plain, item))
            if isinstance(item, list | tuple)
            else item.answer
            if isinstance(item, Answer)
            else item
        )

    try:
        return cast(Any, msgspec.convert(plain(turns), list[Turn | tuple[str, str | None]] | None))
    except msgspec.ValidationError as cause:
        raise UsageError(f"the history must be a list of (question, answer) pairs: {cause}") from cause


def check_fields(names: Iterable[str]) -> None:
    """A question line may have fields of the user's own, but not ones that were surely meant to be ours."""
    for name in names:
        if meant := _MISNAMED.get(name):
            raise UsageError(f'a question has no field "{name}"; write "{meant}"')


class Sighting(msgspec.Struct, frozen=True):
    t: float
    label: str
    box: Box
    entity: str


class Evidence(msgspec.Struct, frozen=True, omit_defaults=True):
    start: float
    end: float
    label: str
    boxes: tuple[Sighting, ...] = ()
    video: str | None = None  # set in answers across the library
    video_id: str | None = None


class Found(msgspec.Struct, frozen=True):
    """A moment that a search turned up."""

    video: str
    id: str
    start: float
    end: float
    label: str | None  # the graph's words for it, or the video's own; None when only the pictures match
    score: float
    matched: Literal["pictures", "label", "speech", "text", "caption"] = "pictures"
    exact: bool = False  # whether those words hold the search's own, in its order


class Step(msgspec.Struct, frozen=True):
    operation: str
    nodes: list[str]


class AttentionMap(msgspec.Struct, frozen=True):
    words: list[str]
    nodes: list[str]
    weights: list[list[float]]  # (words, nodes)


class Explanation(msgspec.Struct, frozen=True, omit_defaults=True):
    tokens: list[tuple[str, str | None]]  # each word with its graph level
    program: str
    steps: list[Step]
    attention: AttentionMap | None = None  # from HSTT


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    """`answer` is None when the graph can't support one; `reason` then says why."""

    answer: str | None
    confidence: float
    model: str
    evidence: list[Evidence]
    reason: str | None = None
    videos: list[str] | None = None  # the matching videos, in answers across the library
    explanation: Explanation | None = None
    value: Value = None
    ids: list[str] | None = None  # of `videos`

    @property
    def is_negative(self) -> bool:
        """No, or a count of none."""
        return isinstance(self.value, int) and not self.value

    def to_dict(self) -> dict[str, Any]:
        return dict(msgspec.json.decode(msgspec.json.encode(msgspec.structs.replace(self, value=None))))


def value_of(reply: str | None) -> Value:
    """For a model whose answers are text to begin with."""
    return int(reply) if reply and reply.isdecimal() else {"yes": True, "no": False}.get(str(reply).lower())
