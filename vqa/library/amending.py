"""Changes a video's name or recording time."""

from datetime import date, datetime, tzinfo

from msgspec.structs import replace

from vqa.errors import UsageError
from vqa.graph import Video
from vqa.graph.model import labelled_id
from vqa.graph.nodes import LONGEST_LABEL
from vqa.library.catalog import Catalog
from vqa.library.content import as_text


def amend(catalog: Catalog, video: Video, name: str | None, moment: date | str | None, zone: tzinfo | None) -> Video:
    if name is None and moment is None and zone is None:
        raise UsageError("give a name, a recording time or a time zone")
    changed = video if moment is None else _dated(video, str(moment).strip())
    if zone and changed.recorded_at is None:
        raise UsageError(f"{video.name} has no recording time; give --recorded-at too")
    if zone and changed.recorded_at:
        dating = "user day" if changed.has_only_a_day else "user"
        changed = replace(changed, recorded_at=changed.recorded_at.replace(tzinfo=zone), dated_by=dating)
    if name is None or (name := as_text(name).strip()) == video.name:
        return catalog.amend(changed)
    if not 0 < len(name) <= LONGEST_LABEL:
        raise UsageError(f"a name must have 1 to {LONGEST_LABEL} characters")
    if video.source == "pixels":
        return catalog.amend(replace(changed, name=name))
    if catalog.by_id(key := labelled_id(name)):  # an imported video's id comes from its name
        raise UsageError(f"another imported video is named {name!r}; remove it first")
    graph = replace(catalog.store.graph(video.id), video=replace(changed, name=name, id=key))
    catalog.change([graph], [(video, key)])
    return graph.video


def _dated(video: Video, text: str) -> Video:
    if text.lower() == "none":
        return replace(video, recorded_at=None, dated_by="user")
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as cause:
        raise UsageError(f"{text!r} isn't a time such as 2026-05-01T22:15 or 2026-05-01T22:15+09:00") from cause
    if not 1900 <= moment.year <= 2999:
        raise UsageError("the recording time must lie between the years 1900 and 2999")
    return replace(video, recorded_at=moment, dated_by="user" if len(text) > len("2026-05-01") else "user day")
