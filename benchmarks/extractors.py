"""The trained extractors beside the zero-shot default, on videos that they weren't trained on.

python -m benchmarks.extractors DATA WORK      WORK is that of benchmarks.pixels
"""

import argparse
from collections import Counter
from copy import deepcopy
from pathlib import Path

import msgspec

from benchmarks.graph_truth import describe, graph_counts, labelled_graphs
from benchmarks.pixels import build_library, is_for_tuning
from vqa import Library
from vqa.ingest.learned.loading import load_extractor
from vqa.training import loop, presets
from vqa.training.extractors import train_extractor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    data, work = vars(parser.parse_args()).values()
    labelled, classes = labelled_graphs(data, work)
    with Library(build_library(sorted((data / "charades" / "videos").iterdir()), work)) as library:
        pairs = [(library.graph(name, vectors=True), truth) for name, truth in labelled.items()]
    training = [pair for pair in pairs if is_for_tuning(pair[0].video.name)]
    print(f"trained on {len(training)} videos, and judged on {len(pairs) - len(training)}")

    def judge(name: str, extractor: object = None) -> None:
        totals: dict[str, Counter[str]] = {"relations": Counter(), "actions": Counter()}
        for graph, truth in deepcopy([pair for pair in pairs if not is_for_tuning(pair[0].video.name)]):
            if extractor:
                extractor.refine(graph)
            for level, counts in graph_counts(graph, truth, classes).items():
                totals[level] += counts
        print(name, *(f"\n  {level}: {describe(counts)}" for level, counts in totals.items()))

    judge("zero-shot")
    for kind in ("relations", "proposals"):
        with loop.worker("auto") as me:
            train_extractor(training, *presets.plan(kind), work / kind, me, lambda *_: None)
        judge(kind, extractor := load_extractor(kind, work / kind, training[0][0].video.encoder))
        if kind == "relations":
            extractor.config = msgspec.structs.replace(extractor.config, tde=True)
            judge("relations with TDE", extractor)


if __name__ == "__main__":
    main()
