"""GraphML and GEXF.

They are read with the standard library, since NetworkX refuses mixed directions and repeated edge
ids, and forgets which way round an undirected edge was listed.
"""

import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from laminet.errors import LaminetError
from laminet.io.combining import merged_parts
from laminet.io.graphs.dynamics import Spell, TimedEdge, add_timed_edges, parse_timeset
from laminet.io.graphs.graph import Attributes, Graph, read_graph
from laminet.io.options import EDGE_OPTIONS, Options
from laminet.io.part import Part, Setting
from laminet.io.source import Source, parsing
from laminet.io.tables.headings import is_weight
from laminet.io.text import cleaned

# The name of each declared attribute by its owner ("node" or "edge") and id, and their defaults.
_Names = dict[tuple[str, str], str]
_Defaults = dict[str, Attributes]


def read_xml(source: Source, options: Options, setting: Setting) -> Part:
    """Several graphs in one file are a layer each."""
    options.allow("a graph file", *EDGE_OPTIONS, "encoding")
    root = _parsed(source, options)
    elements = root.findall("graph")
    if root.tag not in ("graphml", "gexf") or not elements:
        raise LaminetError("It holds no graph in GraphML or GEXF.")
    names, defaults = _declared(root)
    ids = [element.get("id", str(position)) for position, element in enumerate(elements)]
    ids = ids if len(set(ids)) == len(ids) else list(map(str, range(len(ids))))

    def read(name: str, setting: Setting) -> Part:
        graph, timed = _graph(elements[ids.index(name)], names, defaults, options)
        if any(owner == "edge" and key.startswith("e_") for owner, key in names):
            graph.unweighted = math.nan  # igraph leaves out a weight that is NaN
        # Gephi, yEd and igraph number their nodes, and keep the names beside the numbers.
        is_numbered = list(graph.nodes) == [f"n{at}" for at in range(len(graph.nodes))]
        is_labelled = root.tag == "gexf" or root.find(".//NodeLabel") is not None
        naming = ("name", "label", "id") * is_numbered or ("label",) * is_labelled
        return read_graph(
            graph, graph.catalog(("label",) if root.tag == "gexf" else naming), timed, setting
        )

    return merged_parts(ids, read, options, setting)


def _parsed(source: Source, options: Options) -> Element:
    """Without namespaces, which differ from version to version of each format."""

    def refuse(*_: object) -> None:
        raise LaminetError("It declares XML entities, which could expand without limit.")

    tree, content = TreeBuilder(), source.whole().lstrip()
    with parsing("XML"):
        parser = expat.ParserCreate(options.encoding)
        parser.StartElementHandler = lambda tag, own: tree.start(tag.rpartition(":")[2], own)
        parser.EndElementHandler = lambda tag: tree.end(tag.rpartition(":")[2])
        parser.CharacterDataHandler, parser.EntityDeclHandler = tree.data, refuse
        parser.Parse(content, True)
        return tree.close()


def _declared(root: Element) -> tuple[_Names, _Defaults]:
    keys = [(key.get("for", "all"), key) for key in root.findall("key")]
    keys += [(own.get("class", ""), key) for own in root.iter("attributes") for key in own]
    names: _Names = {}
    defaults: _Defaults = {"node": {}, "edge": {}}
    for owner, key in keys:
        name = key.get("attr.name") or key.get("title") or key.get("id", "")
        for kind in (kind for kind in defaults if owner in (kind, "all")):
            names[kind, key.get("id", "")] = name
            if (default := key.findtext("default")) is not None:
                defaults[kind][name] = cleaned(default)
    return names, defaults


def _graph(
    element: Element, names: _Names, defaults: _Defaults, options: Options
) -> tuple[Graph, Options]:
    """The graph, and the options that divide it by time if it is dynamic."""
    if element.find("hyperedge") is not None:
        raise LaminetError("It has hyperedges, which join more than two nodes.")
    usual = element.get("edgedefault") or element.get("defaultedgetype") or "undirected"
    edges = [(edge, _is_directed(edge, usual)) for edge in element.iter("edge")]
    graph, lives = Graph(undirected=not any(is_directed for _, is_directed in edges)), {}
    for node in element.iter("node"):
        graph.add_node(_required(node, "id"), defaults["node"] | dict(_attributes(node, names)))
        lives[_required(node, "id")] = _spells(node)
    timed: list[TimedEdge] = []
    for edge, is_directed in edges:
        first, second = _required(edge, "source"), _required(edge, "target")
        attributes = defaults["edge"] | dict(_attributes(edge, names))
        weights = []
        for own in edge.iter("attvalue"):
            name = names.get(("edge", own.get("for", "")), own.get("for", ""))
            if (spell := _spell(own)) and is_weight(name):
                weights.append(spell._replace(weight=own.get("value", "")))
                attributes.pop(name, None)
        timed.append((first, second, attributes, _spells(edge), weights))
        if not is_directed and not graph.undirected and first != second:
            timed.append((second, first, *timed[-1][2:]))
    return graph, add_timed_edges(graph, timed, options, lives)


def _spells(element: Element) -> list[Spell]:
    """When a node or an edge of GEXF exists."""
    lists = {"timestamps": True, "intervals": False}
    found = [
        _spell(own) for own in (element, *element.findall("spells/*"), *element.findall("slices/*"))
    ]
    found += [
        own for key in lists for own in parse_timeset(element.get(key, ""), False, lists[key])
    ]
    return [spell for spell in found if spell]


def _spell(element: Element) -> Spell | None:
    sides, instant = ("start", "end"), element.get("timestamp", "")
    start, end = (instant or element.get(own) or element.get(f"{own}open", "") for own in sides)
    start, end = (re.sub(r"(?i)^[-+]?inf(inity)?$", "", own.strip()) for own in (start, end))
    is_open = "startopen" in element.attrib, "endopen" in element.attrib
    return Spell(start, end, None, is_open) if start or end else None


def _is_directed(edge: Element, usual: str) -> bool:
    return (edge.get("directed") or edge.get("type") or usual).lower() in ("true", "1", "directed")


def _required(element: Element, name: str) -> str:
    if not (value := cleaned(element.get(name, ""))):
        raise LaminetError(f"An <{element.tag}> element has no {name}.")
    return value


def _attributes(element: Element, names: _Names) -> Iterator[tuple[str, str]]:
    for name in ("label", "weight", "kind", "start", "timestamp"):
        if value := element.get(name):
            yield name, cleaned(value)
    if element.tag == "node" and (label := cleaned(element.findtext("data//NodeLabel", ""))):
        yield "label", label  # as yEd draws it
    for child in element:
        for own in child if child.tag == "attvalues" else [child] * (child.tag == "data"):
            key, value = own.get("key") or own.get("for", ""), own.get("value", own.text)
            if value := cleaned(value or ""):
                yield names.get((element.tag, key), key), value
