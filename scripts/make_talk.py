"""Makes a narrated slide video from a script, with a synthetic voice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from vqa.encoders.loading import model_file

RATE, FPS, SIZE = 22050, 5, (640, 360)
VOICES = {"woman": "en/en_US/ljspeech/medium/en_US-ljspeech-medium", "man": "en/en_US/john/medium/en_US-john-medium"}

_LEAD, _PAUSE = 0.9, 0.35  # seconds around a slide's speech, and between its sentences
_PAPERS = ["#f4f1e8", "#dfeaf5", "#e6f2df", "#f7e3dc"]


@dataclass
class Times:
    slides: list[tuple[float, float]] = field(default_factory=list)
    sentences: dict[str, tuple[float, float]] = field(default_factory=dict)


@cache
def _voice(name: str) -> Any:
    from piper_tts import PiperVoice

    model, config = (model_file("rhasspy/piper-voices", VOICES[name] + end) for end in (".onnx", ".onnx.json"))
    return PiperVoice.load(model, config)


def speak(text: str, voice: str = "woman") -> NDArray[np.float32]:
    from piper_tts import SynthesisConfig

    same_each_time = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
    return np.concatenate([part.audio_float_array for part in _voice(voice).synthesize(text, same_each_time)])


def slide(title: str, lines: Sequence[str] = (), paper: str = _PAPERS[0]) -> NDArray[np.uint8]:
    draw = ImageDraw.Draw(picture := Image.new("RGB", SIZE, paper))
    draw.text((30, 20), title, "#14213d", ImageFont.load_default(40))
    for row, line in enumerate(lines):
        draw.text((50, 110 + 52 * row), line, "#222222", ImageFont.load_default(28))
    return np.asarray(picture)


def write_with_sound(path: Path, pictures: Sequence[NDArray[np.uint8]], sound: NDArray[np.float32] | None) -> Path:
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", rate=FPS, options={"preset": "veryfast"})
        video.cctx.height, video.cctx.width = pictures[0].shape[:2]
        if sound is not None:
            audio = container.add_stream("aac", rate=RATE, layout="mono")
            samples = av.AudioFrame.from_ndarray(sound.astype(np.float32)[None], format="fltp", layout="mono")
            samples.sample_rate, samples.pts, samples.time_base = RATE, 0, Fraction(1, RATE)
            container.mux([*audio.encode(samples), *audio.encode()])
        for picture in pictures:
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(video.encode())
    return path


def make_talk(path: Path, slides: Sequence[dict[str, Any]], voice: str = "woman") -> Times:
    """Each slide has a `title`, its `lines`, and the sentences that the voice `says` over it."""
    times, pictures, sound = Times(), list[NDArray[np.uint8]](), np.zeros(0, np.float32)
    for number, page in enumerate(slides):
        start = len(pictures) / FPS
        sound = np.pad(sound, (0, round((start + _LEAD) * RATE) - len(sound)))
        for sentence in page["says"]:
            spoken = speak(sentence, voice)
            times.sentences[sentence] = (len(sound) / RATE, (len(sound) + len(spoken)) / RATE)
            sound = np.concatenate([sound, spoken, np.zeros(round(_PAUSE * RATE), np.float32)])
        frames = round((len(sound) / RATE + _LEAD) * FPS) - len(pictures)
        pictures += [slide(page["title"], page.get("lines", ()), _PAPERS[number % len(_PAPERS)])] * frames
        times.slides.append((start, len(pictures) / FPS))
    write_with_sound(path, pictures, sound)
    return times
