"""The library remembers the vocabulary that it was last told to read with."""

import json
from pathlib import Path

from vqa.errors import StoreError, one_line
from vqa.files import read_text, write_whole
from vqa.graph import Video
from vqa.settings import Settings
from vqa.vocabulary.terms import Vocabulary, builtin_vocabulary, digest, load_vocabulary

_NONE = "none"
_FILE = "remembered-vocabulary.toml"
_FORMER_DIGESTS = {"f671b2e201c78f62"}  # of earlier releases' built-in vocabularies; add to it when that changes


def vocabulary_of(library: Path, settings: Settings) -> Vocabulary:
    if settings.vocabulary:
        return load_vocabulary(None if settings.vocabulary == _NONE else Path(settings.vocabulary))
    return load_vocabulary(library / _FILE if (library / _FILE).exists() else None)


def remember(library: Path, settings: Settings) -> None:
    """A copy, so that the user's file may go. "none" is remembered as an empty one."""
    if settings.vocabulary:
        text = b"" if settings.vocabulary == _NONE else read_text(Path(settings.vocabulary)).encode()
        try:
            if not (library / _FILE).exists() or (library / _FILE).read_bytes() != text:
                write_whole(library / _FILE, text)
        except OSError as cause:
            raise StoreError(f"can't write to {library}: {one_line(cause)}") from cause


def would_lose_terms(library: Path, video: Video) -> bool:
    """Whether it was read with somebody's own terms, while the library has never been told of any."""
    if (library / _FILE).exists():
        return False
    record, own = json.loads(video.settings or "{}"), builtin_vocabulary()
    used = {part.get("vocabulary") for part in (record, *record.values()) if isinstance(part, dict)}
    known = _FORMER_DIGESTS | set(map(digest, (own.objects, own.places, own.actions, own.relations)))
    return bool(used - known - {None})
