"""What one file holds, before it is aligned with others."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.network.building import Tally
from laminet.network.layer import Layer
from laminet.network.names import positions_of
from laminet.network.ordering import natural_codes


@dataclass(frozen=True, eq=False)
class Part:
    """Layers on the file's own nodes. `built` may make each layer only when it is reached.

    Nodes are "listed" by edges and so in natural order, "declared" in an order to keep, or
    "unlabelled". `layers` is None for a single layer with no name of its own. Layers of different
    files are added up where they share a name, if both parts are `additive`.
    """

    nodes: pd.Index
    naming: Literal["listed", "declared", "unlabelled"]
    layers: pd.Index | None
    built: Iterable[tuple[Layer, Tally]]
    notes: tuple[str, ...] = ()
    tally: Tally = field(default_factory=Counter)
    node_attributes: pd.DataFrame | None = None
    layer_attributes: pd.DataFrame | None = None
    additive: bool = False
    is_piece: bool = False  # of a table, whose other pieces have the same name
    # Each column and value of a filter that some row had.
    matched: frozenset[tuple[Hashable, Hashable]] = frozenset()
    # A table's columns, and whether nothing in it shows that its rows are edges.
    columns: tuple[Hashable, ...] = ()
    may_be_stray: bool = False
    # The id and the label of each node, where it has both.
    keys: pd.DataFrame | None = None
    # How far a matrix's empty cells look like its zeros: see `matrix_habits.empty_share`.
    empty_share: float | None = None


@dataclass(frozen=True, eq=False)
class Catalog:
    """Declared nodes or layers: the `ids` that edges use, their names, and a row of attributes."""

    ids: pd.Index
    names: pd.Index
    attributes: pd.DataFrame
    # Whether it came from another file, which only its name tied to the edges.
    is_beside: bool = False
    labels: pd.Index | None = None  # which need not differ from one another

    def keys(self, nodes: pd.Index) -> pd.DataFrame | None:
        """The id and label of the declared nodes, and of the other `nodes` that follow them."""
        if self.labels is None:
            return None
        ids = self.ids.append(nodes[len(self.ids) :])
        labels = pd.Series(self.labels.where(self.labels != ""))
        return pd.DataFrame({"id": pd.Series(ids), "label": labels, "is_beside": self.is_beside})

    def is_unrelated_to(self, values: pd.Index) -> bool:
        matches = (values.isin(own).any() for own in (self.ids, self.names))
        return self.is_beside and len(values) > 0 and not any(matches)

    @property
    def by_name(self) -> pd.DataFrame | None:
        return self.attributes.set_axis(self.names) if self.attributes.shape[1] else None


@dataclass(frozen=True, eq=False)
class Setting:
    """What surrounds a file: others with a layer each, declared names, and room to spill."""

    is_one_of_many: bool = False
    nodes: Catalog | None = None
    layers: Catalog | None = None
    spills: bool = False
    empty_is_zero: bool | None = None  # what matrices that are read together have settled on


def positions_among(values: pd.Index, catalog: Catalog | None) -> tuple[np.ndarray, pd.Index]:
    """The position of each value among the names: declared ones first, then in natural order."""
    if values.isin([""]).any():
        raise LaminetError("A name holds only spaces; fill it in or remove its row.")
    if catalog is None:
        return natural_codes(values)
    positions = positions_of(catalog.ids, values)
    if (positions < 0).all():
        positions = positions_of(catalog.names, values)
    codes, others = natural_codes(values[positions < 0])
    positions[positions < 0] = len(catalog.names) + codes
    names = catalog.names.append(others) if len(others) else catalog.names
    return positions.astype(np.int32), names
