"""Whisper and Silero's voice detector, through faster-whisper. They run on the CPU."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vqa.encoders.device import cores
from vqa.encoders.loading import load_pretrained, load_tokenizer, model_config, model_file
from vqa.encoders.runtime import derived
from vqa.encoders.vectors import Vectors
from vqa.errors import ModelError

RATE = 16_000
WINDOW = 30  # seconds that Whisper takes at once
STEP = 512  # samples for each of the voice detector's chances

_TOKENS_PER_SECOND, _SPARE_TOKENS = 14, 16  # no language needs more, so a model that repeats itself is stopped
_LONGEST = 448  # tokens


class Piece(NamedTuple):
    """One or a few tokens that make whole characters. A word starts with a space."""

    text: str
    start: float  # seconds into the window
    end: float
    probability: float


class Heard(NamedTuple):
    language: str
    sureness: float  # of the language
    pieces: list[Piece]


def voice_chances(samples: Vectors) -> Vectors:
    """(samples / STEP,), rounded up."""
    from faster_whisper.vad import get_vad_model

    return np.asarray(get_vad_model()(np.pad(samples, (0, -len(samples) % STEP))).ravel())


class Whisper:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, windows: Sequence[Vectors], *, to_the_end: bool = False) -> list[Heard]:
        """The library's own loop encodes each window twice to find its language, and decodes one at a time.

        `to_the_end` has it write its own times too, so that it can't stop early, though it invents more.
        """
        from faster_whisper.audio import pad_or_trim
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens

        whisper = self._model
        encoded = whisper.encode(np.stack([pad_or_trim(whisper.feature_extractor(samples)) for samples in windows]))
        guesses = [("<|en|>", 1.0)] * len(windows)
        if multilingual := whisper.model.is_multilingual:
            guesses = [ranked[0] for ranked in whisper.model.detect_language(encoded)]
        if len({token for token, _ in guesses}) > 1:
            return [heard for samples in windows for heard in self([samples], to_the_end=to_the_end)]
        language = guesses[0][0][2:-2]
        tokenizer = Tokenizer(whisper.hf_tokenizer, multilingual, "transcribe", language)
        results = whisper.model.generate(
            encoded,
            [tokenizer.sot_sequence + [tokenizer.no_timestamps] * (not to_the_end)] * len(windows),
            beam_size=1,
            max_length=min(_LONGEST, 2 * (_SPARE_TOKENS + _TOKENS_PER_SECOND * max(map(len, windows)) // RATE)),
            suppress_tokens=get_suppressed_tokens(tokenizer, (-1,)),
        )
        said = [[token for token in result.sequences_ids[0] if token < tokenizer.eot] for result in results]
        frames = [len(samples) // whisper.feature_extractor.hop_length for samples in windows]
        aligned = whisper.model.align(encoded, tokenizer.sot_sequence, [ids or [tokenizer.eot] for ids in said], frames)
        return [
            Heard(language, sureness, self._pieces(tokenizer, ids, alignment) if ids else [])
            for (_, sureness), ids, alignment in zip(guesses, said, aligned, strict=True)
        ]

    def _pieces(self, tokenizer: Any, ids: list[int], alignment: Any) -> list[Piece]:
        tokens, steps = np.array(alignment.alignments).T
        times = steps[np.searchsorted(tokens, np.arange(len(ids) + 1)).clip(max=len(steps) - 1)]
        times, found, first = times / self._model.tokens_per_second, [], 0
        for text, own in zip(*tokenizer.split_tokens_on_unicode(ids), strict=True):
            past = first + len(own)
            chance = float(np.mean(alignment.text_token_probs[first:past]))
            found.append(Piece(text, float(times[first]), float(times[past]), chance))
            first = past
        return found

    @cached_property
    def _model(self) -> Any:
        from faster_whisper import WhisperModel

        folder = derived(self._name, "speech", self._convert)
        try:
            return WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=cores(), local_files_only=True)
        except (RuntimeError, ValueError) as cause:
            raise ModelError(f"{folder} is damaged; delete it, and it is made again") from cause

    def _convert(self, folder: Path) -> None:
        from ctranslate2.converters import TransformersConverter

        if model_config(self._name).get("model_type") != "whisper":
            raise ModelError(f"{self._name!r} isn't a Whisper model for transformers, such as openai/whisper-small")
        where = str(Path(model_file(self._name, "config.json")).parent)  # so that the converter asks no server
        converter = TransformersConverter(where)
        converter.load_model = lambda kind, _, **__: load_pretrained(self._name, kind)
        converter.load_tokenizer = lambda *_, **__: load_tokenizer(self._name)
        converter.convert(str(folder), quantization="int8", force=True)
        load_tokenizer(self._name).backend_tokenizer.save(str(folder / "tokenizer.json"))
        shutil.copy(model_file(self._name, "preprocessor_config.json"), folder)
