"""What a video is called: by its name, or by enough of its path where several have that name."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath

from vqa.graph.nodes import Video


def folded(text: str) -> str:
    """The same in any case, and however its accents are encoded."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def parts_of(path: str | None) -> tuple[str, ...]:
    """With either kind of slash, since another system may have stored it."""
    return PureWindowsPath(path or "").parts


def titles(videos: Iterable[Video]) -> dict[str, str]:
    """By id. Namesakes whose paths don't tell them apart go by their ids."""
    groups, found = defaultdict[tuple[str, str], list[Video]](list), dict[str, str]()
    for video in videos:
        groups[video.name, video.source].append(video)
    for group in groups.values():
        if len(group) == 1:
            found[group[0].id] = group[0].name
            continue
        paths, own = {video.id: parts_of(video.path) for video in group}, {video.id: video.id for video in group}
        for length in range(max(map(len, paths.values())) - 1, 0, -1):
            tails = {key: "/".join(parts[-length:]) for key, parts in paths.items() if len(parts) > length}
            counts = Counter("/".join(parts[-length:]) for parts in paths.values())
            own |= {key: tail for key, tail in tails.items() if counts[tail] == 1}
        found |= own
    return found
