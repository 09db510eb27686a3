"""What the columns of a table are for, and finding the ones that options name."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from laminet.errors import LaminetError
from laminet.io.options import option
from laminet.io.tables import headings
from laminet.network.names import as_index, find

# A column of times with more values than this needs binning before it can name layers.
MOST_TIME_STEPS = 100


class Roles(NamedTuple):
    """Positions of columns. Several `weights` make a wide table, with a layer for each.

    Several `layers` name a layer together. `other_layer` is the layer of an edge's second end.
    """

    ends: tuple[int, int]
    layers: tuple[int, ...] = ()
    weights: tuple[int, ...] = ()
    time: int | None = None
    other_layer: int | None = None
    is_log: bool = False  # whether each row is an event

    @property
    def used(self) -> set[int]:
        every = (*self.ends, *self.layers, *self.weights, self.time, self.other_layer)
        return {position for position in every if position is not None}


def check_roles(columns: Sequence[Hashable], roles: Roles) -> None:
    positions = [*roles.ends, *roles.layers, *roles.weights, roles.time]
    for position in set(positions):
        if position is not None and positions.count(position) > 1:
            raise LaminetError(f"Column {columns[position]!r} cannot serve two purposes.")
    if len(roles.weights) > 1 and (roles.layers or roles.time is not None):
        raise LaminetError(
            f"Several weight columns are a layer each; give one as {option('weight_column')}, "
            "or give no layer or time column."
        )


def find_column(columns: Sequence[Hashable], name: Hashable) -> int:
    """The position of a column, whose name may differ in case, spaces and punctuation."""
    same = [at for at, column in enumerate(columns) if str(column) == str(name)]
    key = headings.squashed(name)
    alike = same or [at for at, column in enumerate(columns) if headings.squashed(column) == key]
    if len(alike) > 1:
        raise LaminetError(f"{len(alike)} columns are named {name!r}; give each its own name.")
    return alike[0] if alike else find(as_index(list(columns)).unique(), name, "column")


def given(columns: Sequence[Hashable], names: Any) -> tuple[int, ...] | None:
    """The columns that an option names: none for False, and None if it was not given."""
    if names is None or names is False:
        return None if names is None else ()
    wanted = [part for name in as_index(names).tolist() for part in _parts(columns, name)]
    return tuple(find_column(columns, name) for name in wanted)


def _parts(columns: Sequence[Hashable], name: Hashable) -> Sequence[Hashable]:
    """`year,product` is two columns, unless one is called that."""
    is_list = isinstance(name, str) and "," in name
    if not is_list or headings.squashed(name) in map(headings.squashed, columns):
        return [name]
    return [part.strip() for part in str(name).split(",")]
