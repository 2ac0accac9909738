"""Words from a video as they are stored: one line of printable text."""

import re
import unicodedata

# Control characters, and those that reorder or hide their neighbours.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffd]"
)


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _UNPRINTABLE.sub("", " ".join(text.split()))).split())
