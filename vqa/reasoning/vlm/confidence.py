"""From the models' scores to the chance of being right."""

import math
from dataclasses import dataclass

_MOST = 0.97


@dataclass(frozen=True)
class Scale:
    """A logistic regression: a bias, and a weight for each score."""

    bias: float
    weights: tuple[float, ...]


# Chosen on half of the videos of the free, AVSD and Charades questions, for the default models.
IS_THERE = Scale(-1.05, (1.1, 0.75, 0.9))  # the VLM's log odds; the embeddings' standard score; the detector's score
IS_SO = Scale(-0.1, (1.1, 0.5))  # the VLM's log odds of a yes; the program's
IS_DONE = Scale(-0.15, (0.55, 1.0))  # the same for a deed, which the graph judges better than a few stills do
YES_OR_NO = Scale(0.05, (1.05,))  # the log odds of the likelier side
OPEN = Scale(1.45, (0.65, 0.45))  # the reply's log odds; whether the graph agrees
COUNT = Scale(1.4, (0.75, 0.65))  # likewise
CHOICE = Scale(0.4, (0.7,))  # the winner's log odds
WHO = Scale(-0.3, (0.5,))  # likewise
WHEN = Scale(-0.8, (0.4,))  # the VLM's log odds that it shows there
FOUND = Scale(-0.1, (0.35, 1.0))  # in a search: the VLM's log odds; those from the embeddings and labels

STATED = 0.52  # the least chance of what the graph states
WEAK = 0.45  # under this, an open reply gives way to a surer action from the graph
LEAST = 0.22  # under this, an open question gets no answer
WILD_COUNT = 0.1  # the VLM's chance for its own number, under which it is only guessing
MOST_FROM_STILLS = 0.75  # about order or length, or about all of a long video
MOST_IN_TURN = 0.3  # for a count of things that come one after another
AMONG_MANY = 1.0  # log odds taken from a yes, since most videos of a library don't show what is asked for
REFUTED = 0.25  # the VLM's chance under which a stored fact is dropped
PLAINLY_FALSE = 0.05  # the same for a fact that an answer about time rests on
VLM_ON_OWN_FRAMES = 0.4  # its weight against the program's, among choices
VLM_IN_CHOICES = {True: 0.25, False: 0.8}  # the same on shared frames, by whether the program read the question
CHOICE_SHARPNESS = 15.0


def chance(scale: Scale, *scores: float) -> float:
    odds = scale.bias + sum(weight * score for weight, score in zip(scale.weights, scores, strict=True))
    return round(min(_MOST, max(1 - _MOST, 0.5 + 0.5 * math.tanh(odds / 2))), 3)
