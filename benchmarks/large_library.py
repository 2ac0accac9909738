"""Questions, searches and the server over 10,000 videos, and how often a search finds a sentence's own video.

python -m benchmarks.large_library DATA WORK [--neo4j URI]      WORK is that of benchmarks.pixels; Neo4j must be empty
"""

import argparse
import json
import os
from pathlib import Path
from statistics import fmean, median

import numpy as np
from msgspec.structs import replace

from benchmarks.serving import under_load
from benchmarks.timing import each
from vqa import EventGraph, Library
from vqa.encoders.sentences import SentenceEncoder
from vqa.graph.timeline import cut
from vqa.library.catalog import Catalog
from vqa.library.search_index import entries
from vqa.settings import Settings

_VIDEOS = 10_000
_COPY_SECONDS = 6


def copies(graphs: list[EventGraph], count: int) -> list[EventGraph]:
    shorts = [cut(graph, 0, _COPY_SECONDS) for graph in graphs]
    videos = ((shorts[n % len(shorts)], {"id": f"{n:016x}", "name": f"copy {n}", "path": None}) for n in range(count))
    return [replace(graph, video=replace(graph.video, **own)) for graph, own in videos]


def time_questions(folder: Path, neo4j: str | None, lines: list[dict[str, object]]) -> str:
    firsts, laters = [], []
    for _ in range(5):
        with Library(folder, neo4j=neo4j) as library:
            seconds = each(lambda q: library.ask(q["video"], q["question"], q.get("choices")), lines)
        firsts.append(fmean(seconds[1:]))
        with Library(folder, neo4j=neo4j) as library:
            for _ in range(2):
                seconds = each(lambda q: library.ask(q["video"], q["question"], q.get("choices")), lines)
        laters.append(fmean(seconds))
    return f"{median(firsts) * 1e3:.1f} ms with each video's pull, {median(laters) * 1e3:.1f} ms once pulled"


def time_searches(folder: Path, neo4j: str | None, sentences: list[str]) -> None:
    with Library(folder, neo4j=neo4j) as library:
        print(f"the first search, which builds the index: {each(library.search, ['a person'])[0]:.0f} s")
        each(library.search, sentences)
        ours = median(each(library.search, sentences))
    packed = b"".join(
        entry.vectors for entry in entries(Catalog(folder, neo4j), SentenceEncoder(Settings().text_encoder)).values()
    )
    vectors = np.frombuffer(packed, "<f2").reshape(-1, 768).astype(np.float32)
    product = median(each(lambda row: vectors @ row, vectors[:50].copy()))
    print(f"search: {ours * 1e3:.1f} ms; one product with the {len(vectors)} vectors: {product * 1e3:.1f} ms")


def main() -> None:
    os.environ["VQA_VLM"] = "none"  # benchmarks.looking times the questions that look
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--neo4j")
    data, work, neo4j = vars(parser.parse_args()).values()
    names = {path.stem for path in (data / "charades" / "videos").iterdir()}
    rows = (line.split("##") for file in data.glob("charades/*sta*.txt") for line in file.read_text().splitlines())
    described = [(row[0].split()[0], row[1]) for row in rows if row[0].split()[0] in names]
    with Library(work / "library") as library:
        graphs = [library.graph(name, vectors=True) for name in sorted(names)]
        tops = [list(dict.fromkeys(found.video for found in library.search(text, 100)))[:5] for _, text in described]
        share = fmean(name in top for (name, _), top in zip(described, tops, strict=True))
        print(f"own video among the first five of {len(library.videos())}: {share:.1%} of {len(tops)} sentences")
    questions = map(json.loads, (data / "charades" / "questions.jsonl").read_text().splitlines())
    lines = [line for line in questions if line["video"] in sorted(names)[:10]]
    folder = work / ("large-neo4j" if neo4j else "large")
    folder.mkdir()
    for count, added in ((10, graphs[:10]), (_VIDEOS, copies(graphs, _VIDEOS - 10))):
        Catalog(folder, neo4j).save(added)
        print(f"a question among {count} videos: {time_questions(folder, neo4j, lines)}", flush=True)
    time_searches(folder, neo4j, [text for _, text in described[:40]])
    under_load(folder, neo4j, lines)


if __name__ == "__main__":
    main()
