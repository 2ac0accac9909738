"""Ingest one video, draw its timeline, and answer some questions about it. `make demo` runs this."""

import os
import shlex

from scripts.sample_clip import sample_clip
from vqa.cli import app

QUESTIONS = [
    "Where does this take place?",
    "Is there a bicycle?",
    "When is a person there?",
    "What is the person doing?",
    "Is there an elephant?",
    "What is the capital of France?",
]


def run(*words: str) -> None:
    print(f"\n$ {shlex.join(('vqa', *words))}", flush=True)
    if failure := app(list(words), prog_name="vqa", standalone_mode=False):
        raise SystemExit(failure)


def main() -> None:
    video = os.path.expanduser(os.environ.get("VIDEO", "")) or str(sample_clip())  # noqa: PTH111
    print("The first run downloads about 2 GB of models and takes a few minutes.")
    run("ingest", video)
    run("show", video)
    for question in QUESTIONS:
        run("ask", video, question)
    print(f'\nAsk your own: .venv/bin/vqa ask {shlex.quote(video)} "..."')


if __name__ == "__main__":
    main()
