"""Which files of a folder are videos."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from vqa.errors import one_line
from vqa.graph.names import folded

_VIDEO = frozenset(
    """mp4 m4v mov qt f4v 3gp 3gpp 3g2 ismv insv mkv mk3d webm avi divx xvid amv ts mts m2ts m2t tp trp tod mod vob vro
    mpg mpeg mpe m1v m2v mpv m2p ps wmv asf wtv dvr-ms flv ogv ogm rm rmvb nut nsv gif mxf gxf dv dif y4m ivf dav
    h264 264 avc h265 265 hevc h266 266 vvc h263 mjpeg mjpg obu ifv""".split()
)
_SUBTITLES = frozenset({"srt", "vtt", "ass", "ssa"})
# Thumbnails, snapshots and deleted files, as NAS boxes, Windows and archivers keep them.
_NOT_THE_USERS = frozenset(
    "@eadir|#recycle|#snapshot|@recycle|@recently-snapshot|$recycle.bin|recycler|"
    "system volume information|lost+found|__macosx".split("|")
)
_MOST_KINDS_NAMED = 8


class Scan:
    """Files as given. In folders, those named like videos, without hidden ones, linked folders or the library's own."""

    def __init__(self, library: Path, exclude: Sequence[str], errors: list[str], notes: list[str]) -> None:
        self._media, self._errors, self._notes = (library / "media").resolve(), errors, notes
        self._exclude = [folded(pattern).replace(os.sep, "/").removeprefix("./").rstrip("/") for pattern in exclude]

    def files(self, paths: Iterable[Path]) -> Iterator[Path]:
        for path in paths:
            if path.is_dir():
                yield from self.files(self._walk(path))
            elif not path.is_file():
                self._errors.append(f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}")
            elif not self._is_excluded(path, Path(path.name)):
                yield path

    def _walk(self, top: Path) -> list[Path]:
        def unreadable(error: OSError) -> None:
            self._errors.append(f"{error.filename}: {one_line(error)}")

        found, others, has_excluded = list[Path](), Counter[str](), False
        for folder, subfolders, names in top.walk(on_error=unreadable):
            shown = [name for name in (*subfolders, *names) if name[0] != "." and name.lower() not in _NOT_THE_USERS]
            kept = {name for name in shown if not self._is_excluded(folder / name, (folder / name).relative_to(top))}
            has_excluded |= len(kept) < len(shown)
            subfolders[:] = [name for name in subfolders if name in kept and (folder / name).resolve() != self._media]
            for path in (folder / name for name in kept.intersection(names) if not (folder / name).is_dir()):
                if (kind := path.suffix[1:].lower()) in _VIDEO:
                    found.append(path)
                elif kind not in _SUBTITLES:
                    others[f".{kind}" if kind else "without an extension"] += 1
        if others:
            kinds = ", ".join(f"{count} {kind}" for kind, count in sorted(others.most_common(_MOST_KINDS_NAMED)))
            self._notes.append(f"{top}: passed over files not named like videos ({kinds}); name one to have it read")
        if not found and not has_excluded:
            self._errors.append(f"{top}: no video files in this folder")
        return sorted(found)

    def _is_excluded(self, path: Path, within: Path) -> bool:
        """By its name, by its path within the searched folder or any end of that, or by its whole path."""
        ends = ("/".join(within.parts[first:]) for first in range(len(within.parts)))
        forms = [folded(form) for form in (*ends, path.as_posix(), path.absolute().as_posix()) if self._exclude]
        return any(fnmatchcase(form, pattern) for form in forms for pattern in self._exclude)
