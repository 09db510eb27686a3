"""From a table with a row for each edge to layers."""

import math
import re
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.options import Options, option
from laminet.io.part import Catalog, Part, Setting, positions_among
from laminet.io.tables.roles import Roles
from laminet.io.tables.rows import EdgeRows
from laminet.io.tables.table import Chunk, Table, as_texts
from laminet.io.tables.times import binned
from laminet.network.disk import Disk
from laminet.network.edges import Edges, layers_from_edges
from laminet.network.limits import check_size
from laminet.network.names import as_index, as_names

_ZEROS = "Found {row} with a weight of 0, and so no edge."
_UNRELATED = "Passed over the list of nodes beside {file}, since it holds none of them."
_POINTS = "Took {name} such as 7.0 as the same node as 7."
_BLANKS = "Took {row} with no weight as unobserved."
_COUPLINGS = "Dropped {edge} between different layers."
_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!")
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+1\d")

_LayerOf = Callable[[Chunk], np.ndarray]


def read_edges(
    table: Table,
    roles: Roles,
    options: Options,
    setting: Setting,
    undirected: bool | Collection[Hashable] = False,
) -> Part:
    """`undirected` is true of every layer, or lists the layers that it is true of."""
    keep = Disk().mapped_copy if setting.spills else _itself
    rows = EdgeRows(table, roles, options, keep)
    is_used = rows.used(roles.ends[0])
    ends = rows.names[roles.ends[0]][is_used]
    _check_intact(ends)
    if n_points := _n_spelled_twice(ends):
        ends, rows.tally[_POINTS] = ends.str.removesuffix(".0"), n_points
    if setting.nodes and setting.nodes.is_unrelated_to(ends):
        setting, rows.tally[_UNRELATED] = replace(setting, nodes=None), 1
    node_codes = np.zeros(len(is_used), np.int32)
    node_codes[is_used], nodes = positions_among(ends, setting.nodes)
    layers, layer_of = _layers(rows, roles, options, setting.layers)
    if len(roles.weights) > 1:
        layers = as_names([table.columns[position] for position in roles.weights], "layer")
    if layers is None or isinstance(undirected, bool):
        flags = [undirected is True] * (1 if layers is None else len(layers))
    else:
        flags = layers.isin(list(undirected)).tolist()
    check_size(len(nodes), len(flags))
    every = _edges(rows, roles, node_codes, layer_of, options.absent)
    pieces = [keep(edges.by_layer(len(flags))) for edges in every]
    is_alone = layers is None and not (setting.nodes and setting.is_one_of_many)
    absent = "isolated" if is_alone else options.absent
    return Part(
        nodes=nodes,
        naming="listed" if setting.nodes is None else "declared",
        layers=layers,
        built=layers_from_edges(pieces, len(nodes), flags, absent),
        notes=table.notes,
        tally=rows.tally,
        node_attributes=setting.nodes.by_name if setting.nodes else None,
        layer_attributes=setting.layers.by_name if setting.layers and roles.layers else None,
        matched=frozenset(rows.seen),
        keys=setting.nodes.keys(nodes) if setting.nodes else None,
    )


def _itself(item: Any) -> Any:
    return item


def _check_intact(names: pd.Index) -> None:
    """What a spreadsheet leaves in place of a name would join many nodes in one."""
    for name in map(str, names[names.isin(_SHEET_ERRORS)].tolist() + _some(names)):
        if name in _SHEET_ERRORS or _ROUNDED.fullmatch(name):
            raise LaminetError(
                f"A node is named {name!r}, which a spreadsheet writes for a failed formula or a "
                f"rounded id. Restore the names, or leave out such rows with {option('where')}."
            )


def _some(names: pd.Index) -> list:
    return names[:: len(names) // 256 + 1].tolist()


def _n_spelled_twice(names: pd.Index) -> int:
    """How many of one end's numbers became floats, as a gap in a column makes them in pandas."""
    if names.dtype != "str" or not any(name.endswith(".0") for name in map(str, _some(names))):
        return 0
    dotted = names[names.str.endswith(".0")].unique()
    n_twins = dotted.str.removesuffix(".0").isin(names).sum()
    return len(dotted) * bool(n_twins > 1 and names.str.fullmatch(r"(0|[1-9]\d*)(\.0)?").all())


def _layers(
    rows: EdgeRows, roles: Roles, options: Options, catalog: Catalog | None
) -> tuple[pd.Index | None, _LayerOf]:
    """The layers' names, and each row's layer. Several columns give names such as `2019/tea`."""
    positions = [*roles.layers, *([] if roles.time is None else [roles.time])]
    if not positions:
        return None, lambda chunk: np.zeros(len(chunk[roles.ends[0]]), np.uint8)
    codes, sides = {}, []
    for at in positions:
        names = rows.names[at][rows.used(at)]
        if at == roles.time and options.time_bin is not None:
            names, catalog = binned(names, options.time_bin, options.date_format), None
        found, side = positions_among(names, catalog if len(positions) == 1 else None)
        codes[at] = np.zeros(len(rows.names[at]), np.min_scalar_type(len(side)))
        codes[at][rows.used(at)] = found
        sides.append(side)
    if len(positions) == 1:
        return side, lambda chunk: codes[at].take(chunk[at])
    shape = [max(len(side), 1) for side in sides]
    if math.prod(shape) >= 2**62:
        raise LaminetError("Its layer columns have too many combinations; give fewer of them.")

    def keys_in(chunk: Chunk) -> np.ndarray:
        return np.ravel_multi_index([own[chunk[at]] for at, own in codes.items()], shape)

    distinct = [pd.unique(keys_in(chunk)) for chunk in rows.chunks]
    keys = np.unique(np.concatenate([np.zeros(0, np.intp), *distinct]))
    places = np.unravel_index(keys, shape)
    parts = (as_texts(side[own]) for side, own in zip(sides, places, strict=True))
    names = as_index(["/".join(own) for own in zip(*parts, strict=True)])
    return names, lambda chunk: np.searchsorted(keys, keys_in(chunk))


def _edges(
    rows: EdgeRows, roles: Roles, node_codes: np.ndarray, layer_of: _LayerOf, absent: str
) -> Iterator[Edges]:
    written = rows.weights()
    while rows.chunks:
        chunk = rows.chunks.pop(0)  # so that its memory is freed
        first, second = (node_codes.take(chunk[at]) for at in roles.ends)
        weights = [written[at][chunk[at]] if at in written else chunk[at] for at in roles.weights]
        if len(weights) > 1:
            cells = np.stack(weights)
            is_listed = (cells != 0) | (~np.signbit(cells) & (absent == "unobserved"))
            layers, kept = np.nonzero(is_listed)
            edges = Edges(layers, first[kept], second[kept], cells[layers, kept])
        else:
            edges = Edges(layer_of(chunk), first, second, next(iter(weights), None))
        if roles.other_layer is not None:
            own, other = (rows.names[at][chunk[at]] for at in (roles.layers[0], roles.other_layer))
            rows.tally[_COUPLINGS] += int((own != other).sum())
            edges = edges.taken(own == other)
        if edges.weights is not None:
            between = edges.rows != edges.columns
            rows.tally[_ZEROS] += int(np.count_nonzero((edges.weights == 0) & between))
            rows.tally[_BLANKS] += int(np.count_nonzero(np.isnan(edges.weights) & between))
        yield edges
