"""Copies a library's graphs from one store to the other."""

from collections.abc import Callable, Iterator

from vqa.errors import UsageError
from vqa.graph import EventGraph
from vqa.library.catalog import Catalog
from vqa.library.pending import Layers


def migrate(in_neo4j: Catalog, to: str, progress: Callable[[str, float, float], None]) -> int:
    """The store that is copied from stays as it is. What the other already has isn't copied again."""
    if to not in ("neo4j", "embedded"):
        raise UsageError(f"migrate to neo4j or embedded, not {to!r}")
    if in_neo4j.store.kind != "neo4j":
        raise UsageError("give the Neo4j address with --neo4j or NEO4J_URI")
    embedded = Catalog(in_neo4j.folder, None)
    source, target = (embedded, in_neo4j) if to == "neo4j" else (in_neo4j, embedded)
    embedded.catch_up()
    revisions, there = source.store.revisions(), target.store.revisions()
    ids = [video_id for video_id, revision in revisions.items() if there.get(video_id) != revision]

    layers: dict[str, Layers] = {}

    def graphs() -> Iterator[EventGraph]:
        for done, graph in enumerate(source.graphs(ids, vectors=True)):
            progress("copying", done, len(ids))
            layers[graph.video.id] = source.files.layers(graph.video.id)
            yield graph

    try:
        target.save(graphs(), layers)
    finally:
        embedded.store.close()
    return len(revisions)
