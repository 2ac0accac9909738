"""The period of recording that a question across the library is limited to."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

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

    def window(self, video: Video) -> Span | None:
        """The part of the video that was recorded in this period."""
        if video.recorded_at is None:
            return None
        began = video.recorded_at.timestamp()
        start, end = max(0.0, self.since - began), min(video.duration, self.until - began)
        return (round(start, 3), round(end, 3)) if end - start > 0.001 else None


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
