"""Keeps one reading of each deed, and never two opposites for one moment."""

from collections.abc import Set

from vqa.files import load_table
from vqa.graph import Action
from vqa.ingest.actions import handling, postures
from vqa.ingest.actions.actor import objects_of
from vqa.language.labels import read_label
from vqa.language.lexicon import OPPOSITES
from vqa.language.matching import LIKELY
from vqa.perception.activity import is_change

_ALIKE = [set(group) for group in load_table("vocabulary/stills")["alike"]]
_REPEAT_SHARE = 0.5
_SAYS_MORE = 0.4  # a label with a thing goes before a bare verb that scores this much more, and any before "holding"
_ON_FOOT = {"stand", "walk", "run", "jump"}
_SOON = 5.0  # seconds


def without_repeats(actions: list[Action]) -> list[Action]:
    """Those of one actor that are likelier than not, and of overlapping rivals the one that says most."""

    def worth(action: Action) -> float:
        return action.score + _SAYS_MORE * (bool(objects_of(action.label)) - (action.verb == "hold"))

    kept: list[Action] = []
    for action in sorted((action for action in actions if action.score >= LIKELY), key=worth, reverse=True):
        rivals = [other for other in kept if _overlap(other, action) and _are_rivals(other, action)]
        covered = sum(_overlap(other, action) for other in rivals)
        if covered <= _REPEAT_SHARE * (action.end - action.start) and not any(_are_opposed(o, action) for o in rivals):
            kept.append(action)
    return kept


def is_part_of_a_fall(action: Action, falls: list[Action]) -> bool:
    """Whoever has just fallen hasn't lain down, and isn't asleep."""
    is_calm = action.label in ("sitting down", "lying down") or action.verb in ("sleep", "wake")
    own = (fall for fall in falls if fall.agent == action.agent)
    return is_calm and any(action.start - _SOON < fall.end and fall.start < action.end for fall in own)


def defies_posture(action: Action, poses: list[Action]) -> bool:
    """Nobody stands on a chair, or walks, while they sit or lie."""
    low = (other for other in poses if other.score >= LIKELY and other.label not in postures.CHANGES)
    return action.verb in _ON_FOOT and sum(_overlap(action, other) for other in low) > (action.end - action.start) / 2


def _overlap(one: Action, other: Action) -> float:
    return max(0.0, min(one.end, other.end) - max(one.start, other.start))


def _are_opposed(one: Action, other: Action) -> bool:
    return OPPOSITES.get(min(read_label(one.label).senses)) in read_label(other.label).senses


def _are_rivals(one: Action, other: Action) -> bool:
    first, second = (read_label(action.label).senses for action in (one, other))
    if first | second <= postures.SENSES:  # one can sit on a chair and at a table
        return one.label == other.label or {one.label, other.label} <= {*postures.CHANGES}
    share_a_thing = _share(objects_of(one.label), objects_of(other.label))
    if first | second <= handling.SENSES:
        return one.target == other.target if one.target and other.target else share_a_thing
    if _is_brief(one) != _is_brief(other) or first <= postures.SENSES or second <= postures.SENSES:
        return False
    return one.verb == other.verb or share_a_thing or _share(first, second)


def _is_brief(action: Action) -> bool:
    return is_change(action.label) or action.verb == "handle"


def _share(one: Set[str], other: Set[str]) -> bool:
    """A word, or two words that make the same picture."""
    return bool(one & other) or any(one & group and other & group for group in _ALIKE)
