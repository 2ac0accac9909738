"""One question over many videos: which of them can matter, and how their answers add up."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import structs

from vqa.graph import Video
from vqa.graph.timeline import clock
from vqa.language.form import form_of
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
from vqa.reasoning.answer import Answer, Evidence, Value
from vqa.reasoning.gaps import partly_known

_MOST_EVIDENCE = 50
_MOST_NAMED = 10
_UNSEEN = 0.5  # the most confidence in an answer that any video nobody looked at could overturn
_RANKING = re.compile(
    r"(?:which|what|in which|find the|show me the)(?: of (?:the|my))? (?:video|clip|recording|one)s? "
    r"(?:(?:is|was) the (?P<length>longest|shortest)"
    r"|(?:has|have|shows?|contains?|with|are there) the (?P<amount>most|fewest|least) (?P<things>.+?)(?: in it)?)"
    r"|(?:which|what) is the (?P<also_length>longest|shortest) (?:video|clip|recording|one)"
)


@dataclass(frozen=True)
class Ranking:
    question: str  # to put to each video; none when videos are ranked by their length
    sign: int  # 1 when the greatest wins


def ranking_of(text: str) -> Ranking | None:
    if not (found := _RANKING.fullmatch(" ".join(form_of(text).words))):
        return None
    wanted = found["length"] or found["also_length"] or found["amount"]
    return Ranking(
        f"How many {found['things']} are there?" * bool(found["things"]), 1 if wanted in ("longest", "most") else -1
    )


def by_length(ranking: Ranking, videos: list[Video], model: str) -> Answer:
    lengths = [(video, Answer(clock(video.duration), 1.0, model, [], value=video.duration)) for video in videos]
    return ranked(ranking, lengths, videos, model)


def ranked(ranking: Ranking, answers: list[tuple[Video, Answer]], videos: list[Video], model: str) -> Answer:
    """The answer names the winners, and `videos` lists all that have any, best first."""
    given = {video.id: answer for video, answer in answers}
    none = Answer("0", 1.0, model, [], value=0)  # for a video that was ruled out
    amounts = [
        (v, a) for v in videos if (a := _as_amount(given.get(v.id, none))).answer and (a.value or ranking.sign < 0)
    ]
    if not amounts:
        return Answer(None, 0.0, model, [], "I found that in no video", [])
    amounts.sort(key=lambda pair: (-ranking.sign * (pair[1].value or 0), -pair[1].confidence))
    best = amounts[0][1]
    winners = [video.name for video, answer in amounts if answer.value == best.value]
    evidence = [
        Evidence(
            *((a.evidence[0].start, a.evidence[0].end) if a.evidence else (0.0, v.duration)),
            a.answer or "",
            video=v.name,
        )
        for v, a in amounts[:_MOST_NAMED]
    ]
    return Answer(listed(winners), best.confidence, model, evidence, videos=[video.name for video, _ in amounts])


def with_doubt(answer: Answer, unseen: int, filmed: int) -> Answer:
    """`unseen` of the `filmed` videos were judged by their graphs alone, which miss things."""
    if not unseen:
        return answer
    note = (
        f"{unseen} of {filmed} videos {'was' if unseen == 1 else 'were'}n't looked at"
        if filmed > 1
        else "the video wasn't looked at"
    )
    confidence = (
        answer.confidence
        if answer.value is True
        else min(answer.confidence, _UNSEEN + (1 - _UNSEEN) * (1 - unseen / filmed))
    )
    return structs.replace(
        answer, confidence=round(confidence, 3), reason="; ".join(filter(None, (answer.reason, note)))
    )


def despite(why: str, answer: Answer, *, is_about_all: bool) -> Answer:
    """`why` tells of footage that was left out, which could overturn any answer that rests on all of it."""
    is_none = answer.answer is not None and answer.videos == [] and answer.value in (None, False)
    if is_none or (is_about_all and answer.value is True):
        why = f"I found it in {'none' if is_none else 'all'} of what I could use, but {why}"
        return structs.replace(answer, answer=None, confidence=0.0, reason=why, value=None, evidence=[])
    return partly_known(answer, why)


def with_ids(answer: Answer, videos: list[Video]) -> Answer:
    """No two of the `videos` have one name."""
    ids = {video.name: video.id for video in videos}
    evidence = [structs.replace(item, video_id=ids.get(item.video or "")) for item in answer.evidence]
    return structs.replace(answer, evidence=evidence, ids=answer.videos and [ids[name] for name in answer.videos])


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


def combine(what: str, answers: Iterable[tuple[Video, Answer]], total: int, model: str) -> Answer:
    """`what` is that of an `Ask`. `total` also counts the videos that were ruled out without being asked."""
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
        text = listed(names) or "none"
    elif what == "video count":
        text = str(value := len(found))
    elif what == "every video":
        text = "yes" if (value := len(found) == total) else "no"
    elif what == "truth":
        text, confidence = ("yes", found[0][1].confidence) if (value := bool(found)) else ("no", confidence)
    elif what in ("count", "times"):
        text = str(value := sum(int(answer.value or 0) for _, answer in found))
    elif not found:
        return Answer(None, 0.0, model, [], "I found that in no video", [])
    elif what == "duration":
        text = f"{(value := sum(float(answer.value or 0) for _, answer in found)):g} seconds"
    elif what in ("when", "timeline"):
        text = listed([f"{name} at {text}" for name, text in zip(names, texts, strict=True)])
    else:
        text = listed([text for text, _ in Counter(texts).most_common()])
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


def listed(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
