"""A corpus as batches for one model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vqa.evaluation.question_sets import Example
from vqa.evaluation.scoring import normalise
from vqa.graph import EventGraph
from vqa.graph.timeline import cut
from vqa.language.mentions import gist
from vqa.language.words import asks_ahead
from vqa.reasoning.facts import Facts
from vqa.reasoning.neural.model import Model
from vqa.reasoning.neural.outline import Outline
from vqa.reasoning.neural.sample import FIXED_ANSWERS, UNKNOWN, Sample, make_sample
from vqa.training.loop import Recipe, Worker

Lesson = tuple[Any, NDArray[np.bool_]]  # a prepared sample, and which of its candidates are right

_BATCHES_PER_CHUNK = 24  # prepared together, and grouped by size so that little is padding
_MOST_BYTES = 2**31  # of prepared samples kept for the next epoch


class Lessons:
    def __init__(self, model: Model, graphs: dict[str, EventGraph], examples: Sequence[Example]) -> None:
        self._model, self._graphs, self._examples = model, graphs, examples
        self._kept: dict[int, Lesson] = {}
        self._room = _MOST_BYTES
        self._outline = lru_cache(maxsize=16)(self._outline_of)
        self._chunk = lru_cache(maxsize=1)(self._chunk_at)
        self._order = lru_cache(maxsize=2)(lambda *seed: np.random.default_rng(seed).permutation(len(examples)))

    def batch(self, step: int, recipe: Recipe, me: Worker) -> list[Lesson]:
        """Depends on its arguments alone. Processes get different examples, and each epoch another order."""
        return self._chunk(step // _BATCHES_PER_CHUNK, recipe, me)[step % _BATCHES_PER_CHUNK]

    def at(self, indices: Sequence[int]) -> list[Lesson]:
        new = sorted({index for index in indices if index not in self._kept})
        samples = [self._sample(self._examples[index]) for index in new]
        made = {
            index: (prepared, _right(self._examples[index], sample))
            for index, sample, prepared in zip(new, samples, self._model.prepare(samples), strict=True)
        }
        if self._room > 0:
            self._kept |= made
            self._room -= sum(4 * s.measures.nbytes + (0 if s.visual is None else s.visual.nbytes) for s in samples)
        return [self._kept.get(index) or made[index] for index in indices]

    def _chunk_at(self, chunk: int, recipe: Recipe, me: Worker) -> list[list[Lesson]]:
        size = _BATCHES_PER_CHUNK * recipe.batch
        first = (chunk * me.count + me.rank) * size
        places = (divmod(place, len(self._examples)) for place in range(first, first + size))
        lessons = self.at([int(self._order(recipe.seed, epoch)[index]) for epoch, index in places])
        lessons.sort(key=lambda lesson: len(lesson[0].sample.labels))
        starts = np.random.default_rng([recipe.seed, chunk]).permutation(_BATCHES_PER_CHUNK) * recipe.batch
        return [lessons[start : start + recipe.batch] for start in starts]

    def _sample(self, example: Example) -> Sample:
        asked = example.question
        return make_sample(
            self._outline(asked.video, *asked.window(), asks_ahead(asked.question)),
            asked.question,
            asked.choices,
            self._model.config,
        )

    def _outline_of(self, video: str, start: float, end: float, for_forecast: bool) -> Outline:
        return Outline(Facts(cut(self._graphs[video], start, end, for_forecast=for_forecast), start))


def _right(example: Example, sample: Sample) -> NDArray[np.bool_]:
    """An open answer counts in any wording. When no candidate is right, the model should say that it can't tell."""
    answers = [example.answer] if isinstance(example.answer, str) else example.answer or []
    texts = set(map(normalise, answers))
    gists = set() if example.question.choices else {gist(text) for text in texts.difference(FIXED_ANSWERS)}
    right = [normalise(text) in texts or bool(gist(text) and gist(text) in gists) for text in sample.candidates]
    return np.array(right if any(right) else [text == UNKNOWN for text in sample.candidates])
