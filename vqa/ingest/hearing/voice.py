"""Where a sound track isn't silent, and where it has a voice. It is read a block at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import av
import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.encoders.whisper import RATE, STEP, WINDOW, voice_chances
from vqa.graph import Sound
from vqa.graph.timeline import Span, merged, runs

_TICK = STEP / RATE  # seconds
_BLOCK = 120 * RATE
_SEAM = 10 * RATE  # a block ends at its quietest moment within so many samples
_LONGEST_GAP = 0.5  # seconds missing from the track that are ignored

# Chosen on the Charades, web and speech videos.
_SILENCE = 10 ** (-60 / 20)  # root mean square
_SAME_SOUND = 2.0  # seconds
_TARGET_PEAK, _MOST_GAIN = 0.5, 20.0  # the detector misses quiet voices
_VOICED, _CLEAR_VOICE, _SURE_VOICE = 0.35, 0.8, 0.85
_SYLLABLE = 5  # ticks for which a chance must hold
_SAME_PHRASE, _SAME_TALK = 0.6, 2.0  # seconds
_MARGIN = 0.25


@dataclass(frozen=True)
class Stretch:
    start: float
    samples: Vectors
    clear: float = 0.0  # the seconds of it that are surely a voice

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE


def blocks(frames: Iterable[av.AudioFrame], duration: float) -> Iterator[Stretch]:
    """In mono. A gap in the track ends a block, unless the track's clock has leapt past the `duration`."""
    start, pieces, size = 0.0, list[Vectors](), 0
    for frame in frames:
        if start + size / RATE + _LONGEST_GAP * bool(size) < (t := frame.time or 0.0) < duration:
            yield from (Stretch(start, np.concatenate(pieces)) for _ in pieces[:1])
            start, pieces, size = t, [], 0
        pieces.append(np.nan_to_num(frame.to_ndarray().mean(axis=0, dtype=np.float32), posinf=0, neginf=0))
        if (size := size + frame.samples) >= _BLOCK:
            samples = np.concatenate(pieces)
            seam = size - _SEAM + _quietest(samples[-_SEAM:])
            yield Stretch(start, samples[:seam])
            start, pieces, size = start + seam / RATE, [samples[seam:]], size - seam
    yield from (Stretch(start, np.concatenate(pieces)) for _ in pieces[:1])


def examine(block: Stretch) -> tuple[list[Sound], list[Stretch]]:
    """What isn't silent in it, and the stretches with a voice, each short enough for Whisper."""
    if not (audible := _spans(_levels(block.samples) > _SILENCE, _SAME_SOUND)):
        return [], []
    gain = min(_MOST_GAIN, _TARGET_PEAK / float(np.quantile(np.abs(block.samples[::7]), 0.9999) + 1e-9))
    samples = (block.samples * np.float32(gain)).clip(-1, 1)
    chances = voice_chances(samples)
    held = np.lib.stride_tricks.sliding_window_view(np.pad(chances, _SYLLABLE // 2), _SYLLABLE).min(axis=1)

    def voice(start: float, end: float) -> float:
        return round(float(held[round(start / _TICK) : round(end / _TICK)].max(initial=0)), 3)

    sounds = [Sound(voice(*s), start=round(block.start + s[0], 2), end=round(block.start + s[1], 2)) for s in audible]
    phrases = _spans(chances > _VOICED, _SAME_PHRASE)
    talks = [span for span in merged(phrases, _SAME_TALK) if voice(*span) >= _SURE_VOICE]
    voiced = []
    for start, end in (phrase for phrase in phrases if any(first <= phrase[0] < last for first, last in talks)):
        first, past = max(0, int((start - _MARGIN) * RATE)), min(len(samples), int((end + _MARGIN) * RATE))
        while first < past:
            limit = first + WINDOW * RATE
            stop = past if past <= limit else limit - _SEAM + _quietest(samples[limit - _SEAM : limit])
            clear = float((chances[first // STEP : stop // STEP] >= _CLEAR_VOICE).sum()) * _TICK
            voiced.append(Stretch(block.start + first / RATE, samples[first:stop], clear))
            first = stop
    return sounds, voiced


def _levels(samples: Vectors) -> Vectors:
    """(ticks,): the root mean square of each."""
    return np.asarray(np.pad(samples, (0, -len(samples) % STEP), "edge").reshape(-1, STEP).std(axis=1))


def _quietest(samples: Vectors) -> int:
    """The sample in the middle of the deepest pause."""
    return STEP * (_SYLLABLE // 2 + int(np.convolve(_levels(samples), np.ones(_SYLLABLE), "valid").argmin()))


def _spans(holds: np.typing.NDArray[np.bool_], gap: float) -> list[Span]:
    return merged([(first * _TICK, (last + 1) * _TICK) for first, last in runs(np.flatnonzero(holds).tolist())], gap)
