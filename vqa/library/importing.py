"""Brings labelled graphs into the library."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from vqa.datasets.builder import join
from vqa.datasets.reading import ImportReport
from vqa.errors import InputError
from vqa.graph import EventGraph
from vqa.graph.formats import as_labels, from_json, read_graph, to_json
from vqa.graphstore.base import revision_of
from vqa.library.catalog import Catalog
from vqa.library.pending import Layers

DATASETS = ("charades", "agqa", "star")  # most exact times first


def import_graphs(catalog: Catalog, graphs: Iterable[Path | EventGraph]) -> ImportReport:
    """Each graph replaces whatever labels its video had. Of two with one name, the second is refused."""
    report, taken = ImportReport(), dict[str, tuple[str, int]]()

    def checked() -> Iterator[EventGraph]:
        for number, item in enumerate(graphs, 1):
            try:
                graph = as_labels(read_graph(item) if isinstance(item, Path) else from_json(to_json(item)))
            except InputError as error:
                report.errors.append(str(error))
                continue
            own = str(item) if isinstance(item, Path) else f"graph {number}", revision_of(graph)
            if (first := taken.setdefault(graph.video.id, own))[1] == own[1]:
                yield graph
            else:
                report.errors.append(f"{own[0]}: {first[0]} has the name {graph.video.name!r} too; rename one")

    report.imported = catalog.save(checked())
    return report


def import_dataset(catalog: Catalog, dataset: str, graphs: Iterable[EventGraph], report: ImportReport) -> ImportReport:
    """Each graph replaces what this data set said about its video, and joins what the others say."""
    layers: dict[str, Layers] = {}

    def joined() -> Iterator[EventGraph]:
        for graph in graphs:
            own = layers[graph.video.id] = catalog.files.layers(graph.video.id) | {dataset: graph}
            yield join([own[name] for name in DATASETS if name in own])

    report.imported = catalog.save(joined(), layers)
    return report
