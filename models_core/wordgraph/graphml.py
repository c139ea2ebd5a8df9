"""A word graph as GraphML, for Gephi, Cytoscape or networkx."""

from collections.abc import Iterable, Mapping

import networkx


def to_graphml(
    nodes: Iterable[Mapping[str, str | int | float]], edges: Iterable[tuple[int, int, float]]
) -> str:
    """`nodes` are each node's attributes; `edges` join their positions, with a weight."""
    graph = networkx.Graph()
    graph.add_nodes_from(enumerate(map(dict, nodes)))
    graph.add_weighted_edges_from(edges)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *networkx.generate_graphml(graph)])
