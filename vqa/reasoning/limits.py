"""Questions that pictures can't settle, and those that vqa declines to guess at."""

import re

from vqa.files import load_table
from vqa.language.form import Form

_LIMITS = [
    (re.compile(rf"(?<![\w-])({'|'.join(limit['asks'])})(?![\w-])"), limit)
    for limit in load_table("reasoning/limits").values()
]


def beyond_pictures(form: Form) -> str | None:
    """The reason for giving no answer about a video's pixels, if there is one."""
    text = " ".join(form.words)
    for asks, limit in _LIMITS:
        if asks.search(text) and not (limit.get("unless") and form.has("|".join(limit["unless"]))):
            return str(limit["reason"])
    return None
