"""An extractive question-answering model: it points at the words of a text that answer a question."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vqa.encoders.loading import load_tokenizer
from vqa.encoders.runtime import Runner, derived, runner
from vqa.settings import Settings

_MOST_TOKENS, _LONGEST_ANSWER, _CANDIDATES = 384, 24, 20


@dataclass(frozen=True)
class Extract:
    start: int  # characters into the text
    end: int
    margin: float  # its logit over that of there being no answer


class Reader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def extract(self, question: str, text: str) -> list[Extract]:
        """The likeliest answers, best first."""
        tokenizer, model = self._parts
        pieces = tokenizer.encode(question, text)
        starts, ends = (logits[0] for logits in model(*np.array([[pieces.type_ids], [pieces.ids]], np.int64)))
        inside = np.array([part == 1 for part in pieces.sequence_ids])
        allowed = np.triu(np.tril(np.outer(inside, inside), _LONGEST_ANSWER))
        scores = np.where(allowed, starts[:, None] + ends, -np.inf)
        best = np.unravel_index(np.argsort(-scores, axis=None)[: min(_CANDIDATES, allowed.sum())], scores.shape)
        offsets, no_answer = pieces.offsets, starts[0] + ends[0]
        return [
            Extract(offsets[first][0], offsets[last][1], float(scores[first, last] - no_answer))
            for first, last in zip(*best, strict=True)
        ]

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
