"""Which of two opposite changes was made. They look the same in a still, so the state before and after decides."""

from vqa.encoders.vectors import Vectors
from vqa.files import load_table
from vqa.language.labels import read_label
from vqa.language.lexicon import OPPOSITES, kinds, with_article
from vqa.perception.scorer import Cue, likelihood

_RESULTS: dict[str, str] = load_table("vocabulary/stills")["results"]

# Chosen on half of the Charades videos.
CLEAR = 0.62  # the chance from which a direction counts as told
_AROUND = 4  # pictures before and after
_RISE = {"take": Cue(0.0, 1.1), "put on": Cue(0.0, 1.1), "open": Cue(0.0, 0.5), "turn on": Cue(0.0, 0.5)}
_KEPT_SHUT = {"container", "appliance", "furniture", "publication"}  # whoever is at one has first opened it
_FOR_OPENING = 0.8  # log odds


def state_after(label: str) -> str | None:
    """A sentence for the state that the change makes or ends. None for a label with no opposite."""
    forward, _, name = _read(label)
    return _RESULTS[forward].format(with_article(name)) if forward else None


def direction(label: str, state: Vectors, row: int) -> float:
    """The chance that a change at `row` is the label's and not its opposite. `state` (T,) scores `state_after`."""
    forward, is_forward, name = _read(label)
    before, after = state[max(0, row - _AROUND) : row], state[row + 1 : row + 1 + _AROUND]
    odds = _RISE[forward](after.mean() - before.mean()) if len(before) and len(after) else 0.0
    odds += _FOR_OPENING * (forward == "open" and len(before) > 0 and not kinds(name).isdisjoint(_KEPT_SHUT))
    return likelihood(odds if is_forward else -odds)


def _read(label: str) -> tuple[str, bool, str]:
    """The sense of its pair that makes the state, whether that is its own, and its thing."""
    reading = read_label(label)
    names = [slot.names[0] for slot in reading.slots[:1] if slot.names and not slot.preposition]
    own = min(reading.senses)
    forward = next((sense for sense in (own, OPPOSITES.get(own)) if sense in _RESULTS), None)
    is_idiom = len(reading.senses) > 1  # "taking medicine"
    return (forward, forward == own, names[0]) if forward and names and not is_idiom else ("", False, "")
