"""The statements that make, load, pull and delete nodes, written from the table in `graph/schema.py`."""

from collections import defaultdict
from collections.abc import Iterator

from vqa.graph.rows import pulled_fields
from vqa.graph.schema import KEY, NODE_TYPES, VIDEO, EdgeType, NodeType, edge_types


def pull(kind: NodeType, *, vectors: bool) -> str:
    """The nodes of the video `$id`."""
    columns = ", ".join(f"n.`{field.name}`" for field in pulled_fields(kind, vectors=vectors))
    return f"MATCH (:Video {{id: $id}}){_path(kind)} WHERE n.vqa_key IS NOT NULL RETURN {columns}"


def delete_parts() -> Iterator[str]:
    """All that hangs from the videos `$ids`, children first."""
    for kind in reversed(NODE_TYPES):
        yield f"MATCH (v:Video){_path(kind)} WHERE v.id IN $ids AND n.vqa_key IS NOT NULL DETACH DELETE n"


def _path(kind: NodeType) -> str:
    return f"{'-[:HAS_SCENE]->(:Scene)' * (kind.parent == 'Scene')}-[:{kind.edge}]->(n:{kind.label})"


def embedded_tables() -> Iterator[str]:
    for kind in (VIDEO, *NODE_TYPES):
        columns = ", ".join(f"`{field.name}` {field.type}" for field in kind.fields)
        yield f"CREATE NODE TABLE {kind.label}({columns}, PRIMARY KEY ({'id' if kind is VIDEO else KEY.name}))"
    ends = defaultdict(list)
    for edge in edge_types():
        ends[edge.label].append(f"FROM {edge.source} TO {edge.target}")
    yield from (f"CREATE REL TABLE {label}({', '.join(pairs)})" for label, pairs in ends.items())


def embedded_load(kind: NodeType | EdgeType) -> str:
    """`$rows` is an Arrow table, whose columns count by position."""
    ends = f" (from='{kind.source}', to='{kind.target}')" if isinstance(kind, EdgeType) else ""
    return f"COPY {kind.label} FROM $rows{ends}"


def neo4j_load() -> str:
    """The parts of the video `$key`. `$nodes` has rows by label, and `$edges` row numbers by edge type."""
    lines = ["MATCH (v:Video {vqa_key: $key}) WITH [v] AS Video"]
    for kind in NODE_TYPES:
        values = ", ".join(f"`{field.name}`: r[{column}]" for column, field in enumerate(kind.fields))
        created = f"UNWIND $nodes.{kind.label} AS r CREATE (n:{kind.label} {{{values}}})"
        lines.append(f"CALL () {{ {created} RETURN collect(n) AS {kind.label} }}")
    for number, edge in enumerate(edge_types()):
        ends = f"WITH {edge.source}[e[0]] AS a, {edge.target}[e[1]] AS b"
        scope = ", ".join(dict.fromkeys((edge.source, edge.target)))
        lines.append(f"CALL ({scope}) {{ UNWIND $edges[{number}] AS e {ends} CREATE (a)-[:{edge.label}]->(b) }}")
    return "\n".join(lines)


def marked_by_users(kind: NodeType) -> str:
    """On Neo4j: the nodes of the videos `$ids` that have a link, a label or a property that isn't ours."""
    fields, edges = [field.name for field in kind.fields], sorted({edge.label for edge in edge_types()})
    return (
        f"MATCH (v:Video){_path(kind)} WHERE v.id IN $ids AND n.vqa_key IS NOT NULL AND (size(labels(n)) > 1 "
        f"OR any(name IN keys(n) WHERE NOT name IN {fields}) "
        f"OR EXISTS {{ (n)-[e]-(other) WHERE other.vqa_key IS NULL OR NOT type(e) IN {edges} }}) "
        "RETURN elementId(n), v.id, n {.*, embedding: null}"
    )


def elements(kind: NodeType) -> str:
    return f"MATCH (v:Video){_path(kind)} WHERE v.id IN $ids AND n.vqa_key IN $keys RETURN n.vqa_key, elementId(n)"


def retire(kind: NodeType) -> str:
    return (
        "UNWIND $nodes AS node MATCH (n), (v:Video {vqa_key: node.video}) WHERE elementId(n) = node.old "
        f"REMOVE n:{kind.label}, n.embedding SET n:Former, n.was = '{kind.label}' CREATE (v)-[:HAD]->(n)"
    )


def take_over() -> Iterator[str]:
    """For `$pairs`: the node `old` gets the edges of the node `new` and the values in `row`, and `new` goes."""
    both = "UNWIND $pairs AS pair MATCH (old), (new) WHERE elementId(old) = pair.old AND elementId(new) = pair.new"
    for label in sorted({edge.label for edge in edge_types()}):
        yield f"{both} MATCH (new)-[e:{label}]->(other) CREATE (old)-[:{label}]->(other) DELETE e"
        yield f"{both} MATCH (new)<-[e:{label}]-(other) CREATE (old)<-[:{label}]-(other) DELETE e"
    yield f"{both} SET old += pair.row DELETE new"
