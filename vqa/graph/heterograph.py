"""An event graph as a DGL heterograph, with the node and edge types of the Cypher schema."""

import importlib
import os
from typing import Any

from vqa.errors import UsageError, one_line
from vqa.graph.nodes import Nodes
from vqa.graph.rows import flatten
from vqa.graph.schema import NODE_TYPES, VIDEO

_NAMING = ("label", "predicate", "name", "text", "caption")  # the first of these that a type has is its label


def import_dgl(module: str = "dgl") -> Any:
    os.environ.setdefault("DGLBACKEND", "pytorch")  # else DGL prints a notice and writes to the home folder
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as cause:
        raise UsageError(f"DGL can't be loaded ({one_line(cause)}); docs/models.md says how to install it") from cause


def to_dgl(graph: Nodes) -> Any:
    dgl, torch = import_dgl(), importlib.import_module("torch")
    rows = flatten(graph)
    links = {
        (edge.source, edge.label, edge.target): tuple(torch.tensor(pairs).long().view(-1, 2).T)
        for edge, pairs in rows.edges.items()
    }
    found = dgl.heterograph(links, {label: len(nodes) for label, nodes in rows.nodes.items()})
    found.labels = {}
    for kind in (VIDEO, *NODE_TYPES):
        nodes, data = rows.nodes[kind.label], found.nodes[kind.label].data
        columns = {field.name: [node[n] for node in nodes] for n, field in enumerate(kind.fields)}
        found.labels[kind.label] = next((columns[name] for name in _NAMING if name in columns), [None] * len(nodes))
        for field in kind.fields:
            if field.type == "DOUBLE":
                data[field.name] = torch.tensor([torch.nan if v is None else v for v in columns[field.name]]).float()
            elif field.type == "DOUBLE[]":
                data[field.name] = torch.tensor([v or [torch.nan] * 4 for v in columns[field.name]]).float().view(-1, 4)
    return found
