"""Pajek's `.net`, with several relations, and Infomap's multilayer sections.

The readers of NetworkX and igraph know neither, and both refuse a comment among the vertices.
"""

import re
from dataclasses import replace
from itertools import takewhile

import pandas as pd

from laminet.errors import LaminetError
from laminet.io.graphs.graph import Graph, read_graph
from laminet.io.options import EDGE_OPTIONS, Options
from laminet.io.part import Catalog, Part, Setting
from laminet.io.source import Source
from laminet.io.tables.numbers import number
from laminet.io.text import Text, cleaned
from laminet.network.limits import check_declared
from laminet.network.names import as_index, plural

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_HEADING = re.compile(r'\*\s*([A-Za-z]+)\s*(?::\s*(\d+)\s*"?([^"]*)"?)?(.*)')
_DRAWING = re.compile(
    r"ellipse|box|diamond|triangle|cross|empty|house|(wo)?man|[ibl]c|bw|fos|l?phi|l?r|\w_\w+|\[.*"
)
_EDGES = ("arcs", "edges", "links", "arcslist", "edgeslist", "matrix")
_LAYERED = ("intra", "inter", "multilayer", "multiplex")
_SKIPPED = ("partition", "vector", "permutation", "cluster", "hierarchy")  # of a project file


def read_pajek(source: Source, options: Options, setting: Setting) -> Part:
    options.allow("a Pajek file", *EDGE_OPTIONS, "encoding")
    reader = _Reader(source.path.stat().st_size)
    for at, line in Text(source, options.encoding).lines():
        if (line := line.strip())[0] not in "%#":
            try:
                reader.take(line)
            except (ValueError, IndexError) as error:
                reason = error if isinstance(error, LaminetError) else "it lacks a number."
                raise LaminetError(f"Line {at:,} is {line[:60]!r}: {reason}") from None
    graph = reader.finished()
    if reader.layers and options.layer_column is None and options.where is None:
        layers = as_index(list(reader.layers))
        setting = replace(setting, layers=Catalog(layers, layers, pd.DataFrame()))
    part = read_graph(graph, graph.catalog(("label",)), options, setting)
    dropped = f"Dropped {plural(reader.n_couplings, 'edge')} between different layers."
    return replace(part, notes=(*part.notes, *[dropped] * bool(reader.n_couplings)))


def _continues_label(word: str) -> bool:
    """A label with no quotes ends where its place, its times or how to draw it begin."""
    return number(word) is None and not _DRAWING.fullmatch(word)


class _Reader:
    def __init__(self, n_bytes: int) -> None:
        self.graph, self.n_couplings, self._n_bytes = Graph(undirected=False), 0, n_bytes
        self.layers: dict[str, None] = {}
        self._relations: dict[str, str] = {}
        self._section = self._relation = ""
        self._n_nodes = self._n_first = self._n_cells = 0
        self._is_mutual: list[bool] = []

    def take(self, line: str) -> None:
        if heading := _HEADING.fullmatch(line):
            return self._begin(heading[1].lower(), *heading.groups()[1:])
        words = [quoted or plain for quoted, plain in _WORD.findall(line)]
        if self._section == "vertices":
            more = [] if '"' in line else takewhile(_continues_label, words[2:])
            label = " ".join([words[:2][-1], *more])
            self.graph.add_node(self._node(words[0]), {"label": cleaned(label)})
        elif self._section == "matrix":
            self._take_cells(words)
        elif self._section in _EDGES:
            self._take_edges(words)
        elif self._section == "intra":
            self._add(words[0], words[1], words[2], *words[3:4])
        elif self._section in _LAYERED:
            if self._section != "inter" and words[0] == words[2]:
                return self._add(words[0], words[1], words[3], *words[4:5])
            self.n_couplings += 1
        elif self._section not in ("", *_SKIPPED):
            raise LaminetError("a section such as *Vertices must come first.")
        return None

    def finished(self) -> Graph:
        """In a file of both arcs and edges, an edge is an arc each way."""
        graph, edges = self.graph, list(zip(self.graph.ends, self.graph.edges, strict=True))
        self._check_matrix()
        for node in range(1, self._n_nodes + 1) if "0" not in graph.nodes else ():
            graph.nodes.setdefault(str(node), {"label": str(node)})
        graph.nodes = dict(sorted(graph.nodes.items(), key=lambda item: int(str(item[0]))))
        directed = {
            own.get("layer")
            for (_, own), both in zip(edges, self._is_mutual, strict=True)
            if not both
        }
        for ((first, second), own), is_mutual in zip(edges, self._is_mutual, strict=True):
            if is_mutual and own.get("layer") in directed and first != second:
                graph.add_edge(second, first, own)
        graph.undirected = [own for own in self.layers if own not in directed] or not directed
        return graph

    def _begin(self, section: str, relation: str | None, name: str | None, rest: str) -> None:
        self._check_matrix()
        if section == "vertices" and self._section in _SKIPPED:
            return
        if section not in ("network", "vertices", *_EDGES, *_LAYERED, *_SKIPPED):
            raise LaminetError("laminet does not read such a section.")
        if section == "vertices" and (self._n_nodes or self.graph.edges):
            raise LaminetError("a second network starts there; save each in a file of its own.")
        if section == "vertices":
            self._n_nodes, self._n_first = map(int, [*rest.split(), "0", "0"][:2])
            check_declared(10 * self._n_nodes, 1, self._n_bytes)
        if relation and name and name.strip():
            self._relations[relation] = cleaned(name)
            self.layers[cleaned(name)] = None
        self._section, self._relation, self._n_cells = section, relation or "", 0

    def _shape(self) -> tuple[int, int]:
        """The matrix of a two-mode network has the first kind of node as its rows."""
        return self._n_first or self._n_nodes, self._n_nodes - self._n_first

    def _take_edges(self, words: list[str]) -> None:
        relation = words.pop(0)[:-1] if words[0].endswith(":") else self._relation
        if self._section.endswith("list"):
            for other in words[1:]:
                self._add(relation, words[0], other.lstrip("-"))
        else:
            self._add(relation, words[0], words[1], *words[2:])

    def _take_cells(self, words: list[str]) -> None:
        for word in words:
            row, column = divmod(self._n_cells, max(self._shape()[1], 1))
            self._n_cells += 1
            if float(word):
                self._add(self._relation, str(row + 1), str(self._n_first + column + 1), word)

    def _check_matrix(self) -> None:
        n_rows, n_columns = self._shape()
        if self._section == "matrix" and self._n_cells != n_rows * n_columns:
            raise LaminetError(f"A matrix of {n_rows} by {n_columns} has {self._n_cells:,} cells.")

    def _add(self, relation: str, first: str, second: str, *rest: str) -> None:
        if any(word.startswith("[") for word in rest):
            raise LaminetError("it has times in brackets; save a network for each time instead.")
        # What follows the ends may be only how to draw the edge, such as `c Blue`.
        is_weighted = rest and (
            number(rest[0]) is not None or len(rest) == 1 or not rest[0].isalpha()
        )
        attributes: dict = {"weight": rest[0]} if is_weighted else {}
        if relation:
            attributes["layer"] = self._relations.get(relation, relation)
            self.layers[attributes["layer"]] = None
        self.graph.add_edge(self._node(first), self._node(second), attributes)
        self._is_mutual.append(self._section.startswith("edges"))

    def _node(self, word: str) -> str:
        return str(int(word))
