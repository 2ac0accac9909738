"""What every vision-language model is given, and gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from PIL import Image

from vqa.graph import Box


@dataclass(frozen=True)
class View:
    """A frame of a video, or a crop of one."""

    t: float
    box: Box | None = None
    hidden: tuple[Box, ...] = ()  # of the whole frame


@dataclass(frozen=True)
class Pictures:
    """Views of one video in time order. `load` decodes those that a model hasn't kept."""

    video: str  # its id
    views: tuple[View, ...]
    load: Callable[[Sequence[View]], list[Image.Image]] = field(compare=False)
    folder: Path | None = field(default=None, compare=False)  # where encodings may be kept


@dataclass(frozen=True)
class Prompt:
    """With `options`, the reply is the one of them that it begins with. Each is one word, such as "Yes" or "B"."""

    text: str
    options: tuple[str, ...] = ()
    lead: str = ""  # how the model is known to open such a reply, for back ends that can put words in its mouth
    most_tokens: int = 12
    avoid: tuple[str, ...] = ()  # words that it shouldn't start with, for the same back ends

    @property
    def plain(self) -> str:
        """The text, with nothing that a tokenizer would take for one of its control tokens."""
        return self.text.replace("<", "\u2039").replace(">", "\u203a").replace("[", "(").replace("]", ")")


@dataclass(frozen=True)
class Reply:
    text: str
    probability: float  # of the whole text; among the options when there are any
    shares: tuple[float, ...] = ()  # of each option


class Vlm(Protocol):
    def ask(self, pictures: Pictures, prompts: Sequence[Prompt]) -> list[Reply]:
        """Each prompt is answered on its own, about the same pictures."""


def chosen(prompt: Prompt, chances: Sequence[float]) -> Reply:
    """From the probability of each option."""
    total = sum(chances)
    shares = tuple(float(chance / total) if total else 1 / len(chances) for chance in chances)
    return Reply(prompt.options[shares.index(max(shares))], max(shares), shares)


def first_ids(option: str, encode: Callable[[str], list[int]]) -> list[int]:
    """The tokens with which a reply can start with it."""
    spellings = (space + word for space in ("", " ") for word in (option, option.lower() if option[1:] else option))
    return list({ids[0] for text in spellings if len(ids := encode(text)) == 1})
