"""Numbers, lengths of time and clock times."""

import math
import re
from collections.abc import Iterator

from vqa.graph.timeline import seconds
from vqa.language.grammar.chart import Sentence
from vqa.language.syntax import Clock

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
ORDINALS = {
    word: n for n, word in enumerate("first second third fourth fifth sixth seventh eighth ninth tenth".split(), 1)
}
ORDINALS |= {f"{n}{ending}": n for n in range(1, 1000) for ending in ("st", "nd", "rd", "th")}
ORDINALS |= {"earliest": 1, "last": -1, "final": -1, "latest": -1}
_UNITS = {
    **dict.fromkeys(("second", "seconds", "sec", "secs", "s"), 1),
    **dict.fromkeys(("minute", "minutes", "min", "mins", "m"), 60),
    **dict.fromkeys(("hour", "hours", "h"), 3600),
}
_PARTS_OF_DAY = {"morning": (5, 12), "afternoon": (12, 18), "evening": (18, 23), "night": (21, 5)}
_SHARES = {
    "beginning|start|outset|opening": (0.0, 0.0),
    "end|ending|finish": (1.0, 1.0),
    "middle|midpoint|halfway point": (0.4, 0.6),
    "first half": (0.0, 0.5),
    "second half|last half": (0.5, 1.0),
}
_OF_VIDEO = "of the video|of the clip|of this video|into the video|into the clip|in the video"
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_DAY_ENDS = 5  # "after 10 pm" runs on through the night


def number(s: Sentence, i: int) -> Iterator[tuple[int, float]]:
    parts = s.at(i).split("-")
    if re.fullmatch(r"\d{1,9}(\.\d+)?", s.at(i)):
        yield i + 1, float(s.at(i))
    elif all(part in NUMBERS for part in parts):
        value = sum(NUMBERS[part] for part in parts)
        yield i + 1, value
        if value >= 20 and 0 < NUMBERS.get(s.at(i + 1), 0) < 10:
            yield i + 2, value + NUMBERS[s.at(i + 1)]


def length(s: Sentence, i: int) -> Iterator[tuple[int, float]]:
    """ "10 seconds", "a minute", "1 minute 20 seconds"."""
    for j, value in [
        *number(s, i),
        *((j, 0.5) for j in s.match(i, "half a|half an")),
        *((j, 1.0) for j in s.match(i, "a|an")),
    ]:
        if unit := _UNITS.get(s.at(j)):
            yield j + 1, value * unit
            if unit > 1:
                yield from ((end, value * unit + rest) for end, rest in length(s, s.skip(j + 1, "and")))


def _moment(s: Sentence, i: int) -> Iterator[tuple[int, float, str]]:
    """A point in time with its scale: "seconds", "day", or "" for a bare number."""
    i = s.skip(i, "about|around|roughly|exactly|the|time|timestamp|t")
    if s.at(i) in ("noon", "midnight"):
        yield i + 1, 12.0 * (s.at(i) == "noon"), "day"
    if s.at(i + 1) in ("am", "pm") and re.fullmatch(r"(0?\d|1[0-2])([:.][0-5]\d)?", s.at(i)):
        hour, _, minute = s.at(i).replace(".", ":").partition(":")
        yield i + 2, int(hour) % 12 + 12 * (s.at(i + 1) == "pm") + int(minute or 0) / 60, "day"
    elif re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", s.at(i)):
        yield from ((end, seconds(s.at(i)), "seconds") for end in s.optional(i + 1, f"mark|{_OF_VIDEO}"))
    else:
        for j, value in length(s, i):
            yield from ((end, value, "seconds") for end in s.optional(j, f"mark|in|{_OF_VIDEO}"))
        if unit := _UNITS.get(s.at(i)):
            yield from ((end, value * unit, "seconds") for end, value in number(s, i + 1))
        yield from ((end, value, "") for end, value in number(s, i) if s.at(i)[0].isdigit() or s.at(end) == "and")


def clock(s: Sentence, i: int) -> Iterator[tuple[int, Clock]]:
    """ "at 0:25", "between 10 and 13 seconds", "after 10 pm", "in the last minute", "at the end"."""
    for j in s.match(i, "at|around|about|near|before|until|by|after|since|from|past"):
        side = "at" if s.at(i) in ("at", "around", "about", "near") else s.at(i)
        for end, t, scale in _moment(s, j):
            lowest, highest, slack = (
                (_DAY_ENDS * (t > _DAY_ENDS), _DAY_ENDS, 0.25) if scale == "day" else (0, math.inf, 0)
            )
            early = side in ("before", "until", "by")
            span = (t - slack, t + slack) if side == "at" else (lowest, t) if early else (t, highest)
            yield s.skip(end, "onwards|onward"), Clock(span[0], span[1], "day" if scale == "day" else "seconds")
    for j, t in length(s, i):
        yield from ((end, Clock(t, t)) for end in s.match(j, f"in|{_OF_VIDEO}"))
    yield from _ranges(s, i)
    j = s.skip(i, "on")
    if (day := s.at(j).removesuffix("s")) in _WEEKDAYS:
        yield j + 1, Clock(_WEEKDAYS.index(day), _WEEKDAYS.index(day), "weekday")
    if s.at(i) in ("today", "yesterday"):
        days = int(s.at(i) == "yesterday")
        yield i + 1, Clock(days, days, "days ago")
    for j in s.match(i, "in|at|during|within|near|towards|toward|by|for|over"):
        yield from ((s.skip(end, _OF_VIDEO), part) for end, part in _part(s, s.skip(j, "the|very")))
    yield from ((end, Clock(0.0, 0.0, "share")) for end in s.match(i, "initially|at first|to begin with"))
    yield from ((end, Clock(0.5, 0.5, "share")) for end in s.match(i, "halfway through|halfway through the video"))


def _ranges(s: Sentence, i: int) -> Iterator[tuple[int, Clock]]:
    for j in s.match(i, "between|from|during|in"):
        for k, start, first_scale in _moment(s, j):
            for m in s.match(k, "and|to|until|till|through|-"):
                for end, stop, scale in _moment(s, m):
                    if scale == "day":
                        afternoon = not first_scale and start + 12 < stop  # "between 2 and 4 pm"
                        yield end, Clock(start + 12 * afternoon, stop, "day")
                    else:
                        unit = 1 if first_scale else _UNITS.get(s.at(m + 1), 1)
                        yield end, Clock(min(start * unit, stop), max(start * unit, stop))


def _part(s: Sentence, i: int) -> Iterator[tuple[int, Clock]]:
    if s.at(i) in _PARTS_OF_DAY:
        yield i + 1, Clock(*_PARTS_OF_DAY[s.at(i)], "day")
    for names, span in _SHARES.items():
        yield from ((end, Clock(*span, "share")) for end in s.match(i, names))
    if s.at(i) in ("first", "last", "final"):
        spans = [*length(s, i + 1), *((end, 5.0) for end in s.match(i + 1, "few seconds"))]
        spans += [(i + 2, _UNITS[s.at(i + 1)])] if s.at(i + 1) in _UNITS else []
        yield from ((end, Clock(0, t, "from start" if s.at(i) == "first" else "from end")) for end, t in spans)
