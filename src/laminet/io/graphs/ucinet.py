"""UCINET's DL. igraph's reader takes only one matrix, and no triangle."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.graphs.graph import Graph, read_graph
from laminet.io.options import Options
from laminet.io.part import Catalog, Part, Setting
from laminet.io.source import Source
from laminet.io.tables.matrix_shape import TWO_MODE
from laminet.io.tables.numbers import bad_weight, numbers
from laminet.io.text import Text, cleaned
from laminet.network.building import layer_from_matrix
from laminet.network.limits import check_declared
from laminet.network.names import as_names

_WORD = re.compile(r'"([^"\n]*)"|([^\s,]+)')
_KEYWORD = re.compile(
    r"""(?x) "[^"\n]*" | \b(?:
        (?P<size>n|nr|nc|nm) (?:\s*=\s*|\s+) (?P<count>\d{1,12})\b
        | format\s*=?\s* (?P<format>\w+) | diagonal\s*=?\s* (?P<diagonal>absent|present)
        | (?:(?P<side>row|col|column|matrix|level)\s+)? labels\s* (?P<how>embedded\s*:?|:) )""",
    re.IGNORECASE,
)
_FORMS = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf", "el1": "edgelist1"}
_FORMS |= {"edgelist": "edgelist1", "nl1": "nodelist1", "nodelist": "nodelist1"}


def read_dl(source: Source, options: Options, setting: Setting) -> Part:
    options.allow("a DL file", "encoding")
    text = Text(source, options.encoding).whole()
    head, *data = re.split(r"(?i)\bdata\s*:", text, maxsplit=1)
    said, labels = _header(head)
    n_nodes, n_layers = int(said.get("n", said.get("nr", 0))), int(said.get("nm", 1))
    form = _FORMS.get(said.get("format", "fm"), said.get("format", ""))
    if not data or not n_nodes or not n_layers:
        raise LaminetError("A DL file must give N, and then its cells after `data:`.")
    rows, columns = (labels.get(side) or labels.get("") for side in ("row", "col"))
    is_square = int(said.get("nc", n_nodes)) == n_nodes and (
        rows == columns or None in (rows, columns)
    )
    if not is_square or form in ("edgelist2", "nodelist2"):
        raise LaminetError(TWO_MODE)
    if form not in _FORMS.values():
        raise LaminetError(f"Its format is {form!r}; export it from UCINET as a full matrix.")
    check_declared(10 * n_nodes, n_layers, len(text))
    layers = _counted(labels.get("mat") or labels.get("lev"), n_layers, "layer")
    nodes = _counted(rows or columns, n_nodes, "node")
    embedded = {side for side in ("row", "col") if {side, ""} & said.keys()}
    if form.endswith("list1"):
        graph = _listed(data[0], form, layers, nodes if rows or columns or not embedded else None)
        setting = replace(setting, layers=Catalog(layers, layers, pd.DataFrame()))
        part = read_graph(graph, graph.catalog(), Options(absent=options.absent), setting)
        return replace(part, notes=tuple(own for own in part.notes if "attribute" not in own))
    if len(words := _words(data[0])) < n_layers * n_nodes * (n_nodes - 1) // 2:
        raise LaminetError(f"It has {len(words):,} cells, too few for its N and NM.")
    filled = np.tri(n_nodes, k=n_nodes * (form == "fullmatrix"), dtype=bool)
    filled = filled.T.copy() if form == "upperhalf" else filled
    np.fill_diagonal(filled, said.get("diagonal") != "absent")
    found = list(_matrices(words, filled, embedded, n_layers))
    names = as_names(found[0][0], "node") if embedded else nodes
    if any(own != found[0][0] for own, _ in found):
        raise LaminetError("Its matrices differ in their labels; list the nodes in one order.")
    built = [
        layer_from_matrix(matrix, name) for name, (_, matrix) in zip(layers, found, strict=True)
    ]
    return Part(names, "declared", layers if list(layers) != ["1"] else None, built)


def _words(text: str) -> list[str]:
    return [cleaned(quoted or plain) for quoted, plain in _WORD.findall(text)]


def _header(head: str) -> tuple[dict[str, str], dict[str, list[str]]]:
    """What the keywords say, with the sides whose labels are embedded, and each list of labels."""
    said, labels = {}, {}
    keywords = [own for own in _KEYWORD.finditer(head) if own.lastgroup]
    for own, end in zip(keywords, [*(own.start() for own in keywords[1:]), None], strict=False):
        side = (own["side"] or "").lower()[:3]
        if own["how"] == ":":
            labels[side] = _words(head[own.end() : end])
        elif own["how"]:
            said[side] = "embedded"
        else:
            said[(own["size"] or str(own.lastgroup)).lower()] = own[str(own.lastgroup)].lower()
    return said, labels


def _counted(labels: list[str] | None, count: int, kind: str) -> pd.Index:
    if labels and len(labels) != count:
        raise LaminetError(
            f"It declares {count:,} {kind}s, but has {len(labels):,} labels for them. Put quotes "
            "around any label that holds a space."
        )
    return as_names(labels or list(map(str, range(1, count + 1))), kind)


def _matrices(
    words: list[str], filled: np.ndarray, embedded: set[str], n_layers: int
) -> Iterator[tuple[list[str], np.ndarray]]:
    """The labels and the cells of each matrix. Line ends mean nothing."""
    n_nodes, n_labels = len(filled), int("row" in embedded)
    n_top = n_nodes * ("col" in embedded)
    size = n_top + n_nodes * n_labels + filled.sum()
    if len(words) != size * n_layers:
        raise LaminetError(
            f"It has {len(words):,} cells, but its header calls for {size * n_layers:,}."
        )
    starts = np.cumsum([0, *(filled.sum(axis=1) + n_labels)[:-1]])
    for own in np.array(words, object).reshape(n_layers, size):
        top, rest = own[:n_top].tolist(), own[n_top:]
        left = rest[starts].tolist() if n_labels else top
        if top and [*map(str.casefold, top)] != [*map(str.casefold, left)]:
            raise LaminetError(TWO_MODE)
        cells = np.delete(rest, starts) if n_labels else rest
        values = numbers(["" if cell == "." else cell for cell in cells], ".")
        if np.isinf(values).any():
            raise bad_weight(cells[np.isinf(values).argmax()], "its data")
        values[np.abs(values) >= 1e37] = np.nan  # UCINET's mark for a missing value
        matrix = np.zeros(filled.shape)
        matrix[filled] = values
        yield left, np.where(filled, matrix, matrix.T)


def _listed(data: str, form: str, layers: pd.Index, nodes: pd.Index | None) -> Graph:
    """A line with `!` or `|` alone ends a layer. Without `nodes`, the lines name them."""
    graph = Graph(undirected=False, nodes={name: {} for name in (() if nodes is None else nodes)})
    # A node is known by its number, or by its label in either case.
    names = {str(name).casefold(): name for name in graph.nodes}
    names |= {str(at): name for at, name in enumerate(graph.nodes, 1)}
    blocks = re.split(r"(?m)^\s*[!|]\s*$", data.strip().rstrip("!|"))
    if len(blocks) != len(layers):
        raise LaminetError(f"It declares {len(layers):,} layers, but lists {len(blocks):,}.")
    for layer, block in zip(layers, blocks, strict=True):
        for words in filter(None, map(_words, block.split("\n"))):
            ends, weight = (words, []) if form == "nodelist1" else (words[:2], words[2:])
            if len(weight) > 1 or (
                nodes is not None and not all(own.casefold() in names for own in ends)
            ):
                raise LaminetError(
                    f"The line {' '.join(words)[:60]!r} is not an edge between its nodes."
                )
            first, *others = (names.setdefault(own.casefold(), own) for own in ends)
            graph.add_node(first, {})
            attributes: dict = {"layer": layer} if list(layers) != ["1"] else {}
            for other in others:
                graph.add_edge(
                    first, other, attributes | dict(zip(["weight"], weight, strict=False))
                )
    return graph
