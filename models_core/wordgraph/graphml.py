"""A word graph as GraphML, for Gephi, Cytoscape or networkx."""

from collections.abc import Iterable, Mapping

import networkx
from scipy import sparse

from models_core.wordgraph.topics import Topics


def topics_graphml(found: Topics) -> str:
    """The whole graph. Topics count from 1; a node in several names the first as its `topic`."""
    graph = found.graph
    nodes: list[dict[str, str | int | float]] = [
        {"label": label, "term": term}
        for label, term in zip(graph.labels, graph.terms, strict=True)
    ]
    for number, topic in enumerate(found.topics, 1):
        for node, rank in zip(topic.nodes, topic.ranks.tolist(), strict=True):
            nodes[node].setdefault("topic", number)
            nodes[node].setdefault("pagerank", rank)
            nodes[node]["all_topics"] = f"{nodes[node].get('all_topics', '')} {number}".strip()
    links = sparse.triu(graph.adjacency)
    edges = zip(links.row.tolist(), links.col.tolist(), links.data.tolist(), strict=True)
    return to_graphml(nodes, edges)


def to_graphml(
    nodes: Iterable[Mapping[str, str | int | float]], edges: Iterable[tuple[int, int, float]]
) -> str:
    """`nodes` are each node's attributes; `edges` join their positions, with a weight."""
    graph = networkx.Graph()
    graph.add_nodes_from(enumerate(map(dict, nodes)))
    graph.add_weighted_edges_from(edges)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *networkx.generate_graphml(graph)])
