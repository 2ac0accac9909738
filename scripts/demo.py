"""Ingest one video, draw its timeline, and answer some questions about it. `make demo` runs this."""

import os
import shlex

from scripts.sample_clip import sample_clip
from vqa.cli import app

# Any video can be asked these.
QUESTIONS = [
    "indoors or outdoors?",
    "what kind of place is this",
    "how many people r there at the start",
    "what colour is the elephant",
    "What is the capital of France?",
]
ABOUT_THE_SAMPLE = [
    "is the cyclist in shorts or long pants?",
    "what's on his head at 0:04.5",
    "when does the taxi sign appear",
    "Is there a bicycle?",
    "who stole the bicycle?",
]


def run(*words: str) -> None:
    print(f"\n$ {shlex.join(('vqa', *words))}", flush=True)
    if failure := app(list(words), prog_name="vqa", standalone_mode=False):
        raise SystemExit(failure)


def main() -> None:
    own = os.path.expanduser(os.environ.get("VIDEO", ""))  # noqa: PTH111
    video = own or str(sample_clip())
    print("The first run downloads about 4 GB of models and takes a few minutes.")
    run("ingest", video)
    run("show", video)
    for question in QUESTIONS if own else ABOUT_THE_SAMPLE + QUESTIONS:
        run("ask", video, question)
    print(f"\nAsk your own, with follow-ups: .venv/bin/vqa ask {shlex.quote(video)}")


if __name__ == "__main__":
    main()
