"""The multinet format: sections that start with `#`, and comments that start with `--`."""

import csv
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from laminet.errors import LaminetError
from laminet.io.graphs.graph import Attributes, Graph, read_graph
from laminet.io.options import EDGE_OPTIONS, Options
from laminet.io.part import Catalog, Part, Setting
from laminet.io.source import Source, parsing
from laminet.io.text import Text, cleaned
from laminet.network.names import as_index, plural
from laminet.network.ordering import natural_order

_SECTIONS = ["VERSION", "TYPE", "LAYERS", "ACTORS", "VERTICES", "EDGES", "INTRALAYER EDGES"]
_SECTIONS += ["INTERLAYER EDGES", "ACTOR ATTRIBUTES", "VERTEX ATTRIBUTES", "EDGE ATTRIBUTES"]
_SYNONYMS = {"NODES": "VERTICES", "NODE ATTRIBUTES": "VERTEX ATTRIBUTES"}

# The rows of each section, with their line numbers.
_Sections = dict[str, list[tuple[int, list[str]]]]


def read_mpx(source: Source, options: Options, setting: Setting) -> Part:
    options.allow("a multinet file", *EDGE_OPTIONS, "encoding")
    sections = _sections(Text(source, options.encoding))
    graph = Graph(undirected=True)
    _add_actors(graph, sections)
    n_couplings = _add_edges(graph, sections)
    if options.absent == "unobserved":  # a vertex is present in its layer even with no edge
        for _, (actor, layer, *_) in sections["VERTICES"]:
            graph.add_edge(actor, actor, {"layer": layer, "weight": 0})
    declared: dict[str, set[str]] = defaultdict(set)
    for name, *features in (cells for _, cells in sections["LAYERS"] if _is_layer(cells)):
        declared[name].update(map(str.upper, features))
    used = as_index(list({edge["layer"] for edge in graph.edges} - declared.keys()))
    layers = as_index([*declared, *used[natural_order(used)]])
    graph.undirected = [name for name in layers if "DIRECTED" not in declared.get(name, ())]
    if options.layer_column is None and options.time_bin is None:
        options = replace(options, layer_column="layer") if graph.edges else options
        if options.where is None:
            setting = replace(setting, layers=Catalog(layers, layers, pd.DataFrame()))
    else:
        graph.undirected = len(graph.undirected) == len(layers)
    part = read_graph(graph, graph.catalog(), options, setting)
    dropped = f"Dropped {plural(n_couplings, 'edge')} between different layers."
    notes = [note for note in part.notes if not note.startswith("Layers by")]
    return replace(part, notes=(*notes, *[dropped] * bool(n_couplings)))


def _sections(text: Text) -> _Sections:
    sections: _Sections = defaultdict(list)
    current = "EDGES"  # a file may hold nothing else
    for number, line in enumerate(map(cleaned, text.whole().split("\n")), 1):
        title = " ".join(line[1:].rstrip(",").upper().split()) if line.startswith("#") else ""
        title = _SYNONYMS.get(title, title)
        if title.startswith(("TYPE ", "VERSION ")):
            sections[title.split()[0]].append((number, title.split()[1:]))
        elif title in _SECTIONS:
            current = title
        elif line.strip(",") and not line.startswith(("--", "# ")):
            with parsing(f"multinet, at line {number:,}"):
                cells = next(csv.reader([line], skipinitialspace=True))
            sections[current].append((number, [cleaned(cell) for cell in cells]))
    return sections


def _is_layer(cells: list[str]) -> bool:
    """Rather than the direction of the edges between two layers."""
    features = ("", "DIRECTED", "UNDIRECTED", "LOOPS", "NO LOOPS", "WEIGHTED", "UNWEIGHTED")
    return bool(cells[0]) and (
        len(cells) < 3 or cells[1] == cells[0] or cells[1].upper() in features
    )


def _add_actors(graph: Graph, sections: _Sections) -> None:
    names = [cells[0] for _, cells in sections["ACTOR ATTRIBUTES"]]
    for line, cells in sections["ACTORS"]:
        _check(line, cells, 1, "an actor")
        graph.add_node(cells[0], dict(zip(names, cells[1:], strict=False)))
    for line, cells in sections["VERTICES"]:
        _check(line, cells, 2, "an actor and a layer")
        own = _attributes(sections["VERTEX ATTRIBUTES"], cells[1], cells[2:])
        graph.add_node(cells[0], {f"{name} ({cells[1]})": value for name, value in own.items()})


def _add_edges(graph: Graph, sections: _Sections) -> int:
    """Add the edges within layers, and count those between them."""
    is_multilayer = any(cells[0].upper() == "MULTILAYER" for _, cells in sections["TYPE"])
    n_couplings = len(sections["INTERLAYER EDGES"])
    for line, cells in sections["EDGES"] + sections["INTRALAYER EDGES"]:
        if is_multilayer:
            _check(line, cells, 4, "an actor, a layer, an actor and a layer")
            if cells[1] != cells[3]:
                n_couplings += 1
                continue
            del cells[1]
        _check(line, cells, 3, "two actors and a layer")
        own = _attributes(sections["EDGE ATTRIBUTES"], cells[2], cells[3:])
        graph.add_edge(cells[0], cells[1], own | {"layer": cells[2]})
    return n_couplings


def _attributes(declared: list[tuple[int, list[str]]], layer: str, values: list[str]) -> Attributes:
    """Those declared as `layer, name, type` come first, and then those for all, as `name, type`."""
    if not values:
        return {}
    rows = [list(filter(None, cells)) for _, cells in declared]
    names = [own[-2] for owner in ([layer], []) for own in rows if own[1:] and own[:-2] == owner]
    return dict(zip(names, values, strict=False))


def _check(line: int, cells: list[str], n_needed: int, what: str) -> None:
    if len(cells) < n_needed or not all(cells[:n_needed]):
        raise LaminetError(f"Line {line:,} is {','.join(cells)[:60]!r}, but must name {what}.")
