"""A graph file for Gephi. It is written as text, which is quicker than building a tree."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from laminet.report.graph import Graph
from laminet.report.palette import colour
from laminet.report.text import encodable

_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}
# Attributes of these names would hide, or be hidden by, what GEXF and NetworkX keep for themselves.
_RESERVED = {"id", "label", "viz", "pid", "parents", "spells", "start", "end", "node_for_adding"}
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">
<meta><creator>laminet</creator><description>{}</description></meta>
<graph defaultedgetype="undirected" mode="static">
"""  # noqa: E501


def write_gexf(graph: Graph, path: Path) -> None:
    """Nodes are coloured by their first attribute."""
    names = [_escaped(name) for name in graph.nodes.index.tolist()]
    # Such names as 7 and "7" read the same, but an id must be unique.
    ids = names if len(set(names)) == len(names) else list(map(str, range(len(names))))
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(_HEAD.format(graph.contents))
        stream.writelines(_declarations("node", graph.nodes))
        stream.writelines(_declarations("edge", graph.edges.iloc[:, 3:]))
        stream.writelines(_nodes(graph.nodes, ids, names))
        stream.writelines(_edges(graph.edges, ids))
        stream.write("</graph>\n</gexf>\n")


def _nodes(table: pd.DataFrame, ids: list[str], names: list[str]) -> Iterator[str]:
    labels = table.iloc[:, 0].to_numpy(int, na_value=-1).tolist()
    paints = {label: _paint(label) for label in set(labels)}
    yield "<nodes>\n"
    for key, name, values, label in zip(ids, names, _values(table), labels, strict=True):
        yield f'<node id="{key}" label="{name}">{values}{paints[label]}</node>\n'
    yield "</nodes>\n"


def _edges(table: pd.DataFrame, ids: list[str]) -> Iterator[str]:
    details = _values(table.iloc[:, 3:]) if table.shape[1] > 3 else [""] * len(table)
    columns = (table[name].tolist() for name in ("source", "target", "weight"))
    yield "<edges>\n"
    for at, (a, b, weight, values) in enumerate(zip(*columns, details, strict=True)):
        close = f">{values}</edge>" if values else "/>"
        yield f'<edge id="{at}" source="{ids[a]}" target="{ids[b]}" weight="{weight:.6g}"{close}\n'
    yield "</edges>\n"


def _declarations(kind: str, table: pd.DataFrame) -> Iterator[str]:
    yield f'<attributes class="{kind}" mode="static">\n'
    for at, (name, column) in enumerate(table.items()):
        title = f"{name} (attribute)" if str(name).lower() in _RESERVED else name
        form = _TYPES.get(column.dtype.kind, "string")
        yield f'<attribute id="{at}" title="{_escaped(title)}" type="{form}"/>\n'
    yield "</attributes>\n"


def _values(table: pd.DataFrame) -> Iterator[str]:
    """Each row's attributes, without those that are missing."""
    columns = []
    for at, (_, column) in enumerate(table.items()):
        as_text = _TEXTS.get(column.dtype.kind, _escaped)
        cells = zip(column.tolist(), column.isna().tolist(), strict=True)
        columns.append(
            ["" if gap else f'<attvalue for="{at}" value="{as_text(x)}"/>' for x, gap in cells]
        )
    return (f"<attvalues>{''.join(row)}</attvalues>" for row in zip(*columns, strict=True))


def _escaped(value: Any) -> str:
    return encodable(value).translate(_ESCAPES)


def _double(value: float) -> str:
    return f"{value:.15g}".replace("inf", "Infinity")


_TEXTS = {"b": lambda x: str(x).lower(), "i": str, "u": str, "f": _double}


def _paint(label: int) -> str:
    return '<viz:color r="{}" g="{}" b="{}"/>'.format(*bytes.fromhex(colour(label)[1:]))
