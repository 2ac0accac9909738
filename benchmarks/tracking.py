"""How well people are followed, from pixels: IDF1 on a street, and a fixed camera's visitor log.

python -m benchmarks.tracking DATA WORK
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.pixels import build_library
from vqa import EventGraph, Library
from vqa.graph.visitors import visitors
from vqa.ingest.decode import VideoFile
from vqa.perception.boxes import iou

_LEAST_IOU = 0.5


def idf1(graph: EventGraph, truth: Path, file: VideoFile) -> float:
    """Ristani et al., 2016, on the frames that the graph has scenes for. `truth` is in MOT's layout."""
    rows, frames = np.loadtxt(truth, delimiter=","), list(file.between(0, file.duration))
    people = [entity.id for entity in graph.entities if entity.label == "person"]
    real, size = sorted(set(rows[:, 1])), np.array(frames[0].image.size * 2)
    matches, total = np.zeros((len(real), len(people))), 0
    for scene in graph.scenes:
        there = rows[rows[:, 0] == sum(frame.t <= scene.t for frame in frames)]
        boxes = (np.concatenate([there[:, 2:4], there[:, 2:4] + there[:, 4:6]], axis=1) / size).clip(0, 1)
        ours = [item for item in scene.objects if item.entity in people]
        total += len(there) + len(ours)
        for item in ours:
            for who in there[iou(boxes, np.array(item.box)) >= _LEAST_IOU, 1]:
                matches[real.index(who), people.index(item.entity)] += 1
    return float(2 * matches[linear_sum_assignment(matches, maximize=True)].sum() / total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    street = arguments.data / "tracking" / "TUD-Campus.avi"
    room = arguments.data / "other" / "intel_one-by-one-person-detection.mp4"
    with Library(build_library([street, room], arguments.work)) as library:
        graph = library.graph(street.stem)
        score = idf1(graph, street.with_suffix(".txt"), VideoFile(street))
        print(f"{street.stem}: {len(visitors(graph))} people, IDF1 {100 * score:.1f}")
        for one in visitors(library.graph(room.stem)):
            print(f"{room.stem}: {one.number} {one.description}: {'; '.join(map(str, one.visits))}")


if __name__ == "__main__":
    main()
