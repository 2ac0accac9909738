"""Trains each of the papers' variants on the same simulated questions, and scores it on STAR.

python -m benchmarks.ablations LIBRARY STAR_val.json      the library holds Charades with Action Genome
"""

import argparse
import gc
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from vqa import Library
from vqa.evaluation.question_sets import read_question_set
from vqa.reasoning.neural import checkpoint
from vqa.training import corpus, loop, presets, trainer
from vqa.training.lessons import Lessons

BUDGET = {"steps": 600}
QUESTIONS = 10_000
VARIANTS = [
    ("hstt", {}),
    ("hstt", {"order": "none"}),
    ("hstt", {"mask": "none"}),
    ("hstt", {"mask": "none", "order": "dfs"}),
    ("hstt", {"mask": "none", "order": "none"}),
    ("hstt", {"mask": "random-inter"}),
    ("hstt", {"mask": "random-intra"}),
    ("hstt", {"without": "action"}),
    ("hstt", {"without": "relation"}),
    ("hstt", {"without": "object"}),
    ("hstt", {"without": "object,relation,action"}),
    ("hstt", {"word_links": False}),
    ("ghr", {}),
    ("ghr", {"head": "mlp"}),
    ("ghr", {"gnn": "edgegat", "head": "mlp"}),
    ("ghr", {"gnn": "gine", "head": "mlp"}),
    ("ghr", {"word_links": False}),
]


def quiet(*_: object) -> None:
    pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("star", type=Path)
    arguments = parser.parse_args()
    star = read_question_set(arguments.star).examples
    names = sorted({example.question.video for example in star})
    with Library(arguments.library) as library:
        ids = {video.name: video.id for video in library.videos("labels")}
        graphs = dict(zip(names, library.graphs([ids[name] for name in names]), strict=True))
    simulated = corpus.simulated(QUESTIONS, 0, quiet)
    gc.freeze()
    with tempfile.TemporaryDirectory() as scratch, loop.worker("auto") as me:
        for name, changes in VARIANTS:
            out = Path(scratch, "model")
            trained = trainer.train(simulated, *presets.plan(name, "small", BUDGET | changes), out, me, quiet)
            model, by_type = checkpoint.load(out, me.device), defaultdict(list)
            results = trainer.judge(model, Lessons(model, graphs, star).at(range(len(star))))
            for example, right in zip(star, results, strict=True):
                by_type[example.groups[0]].append(right)
            mean = 100 * fmean(map(fmean, by_type.values()))
            print(f"{name} {changes}: simulated {trained.accuracy:.1f}, STAR {mean:.1f}", flush=True)


if __name__ == "__main__":
    main()
