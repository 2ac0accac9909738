"""When a recording began, from its tags, its stream or its name. A time without a zone is by the camera's clock."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from vqa.graph.nodes import Dating
from vqa.ingest.containers import opened
from vqa.ingest.packets import Packets

_DATE = r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_.]?(?P<month>[01]\d)[-_.]?(?P<day>[0-3]\d)"
_TIME = r"(?P<hour>[0-2]\d|\d(?=\D))[-_.:h]?(?P<minute>[0-5]\d)[-_.:m]?(?P<second>[0-5]\d)(?:\d{3})?(?!\d)"
_JOINT = r"(?:[-_T /]+|\s\w{1,3}(?: \w{1,3})?\s)?"  # such as " at " or " a las "
_SUFFIX = r"(?:(?:\s?(?P<half>[AaPp])(?:\.\s?)?[Mm]|(?P<zone>Z|\+[01]\d[-:]?[0-5]\d))(?![^\W_]))?"
_NAMED = re.compile(_DATE + _JOINT + _TIME + _SUFFIX)
_NAMED_DAY = re.compile(rf"{_DATE}(?!\d)")
_MDPM = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"  # AVCHD's metadata, in an H.264 SEI message
_KEEP_UTC = ("com.android.", "com.apple.quicktime.make")  # tags of phones, which know their zone
_QUARTER_HOUR = 900  # seconds; zones differ by whole ones
_SLACK = 10  # seconds between a file's name and its tag


def recording_time(path: Path, duration: float, zone: tzinfo | None = None) -> tuple[datetime | None, Dating | None]:
    """`zone` is that of the camera's clock. The second value says what `Video.dated_by` should be."""
    with opened(path) as (container, stream):
        tags = {key.lower(): value.partition(";")[0] for key, value in container.metadata.items()}
        moment = next(filter(_is_set, _claims(path, container, stream, tags, duration, zone)), None)
    dating: Dating | None = "timezone" if zone else None
    if moment is None and (day := _NAMED_DAY.search(path.stem)) and _is_set(moment := _from_parts(*day.groups())):
        dating = "day"
    if moment is None or not _is_set(moment):
        return None, None
    return (moment.replace(tzinfo=zone) if moment.tzinfo is None else moment), dating


def _claims(
    path: Path,
    container: InputContainer,
    stream: av.VideoStream,
    tags: dict[str, str],
    duration: float,
    zone: tzinfo | None,
) -> Iterator[datetime | None]:
    """The most telling first."""
    yield _parsed(tags.get("com.apple.quicktime.creationdate", ""))
    if container.format.name == "dhav":  # its clock is the recorder's
        yield datetime(1970, 1, 1) + timedelta(seconds=(container.start_time or 0) // av.time_base)
    if reader := {"h264": _in_avchd, "dvvideo": _in_dv}.get(stream.cctx.name):
        for packet in islice((packet for packet in Packets(container, stream) if packet.stream is stream), 1):
            yield reader(bytes(packet))
    named = _in_name(path.stem) or _in_name(f"{path.absolute().parent.name}/{path.stem}")
    tagged = _parsed(tags.get("creation_time") or tags.get("modification_date", ""))
    if tagged and _is_set(tagged):
        yield _started(tagged, tags, named, duration, zone) if tagged.utcoffset() == timedelta() else tagged
    yield _parsed(tags.get("date", "")) if ":" in tags.get("date", "") else None
    yield named


def _started(
    tagged: datetime, tags: dict[str, str], named: datetime | None, duration: float, zone: tzinfo | None
) -> datetime:
    """The common tag claims UTC, but many cameras write their own clock into it, and Android writes the end."""
    if "com.android.version" in tags:
        tagged -= timedelta(seconds=round(duration))
    for key in (key for key in tags if key.endswith("utc_offset")):
        with suppress(ValueError):
            return tagged.astimezone(datetime.strptime(tags[key], "%z").tzinfo)
    knows_utc = any(key.startswith(_KEEP_UTC) for key in tags) or tags.get("major_brand") == "XAVC"
    if named and not named.tzinfo:
        for length in (0, duration):
            ahead = (named - tagged.replace(tzinfo=None)).total_seconds() + length
            offset = round(ahead / _QUARTER_HOUR) * _QUARTER_HOUR
            if abs(ahead - offset) < _SLACK and abs(offset) <= 14 * 3600:
                return named.replace(tzinfo=timezone(timedelta(seconds=offset)) if offset or knows_utc else None)
    if knows_utc:
        return tagged.astimezone(zone or UTC)
    return tagged.replace(tzinfo=None) if zone else tagged


def _in_name(name: str) -> datetime | None:
    if not (found := _NAMED.search(name)):
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"] in "Pp") if found["half"] else int(found["hour"])
    moment = _from_parts(found["year"], found["month"], found["day"], str(hour), found["minute"], found["second"])
    zone = found["zone"] or "Z" * name.startswith("PXL_")
    return moment and _parsed(moment.isoformat() + zone.replace("-", ""))


def _in_avchd(packet: bytes) -> datetime | None:
    """Entries of a tag and four bytes follow a count. 0x18 has the zone, year and month, and 0x19 the rest, in BCD."""
    for message in packet.split(_MDPM)[1:]:
        body = message[:1300].replace(b"\0\0\3", b"\0\0")
        entries = {body[at]: body[at + 1 : at + 5].hex() for at in range(1, len(body) - 4, 5)[: sum(body[:1])]}
        if (day := entries.get(0x18)) and (time := entries.get(0x19)):
            return _from_parts(day[2:6], day[6:], time[:2], time[2:4], time[4:6], time[6:])
    return None


def _in_dv(packet: bytes) -> datetime | None:
    """The VAUX blocks of IEC 61834 hold packs of five bytes. 0x62 has the date and 0x63 the time, in BCD."""
    blocks = (packet[at : at + 80] for at in range(0, len(packet) - 79, 80) if packet[at] >> 5 == 2)
    packs = {block[at]: block[at + 2 : at + 5] for block in blocks for at in range(3, 78, 5)}
    if 0x62 not in packs or 0x63 not in packs:
        return None
    masks = (0x3F, 0x1F, 0xFF, 0x7F, 0x7F, 0x3F)
    digits = (f"{byte & mask:02x}" for byte, mask in zip(packs[0x62] + packs[0x63], masks, strict=True))
    day, month, year, second, minute, hour = digits
    return _from_parts(("19" if year >= "70" else "20") + year, month, day, hour, minute, second)


def _from_parts(
    year: str, month: str, day: str, hour: str = "0", minute: str = "0", second: str = "0"
) -> datetime | None:
    try:
        return datetime(int(year), int(month), int(day), int(hour), int(minute), int(second))
    except ValueError:
        return None


def _parsed(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        return None


def _is_set(moment: datetime | None) -> bool:
    """A camera whose clock was never set writes its epoch."""
    return moment is not None and 1970 < moment.year < 2100
