"""Lists in text that are no tables: NetworkX's edges with a dict each, and adjacency lists."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from laminet.errors import LaminetError
from laminet.io.graphs.dynamics import TimedEdge, add_timed_edges, parse_timeset
from laminet.io.graphs.graph import Graph, read_graph
from laminet.io.options import EDGE_OPTIONS, TEXT_OPTIONS, Options
from laminet.io.part import Part, Setting
from laminet.io.tables import headings
from laminet.io.tables.grid import Grid
from laminet.io.tables.header import named_header
from laminet.io.text import cleaned

_WITH_DICT = re.compile(r"""([^{]+?)([ \t,;|]) *+"?(\{(?:["'].*)?\})"?[\s,;]*""")
_ITEM = re.compile(r"""['"]([^'"]+)['"]+: ?(?:np\.\w+\()?(?:'([^']*)'|"+([^"]*)"+|([^,)}]+))""")
# As Python prints an edge, or a node with its neighbours.
_PRINTED = re.compile(r"[\[(]+[^][(),]+,[^][()]+[])]+,?|\w+: [^:]*")
_TIMESET = re.compile(r"<[\[(].*[\])]>")
# Times alone, and times with a value each.
_INSTANTS = re.compile(r"\[([^,;]+|([^,;]+,){2}[^;]+)\]"), re.compile(r"\[[^,;]+,[^,;]+\]")


def list_reader(grid: Grid) -> Callable[[Grid, Options, Setting], Part] | None:
    if grid.text.source.format == "adjlist":
        return _read_adjacency
    if grid.data_lines and all(map(_PRINTED.fullmatch, grid.data_lines)):
        raise LaminetError(
            f"Its lines are such as {grid.data_lines[0][:60]!r}. Remove the brackets or colons, "
            "which would become part of names. If each line is a node and its neighbours, also end "
            "the file's name in .adjlist."
        )
    if 2 * sum(bool(_WITH_DICT.fullmatch(line)) for line in grid.data_lines[-9:]) >= min(
        len(grid.data_lines), 9
    ):
        return _read_dicts
    is_timed = any(_TIMESET.fullmatch(cell) for row in grid.head[1:] for cell in row.cells[:20])
    return _read_gephi if is_timed else None


def _read_adjacency(grid: Grid, options: Options, setting: Setting) -> Part:
    """Each line is a node and then its neighbours."""
    options.allow("an adjacency list", *TEXT_OPTIONS)
    graph = Graph(undirected=False)
    for row in (row for row in grid.rows() if not row.is_comment and row.cells[0][:1] != "#"):
        node, *others = filter(None, row.cells)
        if any(other.startswith("{") for other in others):
            raise LaminetError(
                f"Line {row.line:,} has attributes, as a multi-line adjacency list does. Save the "
                "graph with write_edgelist or write_graphml."
            )
        graph.add_node(node, {})
        for other in others:
            graph.add_edge(node, other, {})
    return read_graph(graph, graph.catalog(), options, setting)


def _read_dicts(grid: Grid, options: Options, setting: Setting) -> Part:
    options.allow("an edge list of NetworkX", *EDGE_OPTIONS, *TEXT_OPTIONS)
    graph = Graph(undirected=False)
    for number, line in _plain_lines(grid):
        found = _WITH_DICT.fullmatch(line)
        if not found and (
            (not graph.edges and "{" not in line) or not line.strip(" \t,;|`")
        ):  # a header, or no row
            continue
        ends = found[1].split(found[2].strip(" ") or None) if found else []
        if not found or len(ends) != 2:
            raise LaminetError(
                f"Line {number:,} is {line[:60]!r}, but must be two names and a dict. If names "
                "hold spaces, save the graph with another delimiter."
            )
        items = {key: "".join(value).strip() for key, *value in _ITEM.findall(found[3])}
        first, second = (cleaned(end.strip().strip('"')) for end in ends)
        graph.add_edge(first, second, items)
    return read_graph(graph, setting.nodes, options, setting)


def _plain_lines(grid: Grid) -> Iterator[tuple[int, str]]:
    lines = grid.text.lines()
    return ((at, line) for at, line in lines if line[0] not in "#%" or line.rstrip()[-1] == "}")


def _read_gephi(grid: Grid, options: Options, setting: Setting) -> Part:
    """Gephi's table of edges, in which a cell such as `<[2010, 5]; [2011, 2]>` varies in time."""
    options.allow("a table of Gephi with times", *EDGE_OPTIONS, *TEXT_OPTIONS)
    header = named_header(grid, Options())
    if header is None or not headings.named_ends(header.cells):
        raise LaminetError("It has Gephi's times, but no columns called Source and Target.")
    rows = [row for row in grid.rows() if row.line > header.line and not row.is_comment]
    ends, graph = headings.named_ends(header.cells)[0], Graph(undirected=False)
    timed: list[TimedEdge] = []
    # `<[1, 2]>` is an interval, unless the table lists instants, which come in any number.
    are_instants = any(
        _INSTANTS[headings.squashed(name) == "weight"].search(cell) or "timestamp" in name.lower()
        for row in rows
        for name, cell in zip(header.cells, row.cells, strict=False)
        if _TIMESET.fullmatch(cell) and re.search("time|interval|weight", name.lower())
    )
    for row in rows:
        cells: dict = dict(zip(header.cells, row.cells + [""] * len(header.cells), strict=False))
        first, second = (cells.pop(header.cells[at]) for at in ends)
        spells, weights = [], []
        for name in [name for name in cells if not cells[name] or _TIMESET.fullmatch(cells[name])]:
            text, heading = cells.pop(name), headings.squashed(name)
            if text and heading == "weight":
                weights = parse_timeset(text, True, are_instants)
            elif text and re.search("time|interval", heading):
                spells = parse_timeset(text, False, are_instants)
        timed.append((first, second, cells, spells, weights))
    options = add_timed_edges(graph, timed, options)
    return replace(read_graph(graph, setting.nodes, options, setting), columns=tuple(header.cells))
