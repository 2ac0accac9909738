"""Search, on 44 things that some video shows and 16 that none does. The searches are model-labelled, from the frames.

python -m benchmarks.search DATA WORK      on the library that benchmarks.pixels keeps in WORK, with at least `free`
"""

import argparse
import json
import math
import time
from pathlib import Path
from statistics import median

from benchmarks.pixels import build_library, videos_of
from vqa import Found, Library

SEARCHES = [json.loads(line) for line in Path(__file__).with_name("searches.jsonl").read_text().splitlines()]


def is_right(found: Found, moments: list[list]) -> bool:
    """At least half of the result, or of a true moment, lies in the other. A moment without times is a whole video."""
    for video, *span in moments:
        start, end = span or (0, math.inf)
        shared = min(end, found.end) - max(start, found.start)
        if video == found.video and shared >= min(end - start, found.end - found.start) / 2:
            return True
    return False


def measure(library: Library) -> None:
    for name, searches in {"tuning": SEARCHES[::2], "rest": SEARCHES[1::2]}.items():
        present, absent, seconds = [], [], []
        for search in searches:
            began, found = time.perf_counter(), library.search(search["text"])
            seconds.append(time.perf_counter() - began)
            right = bool(found) and is_right(found[0], search["moments"]) if search["moments"] else not found
            (present if search["moments"] else absent).append(right)
            if not right:
                print(f"  {search['text']}: {found[:1]}")
        first, nothing = (f"{sum(results)} of {len(results)}" for results in (present, absent))
        print(
            f"{name}: right moment first {first}; nothing for {nothing} absent things; median {median(seconds):.1f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    data, work = vars(parser.parse_args()).values()
    with Library(build_library(videos_of(data, ["free"]), work)) as library:
        measure(library)


if __name__ == "__main__":
    main()
