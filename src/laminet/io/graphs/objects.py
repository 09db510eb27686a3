"""Graphs of NetworkX and igraph, whose nodes keep their names and order."""

from dataclasses import replace
from typing import Any

from laminet.io.graphs.graph import Graph, read_graph
from laminet.io.options import EDGE_OPTIONS, Options
from laminet.io.part import Part, Setting
from laminet.network.names import as_names


def read_graph_object(item: Any, options: Options, setting: Setting) -> Part:
    options.allow("a graph", *EDGE_OPTIONS)
    if not hasattr(item, "vs"):
        graph = _from_networkx(item)
        nodes = replace(graph.catalog(is_text=False), labels=None)  # a node is its own key
    else:
        graph = _from_igraph(item)
        nodes = graph.catalog(is_text=False)
        nodes = replace(nodes, labels=None) if "name" in item.vs.attributes() else nodes
    return read_graph(graph, nodes, options, setting)


def _from_networkx(item: Any) -> Graph:
    graph = Graph(not item.is_directed(), dict(item.nodes(data=True)))
    if not item.is_multigraph():
        edges = item.edges(data=True)
    else:
        # A multigraph's keys count parallel edges, unless they are words, which name layers.
        keyed = list(item.edges(keys=True, data=True))
        is_named = all(isinstance(key, str) for _, _, key, _ in keyed)
        edges = [(u, v, {"layer": key} | own if is_named else own) for u, v, key, own in keyed]
    for first, second, attributes in edges:
        graph.add_edge(first, second, attributes)
    return graph


def _from_igraph(item: Any) -> Graph:
    """Vertices are known by their `name`, or else their `id`, or else their position."""
    key = next((key for key in ("name", "id") if key in item.vs.attributes()), None)
    names = as_names(item.vs[key], "node").tolist() if key else list(range(item.vcount()))
    if all(isinstance(name, float) and name.is_integer() for name in names):  # as read from GML
        names = list(map(int, names))
    graph = Graph(not item.is_directed())
    for name, vertex in zip(names, item.vs, strict=True):
        graph.add_node(name, {k: v for k, v in vertex.attributes().items() if k != key})
    for edge in item.es:
        attributes = {key: value for key, value in edge.attributes().items() if value is not None}
        graph.add_edge(names[edge.source], names[edge.target], attributes)
    return graph
