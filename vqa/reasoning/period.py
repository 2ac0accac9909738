"""The period of recording that a question across the library is limited to."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from vqa.errors import UsageError
from vqa.graph import Video
from vqa.graph.timeline import Span

Moment = datetime | date | str
FORMS = "a date or time such as 2026-05-01T22:00, today, yesterday, or an age such as 12h or 3d"


@dataclass(frozen=True)
class Period:
    """In seconds since 1970."""

    since: float
    until: float

    @classmethod
    def between(cls, since: Moment | None, until: Moment | None) -> Period | None:
        if since is None and until is None:
            return None
        period = cls(_timestamp(since) if since else -math.inf, _timestamp(until, closing=True) if until else math.inf)
        if period.until <= period.since:
            raise UsageError("--until must come after --since")
        return period

    def cannot_place(self, video: Video) -> bool:
        """It has no time, or only a day that the period begins or ends in."""
        if video.recorded_at is None or not video.has_only_a_day:
            return video.recorded_at is None
        opens, closes = (moment.timestamp() for moment in (video.recorded_at, video.recorded_at + timedelta(days=1)))
        return opens < self.since < closes or opens < self.until < closes

    def window(self, video: Video) -> Span | None:
        """The part of the video that was recorded in this period."""
        if video.recorded_at is None or self.cannot_place(video):
            return None
        began = video.recorded_at.timestamp()
        if video.has_only_a_day:
            return (0.0, video.duration) if self.since <= began < self.until else None
        start, end = max(0.0, self.since - began), min(video.duration, self.until - began)
        return (round(start, 3), round(end, 3)) if end - start > 0.001 else None


def zone_of(name: str | tzinfo | None) -> tzinfo | None:
    if not isinstance(name, str):
        return name
    with suppress(ValueError):
        return datetime.strptime(re.sub(r"^(?:UTC|GMT)?([+-])(\d\d?)$", _as_offset, name), "%z").tzinfo
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as cause:
        raise UsageError(f"{name!r} isn't a time zone such as Europe/Berlin, UTC or +09:00") from cause


def _as_offset(hours: re.Match[str]) -> str:
    return f"{hours[1]}{hours[2]:0>2}00"


def _timestamp(moment: Moment, *, closing: bool = False) -> float:
    """With `closing`, a whole day means its end."""
    text, now = str(moment).strip(), datetime.now()
    if age := re.fullmatch(r"(\d{1,4}) ?([mhdw])", text):
        return now.timestamp() - int(age[1]) * 60 * {"m": 1, "h": 60, "d": 1440, "w": 10080}[age[2]]
    if text in ("today", "yesterday"):
        text = (now - timedelta(days=text == "yesterday")).date().isoformat()
    try:
        return (datetime.fromisoformat(text) + timedelta(days=closing and len(text) <= len("2026-05-01"))).timestamp()
    except (ValueError, OverflowError, OSError) as cause:
        raise UsageError(f"{text!r} isn't {FORMS}") from cause
