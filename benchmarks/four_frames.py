"""The stronger peer: SmolVLM2-500M alone on four evenly spaced frames, through transformers in bfloat16.

python -m benchmarks.four_frames DATA [SET...]       its accuracy on the sets of benchmarks.pixels
python -m benchmarks.four_frames --ask VIDEO TEXT... its replies, and the seconds that each took, as JSON
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import av

from benchmarks.peer import Peer

NAME = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
_FRAMES = 4


class FourFrames(Peer):
    def __init__(self) -> None:
        super().__init__(NAME, "bfloat16", [{"type": "image"}] * _FRAMES, "Give a very brief answer.")

    def inputs(self, video: Path) -> dict:
        with av.open(str(video)) as container:
            stream, images = container.streams.video[0], []
            length = container.duration / av.time_base
            for frame in container.decode(stream):
                if len(images) < _FRAMES and frame.time >= (len(images) + 0.5) * length / _FRAMES:
                    images.append(frame.to_image())
            images += [frame.to_image()] * (_FRAMES - len(images))
        return {"images": [images], "do_image_splitting": False}


def measure(data: Path, names: list[str]) -> None:
    from benchmarks.pixels import SETS, is_for_tuning, videos_of
    from vqa.evaluation.question_sets import read_question_set
    from vqa.evaluation.scoring import is_right

    peer, files = FourFrames(), {file.stem: file for file in videos_of(data, names)}
    asked = defaultdict(list)
    for name in names:
        for example in read_question_set(data / SETS[name][0]).examples:
            asked[example.question.video].append((name, example))
    results = defaultdict(list)
    for video, examples in asked.items():
        peer.read(files[video])
        for name, example in examples:
            right = is_right(example, peer.ask(example.question.question, example.question.choices or []), None)
            for part in ("all", "tuning" if is_for_tuning(video) else "rest", example.groups[0][1]):
                results[name, part].append(right)
    for (name, part), found in sorted(results.items()):
        print(f"{name:9}{part:12}{sum(found)}/{len(found)} = {100 * sum(found) / len(found):.1f}")


def main() -> None:
    if sys.argv[1] != "--ask":
        return measure(Path(sys.argv[1]), sys.argv[2:] or ["free", "avsd", "nextqa"])
    (peer := FourFrames()).read(Path(sys.argv[2]))
    replies = []
    for question in sys.argv[3:]:
        began = time.perf_counter()
        replies.append((peer.ask(question, []), time.perf_counter() - began))
    return print(json.dumps(replies))


if __name__ == "__main__":
    main()
