"""The files that people open: the tables, the graph and the page."""

from collections.abc import Iterable
from pathlib import Path

from laminet.io.saving.spreadsheet import write_csv
from laminet.network.multiplex import Multiplex
from laminet.network.names import plural
from laminet.report import page
from laminet.report.gexf import write_gexf
from laminet.report.graph import bounded_graph
from laminet.report.tables import all_shown, attributed_tables, with_attributes
from laminet.report.views.base import Views

ARCHIVE, REPORT, GRAPH = "fit.npz", "report.html", "network.gexf"


def file_names(tables: Iterable[str]) -> list[str]:
    return [REPORT, *(f"{stem}.csv" for stem in tables), GRAPH, ARCHIVE]


def write_files(fit: Views, folder: Path, net: Multiplex | None) -> list[str]:
    """Write all but the archive, and list every file of the result."""
    tables, edge_sets = attributed_tables(fit, fit.tables()), fit._edge_sets(net)
    graph = bounded_graph(with_attributes(fit._node_table(), fit), fit._activity(), edge_sets)
    for stem, table in tables.items():
        write_csv(table, folder / f"{stem}.csv")
    write_gexf(graph, folder / GRAPH)
    files = {
        **{f"{stem}.csv": f"{plural(len(table), 'row')}." for stem, table in tables.items()},
        GRAPH: f"The network for Gephi. {graph.contents}",
        ARCHIVE: "The whole result, for laminet.load.",
    }
    parts = fit._panels(edge_sets), all_shown(tables, fit._activity()), fit._description()
    text = page.report(fit, fit.findings(), *parts, files)
    (folder / REPORT).write_text(text, encoding="utf-8", newline="\n")
    return file_names(tables)
