"""Action Genome: relations between the person and objects on frames of Charades videos."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from vqa.datasets.builder import PERSON, GraphBuilder
from vqa.datasets.reading import ImportReport, beside, frame_time, read_frame_rates, read_pickle
from vqa.graph import Box


class ActionGenome:
    """Boxes need the frame sizes in person_bbox.pkl, and are read when that lies beside `path`."""

    def __init__(self, path: Path, fps: Path) -> None:
        self._path = path
        self._rates = read_frame_rates(fps)
        people = beside(path.parent, "person_bbox.pkl")
        self._people = read_pickle(people) if people else {}
        self._frames: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        for key, objects in read_pickle(path).items():
            self._frames[str(key).partition(".")[0]].append((key, objects))

    def add_to(self, builder: GraphBuilder, report: ImportReport) -> None:
        for key, objects in self._frames.get(builder.name, ()):
            with report.row(f"{self._path}: frame {key}"):
                t = frame_time(key.partition("/")[2].partition(".")[0], builder.name, self._rates)
                person = self._people.get(key, {})
                size = person.get("bbox_size")
                if size is not None and len(person["bbox"]):
                    builder.add_object(t, PERSON, _scaled(person["bbox"][0], size))
                for item in objects:
                    if item["visible"]:
                        _add_object(builder, t, item, size)


def _add_object(builder: GraphBuilder, t: float, item: dict[str, Any], size: Any) -> None:
    label, box = str(item["class"]), None
    if size is not None and item["bbox"] is not None:
        x, y, width, height = item["bbox"]
        box = _scaled((x, y, x + width, y + height), size)
    builder.add_object(t, label, box)
    for predicate in [*(item["attention_relationship"] or ()), *(item["contacting_relationship"] or ())]:
        builder.add_relation(t, PERSON, predicate, label)
    for predicate in item["spatial_relationship"] or ():
        builder.add_relation(t, label, predicate, PERSON)


def _scaled(corners: Any, size: Any) -> Box:
    x1, y1, x2, y2 = (round(min(max(float(c) / size[i % 2], 0.0), 1.0), 4) for i, c in enumerate(corners))
    return x1, y1, x2, y2
