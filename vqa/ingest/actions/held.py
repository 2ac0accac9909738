"""Asks the VLM what is in someone's hands, which also names things that the vocabulary lacks."""

import re
from collections.abc import Iterator

import numpy as np

from vqa.graph import Action
from vqa.ingest.actions.actor import Actor
from vqa.ingest.consistency import is_large
from vqa.ingest.witness import Query
from vqa.language.lexicon import NOUNS, is_animate, kinds, noun, with_article
from vqa.perception.episodes import episodes
from vqa.perception.scorer import Cue, likelihood, log_odds
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import Reply

_QUESTION = prompts.brief("What is the person holding?")

# Chosen on half of the Charades videos.
_APART = 5.0  # seconds between two looks
_SAID = Cue(-1.0, 1.3, most=2.0)  # the log odds of the reply
_PICTURED = Cue(2.6, 1.0, most=1.0)  # the standard score of "holding" it
_ENOUGH = 2.0  # for the holding to go on
_UNHELD = {"body part", "place", "fixture"}


def held_queries(actor: Actor, looked_at: set[float], labels: list[str]) -> Iterator[tuple[int, Query]]:
    """With their rows: the frames that are looked at anyway, then others that most look like holding something."""
    holding = actor.activity([label for label in labels if label.startswith("holding ")]).max(axis=1)
    rows = [row for row, t in enumerate(actor.times) if t in looked_at]
    is_free = np.ones(len(holding), bool)
    for row in [*rows, *np.argsort(-holding).tolist()]:
        if is_free[row] or actor.times[row] in looked_at:
            yield row, actor.query(_QUESTION, row)
            is_free &= np.abs(actor.times - actor.times[row]) >= _APART
            looked_at = looked_at - {actor.times[row]}


def held(actor: Actor, row: int, reply: Reply) -> Iterator[Action]:
    """The reply is only ever taken for a noun of the lexicon, so that words in the picture can't become a label."""
    words = re.findall("[a-z]+", reply.text.lower())
    name = next((name for n in range(len(words)) if (name := noun(" ".join(words[n:]))) in NOUNS), None)
    if name and not is_large(name) and not is_animate(name) and kinds(name).isdisjoint(_UNHELD):
        label = f"holding {with_article(name)}"
        curve = actor.activity([label])[:, 0]
        score = likelihood(_SAID(log_odds(reply.probability)), _PICTURED(curve[max(0, row - 1) : row + 2].max()))
        for episode in episodes(curve, actor.scenes, actor.spans, _ENOUGH):
            if episode.rows.start <= row < episode.rows.stop:
                yield actor.action(label, episode.span, score)
