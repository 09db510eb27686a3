"""Reading a table of any kind: find what its columns hold, then gather its edges."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.options import CELL_OPTIONS, TABLE_OPTIONS, TEXT_OPTIONS, Options, option
from laminet.io.part import Part, Setting
from laminet.io.source import Source
from laminet.io.tables import headings
from laminet.io.tables.edges import read_edges
from laminet.io.tables.eurostat import as_plain_table
from laminet.io.tables.grid import Grid
from laminet.io.tables.headed import by_headings
from laminet.io.tables.headerless import by_values
from laminet.io.tables.matrix import read_matrix
from laminet.io.tables.plausibility import check_plausible
from laminet.io.tables.roles import Roles, check_roles
from laminet.io.tables.sample import Sample
from laminet.io.tables.summing import check_sums
from laminet.io.tables.table import Table
from laminet.io.text import Text
from laminet.network.building import layer_from_edges
from laminet.network.names import listed

_EMPTY = "Found nothing in {file}."


def read_text(source: Source, options: Options, setting: Setting) -> Part:
    """An edge list, a long or wide table, or a square matrix."""
    from laminet.io.graphs.lists import list_reader
    from laminet.io.tables.delimited import text_table

    options.allow("a text table", *TABLE_OPTIONS, *CELL_OPTIONS, *TEXT_OPTIONS)
    grid = Grid(Text(source, options.encoding), options.separator)
    if all(row.is_comment for row in grid.head):
        return _empty(setting)
    if reader := list_reader(grid):
        return reader(grid, options, setting)
    may_be_matrix = options.from_column is None and source.format not in ("edges", "edgelist")
    if plain := as_plain_table(grid):
        grid, may_be_matrix = Grid(Text(plain), "\t"), False
    if may_be_matrix and (part := read_matrix(grid, options, setting)):
        options.allow("a matrix", *CELL_OPTIONS, *TEXT_OPTIONS)
        return part
    with text_table(grid, options) as table:
        return read_table(table, options, setting)


def read_frame_as_text(
    frame: pd.DataFrame, source: Source, options: Options, setting: Setting
) -> Part:
    """A table from a file of another format, read just as it would be in CSV."""
    content = frame.convert_dtypes().to_csv(sep="\t", index=False).encode()
    text = Source(source.path.with_suffix(".tsv"), content=content)
    return read_text(text, replace(options, header=True, separator="\t"), setting)


def _empty(setting: Setting) -> Part:
    """Among other files, one with nothing in it is a layer with no edges."""
    if not setting.is_one_of_many:
        raise LaminetError("It is empty.")
    nothing = np.zeros(0, np.int32)
    built = [layer_from_edges(0, nothing, nothing)]
    return Part(pd.Index([], dtype=str), "listed", None, built, tally=Counter({_EMPTY: 1}))


def read_table(table: Table, options: Options, setting: Setting) -> Part:
    sample, is_alone = Sample(table, options), not setting.is_one_of_many
    has_names = table.has_header and not headings.is_machine_made(table.columns)
    roles = (by_headings if has_names else by_values)(sample, options, is_alone)
    roles = roles._replace(is_log=roles.time is not None or sample.is_log)
    check_roles(table.columns, roles)
    check_plausible(sample, roles, options)
    check_sums(sample, roles, options)
    part = read_edges(table, roles, options, setting)
    is_named = any(headings.squashed(table.columns[at]) == "layer" for at in roles.layers)
    return replace(
        part,
        notes=(*_described(sample, roles, options, is_alone), *part.notes),
        additive=is_named or options.names_layers,
        columns=tuple(table.columns),
        may_be_stray=not is_alone and not _shows_edges(sample, roles, options),
    )


def _shows_edges(sample: Sample, roles: Roles, options: Options) -> bool:
    is_named = headings.named_ends(sample.columns) or headings.marked_ends(sample.columns)
    return bool(is_named or options.from_column is not None or sample.overlap(*roles.ends))


def _described(sample: Sample, roles: Roles, options: Options, is_alone: bool) -> list[str]:
    """Sentences on how the columns were understood."""
    table = sample.table

    def named(*positions: int) -> str:
        words = listed([table.columns[position] for position in positions])
        return words if table.has_header else "column " + words.replace("'", "")

    uses = [f"edges from {named(roles.ends[0])} to {named(roles.ends[1])}"]
    if roles.layers:
        uses.append(f"layers by {named(*roles.layers)}")
    if roles.time is not None:
        uses.append(f"layers by {named(roles.time)} in bins of {options.time_bin}")
    if roles.weights:
        kind = "a layer of weights in each of" if len(roles.weights) > 1 else "weights in"
        uses.append(f"{kind} {named(*roles.weights)}")
    notes = [f"{'Columns' if table.has_header else 'No header'}: {'; '.join(uses)}."]
    others = [at for at in range(len(table.columns)) if at not in roles.used]
    if unused := [at for at in others if table.columns[at] != ""]:
        notes.append(f"Not used: {named(*unused)}.")
    if unused and is_alone and not roles.layers and roles.time is None and len(roles.weights) < 2:
        notes[-1] += f" For layers, give {option('layer_column')} or {option('time_bin')}."
    beside = [at for at in others if table.columns[at] == "" and at > min(roles.used)]
    if strays := [cell for at in beside for cell in sample.distinct(at)]:
        notes.append(f"Left out stray cells under no heading: {listed(strays, most=3)}.")
    return notes
