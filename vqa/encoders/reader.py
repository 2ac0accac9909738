"""An extractive question-answering model: it points at the words of a text that answer a question."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vqa.encoders.loading import load_tokenizer
from vqa.encoders.runtime import Runner, derived, runner
from vqa.settings import Settings

_MOST_TOKENS, _LONGEST_ANSWER = 384, 24


@dataclass(frozen=True)
class Extract:
    start: int  # characters into the text
    end: int
    margin: float  # its logit over that of there being no answer


class Reader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def extract(self, question: str, text: str) -> Extract:
        tokenizer, model = self._parts
        pieces = tokenizer.encode(question, text)
        starts, ends = (logits[0] for logits in model(*np.array([[pieces.type_ids], [pieces.ids]], np.int64)))
        inside = np.array([part == 1 for part in pieces.sequence_ids])
        allowed = np.triu(np.tril(np.outer(inside, inside), _LONGEST_ANSWER))
        scores = np.where(allowed, starts[:, None] + ends, -np.inf)
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        margin = float(scores[first, last] - starts[0] - ends[0])
        return Extract(pieces.offsets[first][0], pieces.offsets[last][1], margin)

    @cached_property
    def _parts(self) -> tuple[Any, Runner]:
        from tokenizers import Tokenizer

        name = self._settings.reader

        def write(folder: Path) -> None:
            load_tokenizer(name).backend_tokenizer.save(str(folder / "tokenizer.json"))

        tokenizer = Tokenizer.from_file(str(derived(name, "Tokens", write) / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS)
        tokenizer.encode_special_tokens = True  # "</s>" on a slide is text
        return tokenizer, runner(name, "Spans", "cpu", int8=self._settings.int8)  # a GPU takes longer to start
