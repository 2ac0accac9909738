"""Brings labelled graphs into the library."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from vqa.datasets.builder import join
from vqa.datasets.reading import ImportReport
from vqa.errors import InputError
from vqa.graph import EventGraph
from vqa.graph.formats import as_labels, from_json, read_graph, to_json
from vqa.library.catalog import Catalog

DATASETS = ("charades", "agqa", "star")  # most exact times first


def import_graphs(catalog: Catalog, graphs: Iterable[Path | EventGraph]) -> ImportReport:
    """Each graph replaces whatever labels its video had."""
    report = ImportReport()

    def checked() -> Iterator[EventGraph]:
        for item in graphs:
            try:
                graph = as_labels(read_graph(item) if isinstance(item, Path) else from_json(to_json(item)))
            except InputError as error:
                report.errors.append(str(error))
            else:
                catalog.files.remove_layers(graph.video.id)
                yield graph

    report.imported = catalog.save(checked())
    return report


def import_dataset(catalog: Catalog, dataset: str, graphs: Iterable[EventGraph], report: ImportReport) -> ImportReport:
    """Each graph replaces what this data set said about its video, and joins what the others say."""

    def joined() -> Iterator[EventGraph]:
        for graph in graphs:
            catalog.files.write(graph, layer=dataset)
            layers = (graph if name == dataset else catalog.files.layer(graph.video.id, name) for name in DATASETS)
            yield join(list(filter(None, layers)))

    report.imported = catalog.save(joined())
    return report
