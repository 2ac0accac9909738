"""Finds a video by its path, its name, the end of its path or its id."""

import re
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from vqa.errors import AmbiguousVideoError, UsageError, VideoNotFoundError
from vqa.graph import Source, Video
from vqa.graph.names import folded, parts_of, titles
from vqa.graphstore import GraphStore
from vqa.library.content import as_text, content_id, is_file, name_of, real_path, stored_path

SHORTEST_PREFIX = 8  # of an id; fewer digits are too easily a name


def find(store: GraphStore, video: str | Path, source: Source | None, *, to_remove: bool = False) -> Video:
    """Where a name has a video of each source, `source` chooses, and pixels are the default.

    `to_remove` also finds the earlier content of a file, but takes no name in another case.
    """
    if source not in (None, "pixels", "labels"):
        raise UsageError(f"the source must be pixels or labels, not {source!r}")
    if is_file(text := str(video)) and source != "labels":
        found = _by_file(store, Path(text), to_remove)
    else:
        found = _by_text(store, name_of(Path(text)) if is_file(text) else text, source)
    wanted = source or ("pixels" if any(item.source == "pixels" for item in found) else "labels")
    matching = [item for item in found if item.source == wanted]
    if not matching:
        kind = f"{source} " if found else ""
        is_short = re.fullmatch(f"[0-9a-f]{{4,{SHORTEST_PREFIX - 1}}}", text)
        hint = f", and give at least {SHORTEST_PREFIX} characters of an id" * bool(is_short)
        raise VideoNotFoundError(f"the library has no {kind}video {as_text(text)!r}; see `vqa list`{hint}")
    if len(matching) > 1:
        listed = ", ".join(f"{item.id} ({item.path or item.name})" for item in matching[:10])
        raise AmbiguousVideoError(f"{as_text(text)!r} could be any of {listed}; give its id, or the end of its path")
    if to_remove and (name := as_text(matching[0].name)) != as_text(text) and folded(name) == folded(text):
        raise VideoNotFoundError(f"the library has no video {as_text(text)!r}; to remove {name!r}, give just that")
    return matching[0]


def titled(videos: list[Video], source: Source | None) -> list[Video]:
    """Each under its title. Without a source, labels stand only for names with no pixels."""
    filmed, title = {video.name for video in videos if video.source == "pixels"}, titles(videos)
    kept = (v for v in videos if v.source == source or (not source and (v.source == "pixels" or v.name not in filmed)))
    return [video if title[video.id] == video.name else replace(video, name=title[video.id]) for video in kept]


def _by_file(store: GraphStore, path: Path, even_if_changed: bool) -> list[Video]:
    if known := store.video(content_id(path)):
        return [known]
    if (earlier := store.at_paths([stored_path(path)])) and not even_if_changed:
        raise VideoNotFoundError(f"{as_text(str(path))} has changed since it was read; run `vqa ingest` on it")
    return earlier


def _by_text(store: GraphStore, text: str, source: Source | None) -> list[Video]:
    exact = text.encode(errors="replace").decode()
    found = store.named(exact) or list(filter(None, [store.video(exact)]))
    if any(source in (None, video.source) for video in found):
        return found
    videos, wanted = store.videos(), folded(as_text(text))
    return (
        [video for video in videos if folded(video.name) == wanted]
        or [video for video in videos if len(wanted) >= SHORTEST_PREFIX and video.id.startswith(wanted)]
        or _by_path(videos, text)
        or found
    )


def _by_path(videos: list[Video], text: str) -> list[Video]:
    """With a folder, the extension may be left out. A path as it was typed wins over one in another case."""
    tail, found, exact = parts_of(as_text(text)), list[Video](), list[Video]()
    stem = folded(PureWindowsPath(as_text(text)).stem)
    for video in videos:
        if tail and video.path and stem in folded(path := as_text(str(real_path(video.path)))):
            own = parts_of(path)[-len(tail) :]
            forms = {own, (*own[:-1], PureWindowsPath(own[-1]).stem) if tail[1:] else own}
            exact += [video] * (tail in forms)
            found += [video] * (folded("/".join(tail)) in {folded("/".join(form)) for form in forms})
    return exact or found or [v for v in videos if v.path and tail and parts_of(v.path)[-len(tail) :] == tail]
