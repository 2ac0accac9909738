"""Copies a library's graphs from one store to the other."""

from collections.abc import Callable, Iterator

from vqa.errors import UsageError
from vqa.graph import EventGraph
from vqa.library.catalog import Catalog
from vqa.library.importing import DATASETS


def migrate(in_neo4j: Catalog, to: str, progress: Callable[[str, float, float], None]) -> int:
    """The store that is copied from stays as it is. What the other already has isn't copied again."""
    if to not in ("neo4j", "embedded"):
        raise UsageError(f"migrate to neo4j or embedded, not {to!r}")
    if in_neo4j.store.kind != "neo4j":
        raise UsageError("give the Neo4j address with --neo4j or NEO4J_URI")
    embedded = Catalog(in_neo4j.folder, None)
    source, target = (embedded, in_neo4j) if to == "neo4j" else (in_neo4j, embedded)
    revisions, there = source.store.revisions(), target.store.revisions()
    ids = [video_id for video_id, revision in revisions.items() if there.get(video_id) != revision]

    def graphs() -> Iterator[EventGraph]:
        for done, graph in enumerate(source.graphs(ids, vectors=True)):
            progress("copying", done, len(ids))
            target.files.remove_layers(graph.video.id)
            for dataset in DATASETS:
                if layer := source.files.layer(graph.video.id, dataset):
                    target.files.write(layer, dataset)
            yield graph

    target.save(graphs())
    return len(revisions)
