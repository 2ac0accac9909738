"""What searches need of each video, kept in a file that can always be made again from the store."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import msgspec
import numpy as np

from vqa.encoders.loading import identity
from vqa.encoders.sentences import SentenceEncoder
from vqa.encoders.vectors import pack, unit, unpack
from vqa.graph import EventGraph, ScreenText
from vqa.graph.timeline import Span, merged, scene_spans
from vqa.library.catalog import Catalog
from vqa.library.traces import search_file
from vqa.perception.passages import Passage, passages, vectors_of
from vqa.perception.vlm.hiding import commanding
from vqa.reasoning.facts import Facts

_METHOD = 2  # raise it when an entry changes
_SAME_VIEW = 0.93  # the cosine similarity down to which neighbouring pictures are kept as one


class Entry(msgspec.Struct, array_like=True, gc=False):
    labelled: list[tuple[str, float, float, float]]  # label, start, end, score
    seen: list[Span]
    vectors: bytes  # one for each span that was seen
    passages: list[Passage]
    meanings: bytes  # one vector for each passage
    commanding: list[ScreenText]


def entries(catalog: Catalog, encoder: SentenceEncoder) -> dict[str, Entry]:
    """By video id. Only videos that are new or changed are pulled from the store."""
    file = search_file(catalog.folder, catalog.store.kind)
    try:
        with closing(sqlite3.connect(file, timeout=600)) as index:
            return _updated(index, catalog, encoder)
    except sqlite3.Error, msgspec.DecodeError:  # it is damaged, or the library is read-only or full
        with closing(sqlite3.connect(":memory:")) as index:
            try:
                with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as kept:
                    kept.backup(index)
                return _updated(index, catalog, encoder)
            except sqlite3.Error, msgspec.DecodeError:
                with suppress(OSError):
                    file.unlink()
        with closing(sqlite3.connect(":memory:")) as index:
            return _updated(index, catalog, encoder)


def _updated(index: sqlite3.Connection, catalog: Catalog, encoder: SentenceEncoder) -> dict[str, Entry]:
    method = f"{_METHOD} {identity(encoder.name)}"
    revisions = {key: f"{revision} {method}" for key, revision in catalog.store.revisions().items()}
    index.execute("PRAGMA secure_delete = ON")
    index.execute("CREATE TABLE IF NOT EXISTS entries (id PRIMARY KEY, revision, entry)")
    known = dict(index.execute("SELECT id, revision FROM entries"))
    with index:
        index.executemany("DELETE FROM entries WHERE id = ?", [(key,) for key in known.keys() - revisions])
        for graph in catalog.graphs([key for key in revisions if known.get(key) != revisions[key]], vectors=True):
            packed = msgspec.msgpack.encode(_entry(graph, encoder, catalog.media))
            row = graph.video.id, revisions[graph.video.id], packed
            index.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", row)
    return {key: msgspec.msgpack.decode(row, type=Entry) for key, row in index.execute("SELECT id, entry FROM entries")}


def _entry(graph: EventGraph, encoder: SentenceEncoder, media: Path) -> Entry:
    facts = Facts(graph)
    stretches = defaultdict(list)
    contacts = [fact for fact in facts.relations if fact.senses.isdisjoint({"be", "interact"})]
    for fact in (*facts.actions, *contacts, *facts.presences, *facts.places):
        stretches[fact.text()].append(fact)
    labelled = [
        (label, *span, max(fact.score for fact in alike))
        for label, alike in stretches.items()
        for span in merged([(fact.start, fact.end) for fact in alike], gap=2)
    ]
    views: dict[str | None, list[tuple[Span, bytes]]] = defaultdict(list)
    for scene, span in zip(graph.scenes, scene_spans(graph), strict=True):
        for whose, vector in [(None, scene.embedding), *((item.entity, item.embedding) for item in scene.objects)]:
            views[whose] += [(span, vector)] if vector else []
    shots = [shot for view in views.values() if view for shot in _shots(view)]
    words = passages(graph)
    meanings = pack(vectors_of(words, encoder, media if graph.speech else None, graph.video.id)) if words else b""
    pictures = b"".join(vector for _, vector in shots)
    return Entry(labelled, [span for span, _ in shots], pictures, words, meanings, commanding(graph))


def _shots(view: list[tuple[Span, bytes]]) -> Iterator[tuple[Span, bytes]]:
    spans, vectors, first = [span for span, _ in view], unpack([vector for _, vector in view]), 0
    for row in range(1, len(view) + 1):
        if row == len(view) or spans[row][0] > spans[row - 1][1] + 2 or vectors[row] @ vectors[first] < _SAME_VIEW:
            yield (spans[first][0], spans[row - 1][1]), pack(unit(np.mean(vectors[first:row], axis=0)))
            first = row
