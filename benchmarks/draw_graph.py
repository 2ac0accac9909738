"""Draw a video's boxes, relations and actions on some of its frames, to check a graph by eye.

python benchmarks/draw_graph.py sheet.jpg VIDEO...     (one row per video, which must be in the library)
"""

import argparse
from pathlib import Path

from PIL import Image, ImageDraw

from vqa import EventGraph, Library
from vqa.graph import Scene
from vqa.ingest.decode import VideoFile

TILE = (480, 400)
COLUMNS = 4


def draw(picture: Image.Image, graph: EventGraph, scene: Scene) -> Image.Image:
    picture.thumbnail((TILE[0], TILE[1] - 110))
    tile = Image.new("RGB", TILE)
    tile.paste(picture)
    pen = ImageDraw.Draw(tile, "RGBA")
    for item in scene.objects:
        if item.box:
            box = [edge * size for edge, size in zip(item.box, picture.size * 2, strict=True)]
            pen.rectangle(box, outline="cyan" if item.embedding else "yellow")
            caption = f"{item.entity} {item.score:.2f}"
            pen.rectangle(pen.textbbox(box[:2], caption, font_size=12), fill=(0, 0, 0, 160))
            pen.text(box[:2], caption, font_size=12)
    lines = [f"{graph.video.name} {scene.t:g} s: {scene.label} {scene.score:.2f}"]
    lines += [f"> {a.label} {a.score:.2f}" for a in graph.actions if a.start <= scene.t <= a.end]
    lines += [f"{r.subject} {r.predicate} {r.target} {r.score:.2f}" for r in scene.relations]
    pen.multiline_text((2, picture.height + 2), "\n".join(lines), font_size=13, spacing=1)
    return tile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    parser.add_argument("videos", nargs="+")
    arguments = parser.parse_args()
    sheet = Image.new("RGB", (COLUMNS * TILE[0], len(arguments.videos) * TILE[1]))
    with Library() as library:
        for row, video in enumerate(arguments.videos):
            graph = library.graph(video, "pixels", vectors=True)
            wanted = [graph.scenes[(2 * n + 1) * len(graph.scenes) // (2 * COLUMNS)] for n in range(COLUMNS)]
            for frame in VideoFile(Path(graph.video.path)).frames(library.settings.sample_interval):
                for column in (n for n, scene in enumerate(wanted) if scene.t == frame.t):
                    sheet.paste(draw(frame.image, graph, wanted[column]), (column * TILE[0], row * TILE[1]))
    sheet.save(arguments.sheet)


if __name__ == "__main__":
    main()
