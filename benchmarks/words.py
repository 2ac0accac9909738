"""The speech and on-screen text stages alone: word errors, what they find where there is nothing, and their cost.

python -m benchmarks.words DATA
"""

import argparse
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scripts.make_talk import FPS, RATE, slide, write_with_sound
from vqa.graph import EventGraph, Video
from vqa.ingest.decode import VideoFile
from vqa.ingest.hearing.subtitles import read_sidecar
from vqa.ingest.stage import Resources
from vqa.ingest.stages.screen_text import ScreenTextStage
from vqa.ingest.stages.speech import SpeechStage
from vqa.settings import Settings
from vqa.vocabulary.terms import load_vocabulary

TRUTHS = {"bees.mp4": "bees.txt", "perspective-video.mp4": "perspective-video.vtt"}


@dataclass(frozen=True)
class Reading:
    graph: EventGraph
    hearing: float  # seconds, with the decoding of the sound
    scanning: float  # without the decoding of the pictures, which all stages share


class Stages:
    def __init__(self) -> None:
        resources = Resources(Settings(), load_vocabulary(None))
        self._speech, self._text = SpeechStage(resources), ScreenTextStage(resources)

    def read(self, path: Path) -> Reading:
        file, scanner, scanning = VideoFile(path), self._text.observer(), 0.0
        for frame in file.frames(Settings().sample_interval):
            began = time.perf_counter()
            scanner.see(frame)
            scanning += time.perf_counter() - began
        graph, began = EventGraph(video=Video(path.stem, file.duration)), time.perf_counter()
        self._text.write(graph, scanner)
        written = time.perf_counter()
        self._speech.listen(graph, file, lambda _: None)
        return Reading(graph, time.perf_counter() - written, scanning + written - began)


def word_errors(heard: str, said: str) -> tuple[int, int]:
    """The edit distance in words, without case or punctuation, and the number of words said."""
    found, truth = (re.findall(r"[\w']+", text.lower()) for text in (heard, said))
    row = list(range(len(found) + 1))
    for word in truth:
        above, row = row, [row[0] + 1]
        for n, other in enumerate(found):
            row.append(min(above[n] + (word != other), above[n + 1] + 1, row[-1] + 1))
    return row[-1], len(truth)


def wordless_minutes(folder: Path) -> Iterator[Path]:
    t, random = np.arange(60 * RATE) / RATE, np.random.default_rng(1)
    pitches = np.repeat(220 * 2 ** (random.integers(0, 24, 120) / 12), RATE // 2)
    sounds = {"silence": 0 * t, "noise": random.normal(0, 0.1, len(t)), "tones": 0.3 * np.sin(2 * np.pi * pitches * t)}
    for name, sound in sounds.items():
        yield write_with_sound(folder / f"{name}.mp4", [slide("")] * 60 * FPS, sound)


def print_cost(name: str, readings: list[Reading]) -> None:
    length = sum(one.graph.video.duration for one in readings)
    speech, text = sum(one.hearing for one in readings), sum(one.scanning for one in readings)
    print(f"{name}: {len(readings)} videos, {length:.0f} s; speech {speech / length:.3f}, text {text / length:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data, stages = parser.parse_args().data, Stages()
    stages.read(data / "speech" / "bees.mp4")  # loads the models
    for name, truth in TRUTHS.items():
        reading, file = stages.read(data / "speech" / name), data / "speech" / "truth" / truth
        said = " ".join(cue.text for cue in read_sidecar(file)) if file.suffix == ".vtt" else file.read_text()
        errors, words = word_errors(" ".join(line.text for line in reading.graph.speech), said)
        print_cost(f"{name}, {errors} of {words} words wrong", [reading])
    with tempfile.TemporaryDirectory() as folder:
        wordless = [stages.read(path) for path in wordless_minutes(Path(folder))]
    homes = [stages.read(path) for path in sorted((data / "charades" / "videos").glob("*.mp4"))]
    for graph in (one.graph for one in wordless + homes if one.graph.speech or one.graph.screen_text):
        for kind, lines in {"said": graph.speech, "written": graph.screen_text}.items():
            print(*(f"  {graph.video.name} {kind} at {line.start:.1f}: {line.text}\n" for line in lines), end="")
    print_cost("Silence, noise and tones", wordless)
    print_cost("Charades, with nothing found", [o for o in homes if not (o.graph.speech or o.graph.screen_text)])
    web = [stages.read(path) for path in sorted((data / "msrvtt" / "videos").glob("*.mp4"))]
    print_cost("Web clips with speech", [one for one in web if one.graph.speech])
    print_cost("Web clips with text", [one for one in web if one.graph.screen_text])


if __name__ == "__main__":
    main()
