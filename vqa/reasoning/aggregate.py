"""One question over many videos: which of them can matter, and how their answers add up."""

from collections import Counter
from collections.abc import Iterable

from msgspec import structs

from vqa.graph import Video
from vqa.language.grammar.compose import THE_VIDEO, is_eventive
from vqa.language.labels import alternatives, read_label
from vqa.language.lexicon import is_animate, kinds, noun
from vqa.language.matching import LIKELY, Matcher
from vqa.language.syntax import (
    Ask,
    Choose,
    Condition,
    Event,
    Gap,
    Joined,
    Order,
    Query,
    Thing,
    events,
)
from vqa.reasoning.answer import Answer, Value

_MOST_EVIDENCE = 50
_MOST_NAMED = 10


def needed_labels(query: Query, labels: set[str], matcher: Matcher) -> list[list[str]]:
    """Groups of the library's labels. A video without one label from each group can't match."""
    if isinstance(query, Choose):
        return []
    condition = query.condition if isinstance(query, Ask | Order) else query.left
    names = {label: _names_in(label) for label in sorted(labels)}
    return [
        [label for label, found in names.items() if any(_may_be(thing, name, matcher) for name in found)]
        for thing in _required_things(condition)
    ]


def ranks_videos(query: Query) -> bool:
    """As in "Which video is the longest?" and "Which has the most dogs?"."""
    if not isinstance(query, Ask) or query.what != "videos":
        return False
    return any(
        isinstance(event.pick, str) or (event.agent == THE_VIDEO and not event.obliques)
        for event in events(query.condition)
    )


def _required_things(condition: Condition) -> list[Thing]:
    if isinstance(condition, Joined) and condition.op == "and":
        return [thing for part in condition.parts for thing in _required_things(part)]
    if not isinstance(condition, Event):
        return []
    heads = [ref.head if isinstance(ref, Gap) else ref for ref in condition.refs()]
    things = [
        head for head in heads if isinstance(head, Thing) and head.names not in ((), ("action",), THE_VIDEO.names)
    ]
    things = [thing for thing in things if not is_eventive(thing)]
    # An action may leave its agent out, so a person is only required to be there when that is the question.
    return [t for t in things if condition.verb == "be" or ("person" not in kinds(t.names[0]) and not t.pronoun)]


def _names_in(label: str) -> tuple[str, ...]:
    return alternatives(label) + tuple(name for slot in read_label(label).slots for name in slot.names)


def _may_be(thing: Thing, name: str, matcher: Matcher) -> bool:
    broader = noun(name) in kinds(thing.names[0]) or (
        is_animate(name) and thing.definite and is_animate(thing.names[0])
    )
    return broader or matcher.names(thing.names, (name,)) >= LIKELY


def combine(query: Query, answers: Iterable[tuple[Video, Answer]], total: int, model: str) -> Answer:
    """`total` also counts the videos that were ruled out without being asked."""
    what = query.what if isinstance(query, Ask) else ""
    everything = [(video, _as_amount(a) if what in ("count", "times", "duration") else a) for video, a in answers]
    known = [(video, answer) for video, answer in everything if answer.answer is not None]
    if everything and not known:
        reasons = Counter(answer.reason for _, answer in everything)
        return Answer(None, 0.0, model, [], f"in every video that could match, {reasons.most_common(1)[0][0]}", [])
    found = [(video, answer) for video, answer in known if not answer.is_negative]
    found.sort(key=lambda pair: -pair[1].confidence)
    names = [video.name for video, _ in found]
    confidence = sum(a.confidence for _, a in found or known) / len(found or known) if known else 1.0
    texts = [answer.answer or "" for _, answer in found]
    value: Value = None
    if what == "videos":
        text = _listed(names) or "none"
    elif what == "video count":
        text = str(value := len(found))
    elif what == "every video":
        text = "yes" if (value := len(found) == total) else "no"
    elif what == "truth":
        text, confidence = ("yes", found[0][1].confidence) if (value := bool(found)) else ("no", confidence)
    elif what in ("count", "times"):
        text = str(value := sum(int(answer.value or 0) for _, answer in found))
    elif not found:
        return Answer(None, 0.0, model, [], "no video shows that", [])
    elif what == "duration":
        text = f"{(value := sum(float(answer.value or 0) for _, answer in found)):g} seconds"
    elif what in ("when", "timeline"):
        text = _listed([f"{name} at {text}" for name, text in zip(names, texts, strict=True)])
    else:
        text = _listed([text for text, _ in Counter(texts).most_common()])
    evidence = [structs.replace(item, video=video.name) for video, answer in found for item in answer.evidence[:1]]
    unknown = len(everything) - len(known) if what in ("videos", "video count", "every video", "truth") else 0
    caveat = next((f"{unknown} of the videos can't tell: {a.reason}" for _, a in everything if a.answer is None), None)
    return Answer(
        text, round(confidence, 3), model, evidence[:_MOST_EVIDENCE], caveat if unknown else None, names, value=value
    )


def _as_amount(answer: Answer) -> Answer:
    if answer.answer is None or (answer.value is not None and not isinstance(answer.value, bool)):
        return answer
    return Answer(None, 0.0, answer.model, [], "the model gives no number")


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
