"""A system's graphs as one cell of stored tableaux: NumPy's arrays, and JSON for the rest."""

import io
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from learners.graphs.graph import Graph
from learners.graphs.graphs import AllOfGen, Form, Graphs
from learners.tableaux import Tableaux
from learners.tableaux.scope import Scope


def packed(tableaux: Tableaux) -> bytes | None:
    if not (tableaux.gen and tableaux.scope):
        return None
    gen, graphs, content = tableaux.gen, tableaux.gen.graphs, io.BytesIO()
    rest = {
        "graphs": [graphs.denominator, graphs.signs, graphs.changes],
        "listed": [gen.paths, gen.forms, gen.is_bare],
        "is_a_language": gen.is_a_language,
        "scope": asdict(tableaux.scope),
    }
    np.savez_compressed(
        content,
        nodes=np.concatenate([graph.nodes for graph in graphs.of_inputs]),
        arcs=np.concatenate([graph.arcs for graph in graphs.of_inputs]),
        stops=np.cumsum([list(map(len, graph)) for graph in graphs.of_inputs], axis=0),
        marks=graphs.marks,
        rest=np.frombuffer(json.dumps(rest).encode(), dtype=np.uint8),
    )
    return content.getvalue()


def unpacked(content: bytes | None) -> dict[str, Any]:
    """The `gen` and `scope` of the tableaux. Typed ones have none, nor has any older format."""
    if content is None:
        return {}
    arrays = np.load(io.BytesIO(content))
    rest, stops = json.loads(arrays["rest"].tobytes()), arrays["stops"][:-1]
    nodes, arcs = np.split(arrays["nodes"], stops[:, 0]), np.split(arrays["arcs"], stops[:, 1])
    graphs = Graphs(tuple(map(Graph, nodes, arcs)), arrays["marks"], *_tuples(rest["graphs"]))
    paths, forms, is_bare = _tuples(rest["listed"])
    forms = tuple(form and Form(*form) for form in forms)
    return {
        "gen": AllOfGen(graphs, paths, forms, is_bare, rest.get("is_a_language", False)),
        "scope": Scope(**{name: _tuples(value) for name, value in rest["scope"].items()}),
    }


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
