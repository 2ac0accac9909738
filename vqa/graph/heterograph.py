"""An event graph as a DGL heterograph, with the node and edge types of the Cypher schema."""

import importlib
import os
from typing import Any

from vqa.errors import UsageError, one_line
from vqa.graph.model import EventGraph
from vqa.graph.rows import EDGES, FIELDS, flatten

_MEASURES = ("t", "t_start", "t_end", "score")
_NAMES = {"action_target": "target", "relation_target": "target"}


def import_dgl(module: str = "dgl") -> Any:
    os.environ.setdefault("DGLBACKEND", "pytorch")  # else DGL prints a notice and writes to the home folder
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as cause:
        raise UsageError(f"DGL can't be loaded ({one_line(cause)}); install vqa with its `dgl` extra") from cause


def to_dgl(graph: EventGraph) -> Any:
    dgl, torch = import_dgl(), importlib.import_module("torch")
    rows = flatten(graph)
    links = {
        (source, _NAMES.get(name, name).upper(), target): tuple(torch.tensor(rows.edges[name]).long().view(-1, 2).T)
        for name, (source, target) in EDGES.items()
    }
    found = dgl.heterograph(links, {kind: len(nodes) for kind, nodes in rows.nodes.items()})
    found.labels = {}
    for kind, nodes in rows.nodes.items():
        columns = {field: [node[n] for node in nodes] for n, field in enumerate(FIELDS[kind])}
        found.labels[kind] = next(columns[field] for field in ("label", "predicate", "name") if field in columns)
        for field in columns.keys() & _MEASURES:
            found.nodes[kind].data[field] = torch.tensor(columns[field], dtype=torch.float32)
        if "box" in columns:
            boxes = [box or [torch.nan] * 4 for box in columns["box"]]
            found.nodes[kind].data["box"] = torch.tensor(boxes, dtype=torch.float32).view(-1, 4)
    return found
