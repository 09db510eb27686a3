"""GML. NetworkX's reader refuses repeated edges, shared labels and any text that is not ASCII."""

import html
import math
import re
from collections.abc import Iterator

from laminet.errors import LaminetError
from laminet.io.graphs.graph import Attributes, Graph, read_graph
from laminet.io.options import EDGE_OPTIONS, Options
from laminet.io.part import Part, Setting
from laminet.io.source import Source
from laminet.io.text import Text, cleaned

# A comment, the end of a list, a key with its value, or something that is none of these.
_ITEM = re.compile(r'#[^\n]*|(\])|([A-Za-z_][\w.]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]++)|(\S)')
_ENTITY = re.compile(r"&(?:\w{1,30}|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


def read_gml(source: Source, options: Options, setting: Setting) -> Part:
    options.allow("a graph file", *EDGE_OPTIONS, "encoding")
    graph = Graph(undirected=True)
    n_graphs = 0
    text = Text(source, options.encoding).whole()
    if text.startswith('Creator "igraph'):  # which leaves out a weight that is NaN
        graph.unweighted = math.nan
    for path, record in _records(text):
        if path == ["graph", "node"]:
            graph.add_node(_taken(record, "id", "A node"), record)
        elif path == ["graph", "edge"]:
            ends = _taken(record, "source", "An edge"), _taken(record, "target", "An edge")
            graph.add_edge(*ends, record)
        elif path == ["graph"]:
            graph.undirected, n_graphs = record.get("directed") != "1", n_graphs + 1
    if n_graphs != 1:
        raise LaminetError(f"It holds {n_graphs} graphs in GML, but must hold one.")
    return read_graph(graph, graph.catalog(("label", "name")), options, setting)


def _records(text: str) -> Iterator[tuple[list[str], Attributes]]:
    """Each outer list as it closes: the keys that lead to it, and its plain values."""
    path: list[str] = []
    records: list[Attributes] = [{}]
    for item in _ITEM.finditer(text):
        close, key, value, stray = item.groups()
        if stray or (close and not path):
            line = text.count("\n", 0, item.start()) + 1
            raise LaminetError(f"Line {line:,} is not GML, at {text[item.start() :][:20]!r}.")
        if close:
            yield path, records.pop()
            path.pop()
        elif value == "[":
            path.append(key.lower())
            records.append({})
        elif key:
            text_value = _ENTITY.sub(_unescaped, value) if "&" in value else value
            records[-1][key] = cleaned(text_value[1:-1] if value[0] == '"' else text_value)
    if path:
        raise LaminetError(f"It is cut short: the list {path[-1]!r} is never closed.")


def _unescaped(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])


def _taken(record: Attributes, key: str, what: str) -> str:
    if not record.get(key):
        raise LaminetError(f"{what} has no {key}.")
    return record.pop(key)
