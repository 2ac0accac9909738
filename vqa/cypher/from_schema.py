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


def embedded_copy(kind: NodeType | EdgeType) -> str:
    """What `embedded_load` takes: share `$share` of `$shares`, without the videos `$ids`."""
    if isinstance(kind, EdgeType):
        match, columns = f"(n:{kind.source})-[:{kind.label}]->(m:{kind.target})", "n.vqa_key, m.vqa_key"
    else:
        match, columns = f"(n:{kind.label})", ", ".join(f"n.`{field.name}`" for field in kind.fields)
    kept = "NOT list_contains($ids, string_split(n.vqa_key, '/')[1])"
    return f"MATCH {match} WHERE offset(id(n)) % $shares = $share AND {kept} RETURN {columns}"


def _created(kind: NodeType) -> str:
    values = ", ".join(f"`{field.name}`: r[{column}]" for column, field in enumerate(kind.fields))
    return f"(n:{kind.label} {{{values}}})"


def draft_nodes(kind: NodeType) -> str:
    """Each of `$rows` is a node's row and then its parent's element id, which is null for the draft `$draft`."""
    parent = "UNWIND $rows AS r MATCH (p) WHERE elementId(p) = r[-1]"
    parent = "MATCH (p:VqaDraft {vqa_key: $draft}) UNWIND $rows AS r" if kind.parent == "Video" else parent
    return f"{parent} CREATE (p)-[:{kind.edge}]->{_created(kind)} RETURN n.vqa_key, elementId(n)"


def draft_edges(edge: EdgeType) -> str:
    ends = "MATCH (a) WHERE elementId(a) = r[0] MATCH (b) WHERE elementId(b) = r[1]"
    return f"UNWIND $rows AS r {ends} CREATE (a)-[:{edge.label}]->(b)"


def move_parts(*, to_draft: bool) -> Iterator[str]:
    """Between the video `$video` and the draft `$draft`."""
    giver, taker = ("v", "d") if to_draft else ("d", "v")
    for kind in (kind for kind in NODE_TYPES if kind.parent == "Video"):
        yield (
            "MATCH (v:Video {vqa_key: $video}), (d:VqaDraft {vqa_key: $draft}) WITH v, d LIMIT 1 "
            f"MATCH ({giver})-[e:{kind.edge}]->(n:{kind.label}) WHERE n.vqa_key IS NOT NULL "
            f"CREATE ({taker})-[:{kind.edge}]->(n) DELETE e"
        )


def delete_some(kind: NodeType) -> str:
    """At most `$most` of the draft `$draft`'s nodes of a type, with their children. Returns how many."""
    edges = "|".join(child.edge for child in NODE_TYPES if child.parent == kind.label)
    children = f"CALL (n) {{ MATCH (n)-[:{edges}]->(c) WHERE c.vqa_key IS NOT NULL DETACH DELETE c }} " * bool(edges)
    return (
        f"MATCH (:VqaDraft {{vqa_key: $draft}})-[:{kind.edge}]->(n) WITH n LIMIT $most "
        f"{children}DETACH DELETE n RETURN count(*)"
    )


def neo4j_load() -> str:
    """The parts of the video `$key`. `$nodes` has rows by label, and `$edges` row numbers by edge type."""
    lines = ["MATCH (v:Video {vqa_key: $key}) WITH [v] AS Video"]
    for kind in NODE_TYPES:
        created = f"UNWIND $nodes.{kind.label} AS r CREATE {_created(kind)}"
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
