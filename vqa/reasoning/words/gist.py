"""The sentences that stand best for a stretch of speech, and the words that mark it out."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from vqa.encoders.vectors import unit
from vqa.language.keywords import keywords, tokens
from vqa.language.lexicon import can_be
from vqa.perception.passages import Passage
from vqa.reasoning.words.index import WordIndex

_NOVELTY = 0.5  # how much likeness to a sentence that is already chosen counts against one
_ANNOUNCES = re.compile(
    r"\b(today|this (video|talk|lesson|tutorial|meeting)|going to (show|make|talk|look)|show you how)\b", re.IGNORECASE
)
_COURTESY = re.compile(
    r"\b(thanks?|subscribe|good (morning|afternoon|evening)|hello|welcome|goodbye|see you)\b", re.IGNORECASE
)
_CLEAR = 0.7  # a sentence's score, from which it is quoted without being asked for


def central(index: WordIndex, rows: Sequence[int], most: int) -> list[Passage]:
    """In time order, by maximal marginal relevance (Carbonell and Goldstein, 1998)."""
    sentences, vectors = [index.passages[row] for row in rows], index.vectors[list(rows)]
    worth = vectors @ unit(vectors.mean(axis=0))
    for n, sentence in enumerate(sentences):
        worth[n] += 0.05 * min(len(keywords(sentence.text)), 5) - 0.4 * (sentence.score < _CLEAR)
        worth[n] += 0.2 if _ANNOUNCES.search(sentence.text) else -0.2 * bool(_COURTESY.search(sentence.text))
    chosen: list[int] = []
    while len(chosen) < min(most, len(sentences)):
        scores = worth - _NOVELTY * (vectors @ vectors[chosen].T).max(axis=1, initial=0)
        scores[chosen] = -np.inf
        chosen.append(int(scores.argmax()))
    return [sentences[n] for n in sorted(chosen)]


def is_clear(sentence: Passage) -> bool:
    return sentence.score >= _CLEAR


def key_words(parts: list[list[Passage]], most: int) -> list[list[str]]:
    """For each part, the nouns that it repeats and the other parts use least."""
    counts, spellings = list[Counter[str]](), dict[str, str]()
    for part in parts:
        words = [word for passage in part for word in tokens(passage.text) if word.isalpha() and len(word) > 2]
        stems = [(term, word) for word in words if "NOUN" in (can_be(word) or {"NOUN"}) for term in keywords(word)]
        spellings = dict(reversed(stems)) | spellings
        counts.append(Counter(term for term, _ in stems))
    spread = Counter(term for own in counts for term in own)
    return [
        [
            spellings[t]
            for t in sorted(own, key=lambda t: -own[t] * math.log(0.1 + len(parts) / spread[t]))[:most]
            if own[t] > 1
        ]
        for own in counts
    ]
