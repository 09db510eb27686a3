"""Which sheets of a workbook are layers, and which names the nodes."""

from dataclasses import replace

from laminet.errors import LaminetError
from laminet.io.attributes import read_catalog
from laminet.io.combining import merged_parts
from laminet.io.options import CELL_OPTIONS, TABLE_OPTIONS, Options
from laminet.io.part import Part, Setting
from laminet.io.source import Source, blaming
from laminet.io.tables.grid import Grid
from laminet.io.tables.header import named_header
from laminet.io.tables.matrix import read_matrix
from laminet.io.tables.reading import read_text
from laminet.io.tables.sheets import sheets_as_text
from laminet.io.text import Text
from laminet.network.names import as_index, find, listed


def read_workbook(source: Source, options: Options, setting: Setting) -> Part:
    """Several sheets of edges or matrices are a layer each. A sheet called Nodes names nodes."""
    options.allow("a workbook", *TABLE_OPTIONS, *CELL_OPTIONS, "sheet")
    sheets, hidden = sheets_as_text(source, options.sheet)
    if not sheets:
        raise LaminetError("It is empty.")
    if options.sheet is not None:
        chosen = [list(sheets)[find(as_index(list(sheets)), options.sheet, "sheet")]]
    for name in [name for name in sheets if len(sheets) > 1 and name != options.sheet]:
        if name.casefold() in ("nodes", "vertices"):
            setting = replace(setting, nodes=read_catalog(sheets.pop(name), "node"))
    plain = replace(options, sheet=None, separator="\t")
    if options.sheet is None:
        chosen = _networks(sheets, plain)

    def read(name: str, setting: Setting) -> Part:
        with blaming(f"Sheet {name!r}"):
            return read_text(sheets[name], plain, setting)

    part = merged_parts(chosen, read, options, setting)
    unread = {"Sheets": [name for name in sheets if name not in chosen], "Hidden sheets": hidden}
    notes = (f"{kind} not read: {listed(names)}." for kind, names in unread.items() if names)
    return replace(part, notes=(*part.notes, *notes))


def _networks(sheets: dict[str, Source], options: Options) -> list[str]:
    """The sheets that plainly hold networks, or else all that have rows of several cells."""
    if len(sheets) == 1:
        return list(sheets)
    plain, possible = [], []
    for name, sheet in sheets.items():
        with blaming(f"Sheet {name!r}"):
            grid = Grid(Text(sheet), "\t")
            plain += [name] * bool(
                named_header(grid, options) or read_matrix(grid, options, Setting())
            )
            possible += [name] * any(row.width > 1 for row in grid.head)
    return plain or possible or list(sheets)
