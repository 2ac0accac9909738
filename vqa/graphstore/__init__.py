"""Where graphs live: one interface over Neo4j and the embedded store."""

from pathlib import Path

from vqa.graphstore.base import GraphStore, Table

__all__ = ["GraphStore", "Table", "open_store"]


def open_store(library: Path, neo4j: str | None) -> GraphStore:
    """Neo4j when there is an address, else the embedded store. Only the driver in use is imported."""
    if neo4j:
        from vqa.graphstore.neo4j import Neo4jStore

        return Neo4jStore(neo4j)
    from vqa.graphstore.embedded import EmbeddedStore

    return EmbeddedStore(library)
