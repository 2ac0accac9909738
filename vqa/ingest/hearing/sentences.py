"""Stretches of voice to timed sentences, without those that Whisper made up."""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import fmean

import numpy as np

from vqa.encoders.whisper import WINDOW, Heard, Piece, Whisper
from vqa.graph import Speech
from vqa.graph.nodes import LONGEST_LABEL
from vqa.graph.wording import plain
from vqa.ingest.hearing.voice import Stretch

_BATCH = 4  # windows
_PAUSE, _LONG = 1.2, 8.0  # seconds: a pause that ends a sentence; a sentence that may end at a comma
_LONGEST = 15.0
_ENDS = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z])[.?!\u0964\u061f]\"?$")
_ENDS_WITHOUT_SPACE = tuple("\u3002\uff1f\uff01")

# Chosen on the Charades, web and speech videos.
_LEAST_SENTENCE = 0.5  # its tokens' mean probability
_CLEAR_SHARE, _CLEAR_SECONDS = 0.4, 2.0  # of a window that is surely a voice, from which it is surely speech
_LEAST_WINDOW = 1.3  # else: the probability of its tokens plus that of its language
_ENOUGH = 0.6  # of the clear voice; where the sentences cover less, Whisper has stopped early
_MOST_COMPRESSION = 2.4
_FASTEST = 0.025  # seconds for a character; invented words get no time


def transcribe(voiced: Iterable[Stretch], whisper: Whisper) -> Iterator[Speech]:
    windows = _packed(voiced)
    while batch := list(islice(windows, _BATCH)):
        joined = [np.concatenate([stretch.samples for stretch in window]) for window in batch]
        for window, samples, heard in zip(batch, joined, whisper(joined), strict=True):
            lines, clear = _believed(heard, window), _clear_seconds(window)
            if _covered(lines) < _ENOUGH * clear:
                [again] = whisper([samples], to_the_end=True)
                if not _is_a_loop("".join(piece.text for piece in again.pieces)):
                    lines = max(lines, _believed(again, window), key=_covered)
            yield from lines


def _clear_seconds(window: list[Stretch]) -> float:
    clear = sum(stretch.clear for stretch in window)
    return clear if clear >= max(_CLEAR_SECONDS, _CLEAR_SHARE * sum(part.seconds for part in window)) else 0.0


def _covered(lines: list[Speech]) -> float:
    return sum(line.end - line.start for line in lines)


def _packed(voiced: Iterable[Stretch]) -> Iterator[list[Stretch]]:
    """A window costs the same however little is in it, so the silences are left out."""
    window: list[Stretch] = []
    for stretch in voiced:
        if window and sum(part.seconds for part in window) + stretch.seconds > WINDOW:
            yield window
            window = []
        window.append(stretch)
    yield from filter(None, [window])


def _on_the_clock(pieces: list[Piece], window: list[Stretch]) -> list[Piece]:
    """A piece takes up the pause beside it. So a word goes with the stretch that it ends in; a mark has no length."""
    edges, found = np.cumsum([0, *(stretch.seconds for stretch in window)]).tolist(), list[Piece]()
    for piece in pieces:
        if found and not re.search(r"\w", piece.text):
            found.append(piece._replace(start=found[-1].end, end=found[-1].end))
            continue
        n = int(np.searchsorted(edges[1:-1], max((piece.start + piece.end) / 2, piece.end - 0.3)))
        start, end = (window[n].start + min(max(t, edges[n]), edges[n + 1]) - edges[n] for t in piece[1:3])
        found.append(piece._replace(start=start, end=end))
    return found


def _believed(heard: Heard, window: list[Stretch]) -> list[Speech]:
    """On coughs, laughter and noise, Whisper is unsure of its words and their language, or repeats itself."""
    lines, said = list[Speech](), list[Piece]()
    for pieces in _sentences(_on_the_clock(heard.pieces, window)):
        text, score = plain("".join(piece.text for piece in pieces))[:LONGEST_LABEL], _sureness(pieces)
        repeats = [line.text for line in lines[-2:]] == [text] * 2
        if re.search(r"\w", text) and not repeats and not _is_a_loop(text):
            said += pieces
            start, end = round(pieces[0].start, 2), round(max(piece.end for piece in pieces), 2)
            lines.append(Speech(text, heard.language, round(min(score, 0.999), 3), start=start, end=end))
    if not said or not (_clear_seconds(window) or _sureness(said) + heard.sureness >= _LEAST_WINDOW):
        return []
    return [
        line for line in lines if line.score >= _LEAST_SENTENCE and line.end - line.start > _FASTEST * len(line.text)
    ]


def _sureness(pieces: list[Piece]) -> float:
    return fmean(piece.probability for piece in pieces)


def _is_a_loop(text: str) -> bool:
    words = re.findall(r"\w+", text.lower())
    is_one_word = len(words) > 2 and len(set(words)) == 1
    return is_one_word or len(text.encode()) > _MOST_COMPRESSION * len(zlib.compress(text.encode()))


def _sentences(pieces: list[Piece]) -> Iterator[list[Piece]]:
    own: list[Piece] = []
    for piece in pieces:
        if own and re.search(r"\w", piece.text):
            text, length = "".join(part.text for part in own), own[-1].end - own[0].start
            is_over = _ENDS.search(text) or length > (_LONG if text.endswith(",") else _LONGEST)
            is_late, is_word = piece.start - own[-1].end > _PAUSE, piece.text.startswith(" ")
            is_unspaced = " " not in text.strip() and not piece.text.isascii()
            if text.endswith(_ENDS_WITHOUT_SPACE) or ((is_word or is_unspaced) and (is_over or is_late)):
                yield own
                own = []
        own.append(piece)
    yield from filter(None, [own])
