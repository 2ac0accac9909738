"""Accuracy on narrated slide talks, from their sound and pixels. The videos are made from the scripts in talks/.

python -m benchmarks.talks WORK [FOLDER...]
"""

import argparse
import json
import tomllib
from pathlib import Path
from typing import Any

from benchmarks.pixels import build_library, calibration_error
from scripts.make_talk import VOICES, Times, make_talk
from vqa import Library
from vqa.evaluation.question_sets import read_question_set
from vqa.evaluation.report import evaluate

SCRIPTS = Path(__file__).parent / "talks"


def question_line(video: str, row: list[str], times: Times) -> dict[str, Any]:
    question, *answers = row
    line: dict[str, Any] = {"video": video, "question": question}
    mark, _, rest = "".join(answers[:1]).partition(" ")
    if mark == "@slide":
        return line | {"span": times.slides[int(rest) - 1]}
    if mark == "@said":
        return line | {"span": next(span for text, span in times.sentences.items() if text.startswith(rest))}
    return line | {"answer": answers or None}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", nargs="*", default=["tuning", "held-out"])
    arguments = parser.parse_args()
    (made := arguments.work / "talks").mkdir(parents=True, exist_ok=True)
    for folder in arguments.folders:
        for number, file in enumerate(sorted((SCRIPTS / folder).glob("*.toml"))):
            video, questions = made / f"{file.stem}.mp4", made / f"{file.stem}.jsonl"
            if not questions.exists():
                script = tomllib.loads(file.read_text())
                times = make_talk(video, script["slides"], list(VOICES)[number % len(VOICES)])
                lines = (question_line(file.stem, row, times) for row in script["questions"])
                questions.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
            with Library(build_library([video], arguments.work)) as library:
                result = evaluate(library, read_question_set(questions))
            (made / f"{file.stem}.wrong.jsonl").write_text("".join(f"{json.dumps(m)}\n" for m in result.mistakes()))
            right, error = sum(outcome.right for outcome in result.outcomes), calibration_error(result.outcomes)
            print(f"{folder:9}{file.stem:12}{right}/{len(result.outcomes)} | ECE {error:.3f}", flush=True)


if __name__ == "__main__":
    main()
