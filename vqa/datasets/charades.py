"""Charades: actions with times and the place, joined with Action Genome's relations when given."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

from vqa.datasets.action_genome import ActionGenome
from vqa.datasets.builder import GraphBuilder
from vqa.datasets.reading import ImportReport, beside
from vqa.errors import InputError
from vqa.files import read_text
from vqa.graph import EventGraph

_COLUMNS = {"id", "actions", "length"}
_Classes = dict[str, tuple[str, str, str | None]]  # class id -> label, verb, target


def read_charades(folder: Path, genome: ActionGenome | None, report: ImportReport) -> Iterator[EventGraph]:
    splits = [path for split in ("train", "test") if (path := beside(folder, f"Charades_v1_{split}.csv"))]
    if not splits:
        raise InputError(f"{folder}: has neither Charades_v1_train.csv nor Charades_v1_test.csv")
    classes = _classes(folder)
    for path in splits:
        for place, row in _rows(path):
            graph = None
            with report.row(place):
                builder = _video(row, classes, place, report)
                if genome:
                    genome.add_to(builder, report)
                graph = builder.build()
            if graph:
                yield graph


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    text = read_text(path)
    delimiter = max(",;\t", key=text.partition("\n")[0].count)  # a spreadsheet saves with its locale's
    reader = csv.DictReader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
        if missing := _COLUMNS - set(reader.fieldnames):
            raise InputError(f"{path}:1: expected a header with the columns {', '.join(sorted(missing))}")
        rows = (row for row in reader if any(row.values()) and (row["id"] or "").strip().lower() != "total")
        yield from ((f"{path}:{reader.line_num}", row) for row in rows)
    except csv.Error as cause:
        raise InputError(f"{path}:{reader.line_num}: {cause}") from cause


def _video(row: dict[str, str], classes: _Classes, place: str, report: ImportReport) -> GraphBuilder:
    if None in row or None in row.values():
        raise InputError("the row doesn't have as many cells as the header")
    if not row["id"].strip():
        raise InputError("the id is empty")
    builder = GraphBuilder(row["id"].strip(), _seconds(row["length"]))
    room = re.split(r"[/(]", row.get("scene", ""))[0].strip().lower()
    builder.place = room if room not in ("", "other") else None
    for entry in filter(str.strip, row["actions"].split(";")):
        if len(entry.split()) != 3:
            raise InputError(f"expected an action such as 'c092 11.90 21.20', not {entry!r}")
        class_id, start, end = entry.split()
        span = _seconds(start), min(_seconds(end), builder.duration)
        if span[0] < span[1]:
            builder.add_action(*classes[class_id], *span)
        else:
            report.notes.append(f"{place}: left out {entry!r}, which covers none of the video")
    return builder


def _seconds(text: str) -> float:
    if not math.isfinite(value := float(text.replace(",", "."))) or value < 0:
        raise InputError(f"{text!r} isn't a time in seconds")
    return value


def _classes(folder: Path) -> _Classes:
    names = _table(folder, "classes") | _table(folder, "objectclasses") | _table(folder, "verbclasses")
    classes: _Classes = {}
    for class_id, mapped in _table(folder, "mapping").items():
        try:
            target, verb = (names[part] for part in mapped.split())
            classes[class_id] = (
                names[class_id].removeprefix("someone is "),
                verb,
                None if target == "none" else target,
            )
        except (KeyError, ValueError) as cause:
            raise InputError(f"{folder}: Charades_v1_mapping.txt has a bad line for {class_id}") from cause
    return classes


def _table(folder: Path, kind: str) -> dict[str, str]:
    name = f"Charades_v1_{kind}.txt"
    lines = read_text(beside(folder, name) or folder / name).lower().splitlines()
    return {words[0]: " ".join(words[1:]) for line in lines if (words := line.split())}
