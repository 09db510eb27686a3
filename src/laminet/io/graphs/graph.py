"""A graph as its format gives it, and the way from there to layers."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from laminet.io.options import Options
from laminet.io.part import Catalog, Part, Setting
from laminet.io.tables import headings
from laminet.io.tables.edges import read_edges
from laminet.io.tables.headed import layer_columns, time_column, which
from laminet.io.tables.listing import typed
from laminet.io.tables.roles import Roles, check_roles, given
from laminet.io.tables.sample import Sample
from laminet.io.tables.table import Table
from laminet.network.names import as_index, listed

Attributes = dict[Hashable, Any]

_LABELS = ("name", "Name", "label", "Label")


@dataclass
class Graph:
    """Nodes by id, in their declared order, and edges between ids, with their attributes.

    `undirected` is true of the whole graph, or lists the layers that it is true of. Where
    others have a weight, an edge with none has the weight `unweighted`.
    """

    undirected: bool | Collection[Hashable]
    nodes: dict[Hashable, Attributes] = field(default_factory=dict)
    ends: list[tuple[Hashable, Hashable]] = field(default_factory=list)
    edges: list[Attributes] = field(default_factory=list)
    unweighted: float = 1.0

    def add_edge(self, first: Hashable, second: Hashable, attributes: Attributes) -> None:
        self.ends.append((first, second))
        self.edges.append(attributes)

    def add_node(self, node: Hashable, attributes: Attributes) -> None:
        self.nodes.setdefault(node, {}).update(attributes)

    def catalog(self, naming: Collection[str] = (), is_text: bool = True) -> Catalog:
        """Nodes are named by the first attribute in `naming` that tells all of them apart."""
        ids = as_index(list(self.nodes))
        table = pd.DataFrame(list(self.nodes.values()), index=range(len(ids)))
        names, labels = ids, None
        for at in headings.containing(list(table), ("name", "label", "title"))[::-1]:
            if (column := table.iloc[:, at]).astype(str).is_unique and not column.hasnans:
                labels = as_index(column.tolist())
        # A label that most share is a class, not a name.
        for key in [key for key in _LABELS if key in table][::-1]:
            if table[key].astype(str).nunique() > len(ids) / 2:
                labels = as_index(table[key].tolist())
        for key in (key for key in naming if key in table):
            if table[key].is_unique and not table[key].hasnans and (table[key] != "").all():
                names = labels = as_index(table.pop(key).tolist())
                break
        return Catalog(ids, names, typed(table) if is_text else table, labels=labels)


def read_graph(graph: Graph, nodes: Catalog | None, options: Options, setting: Setting) -> Part:
    """A layer for each value of the edges' layer attribute, or one layer if they have none."""
    frame = pd.DataFrame(graph.edges, index=range(1, len(graph.edges) + 1))
    for side in (1, 0):
        ends = as_index([pair[side] for pair in graph.ends])
        frame.insert(0, ("(from)", "(to)")[side], ends, allow_duplicates=True)
    table = Table(frame, row="edge")
    table.usual_decimal = "."
    roles = _roles(Sample(table, options, frame), options) if graph.edges else Roles((0, 1))
    check_roles(table.columns, roles)
    for position in roles.weights:
        column = frame.iloc[:, position]
        is_given = np.array([own.get(column.name, "") != "" for own in graph.edges])
        if not is_given.all():
            frame.isetitem(position, column.astype(object).where(is_given, graph.unweighted))
    # A graph that is one layer observed every node that it declares, whatever is beside it.
    setting = replace(
        setting,
        nodes=nodes,
        is_one_of_many=bool(nodes and nodes.is_beside and setting.is_one_of_many),
    )
    part = read_edges(table, roles, options, setting, graph.undirected)
    return replace(part, notes=(*_described(table, roles), *part.notes))


def _roles(sample: Sample, options: Options) -> Roles:
    columns = sample.columns
    weights, layers = given(columns, options.weight_column), given(columns, options.layer_column)
    roles = Roles((0, 1), layers or (), weights or (), time_column(sample, options))
    if layers is None and roles.time is None and len(roles.weights) < 2:
        found = layer_columns(sample, roles, options, is_wanted=False)
        # An attribute that only some edges have describes them, and does not divide them.
        roles = roles._replace(
            layers=tuple(at for at in found if sample.is_filled(at) or _is_layer(columns[at]))
        )
    if weights is None:
        names = [None if at in roles.used else name for at, name in enumerate(columns)]
        usual = [at for at in headings.named(names, headings.WEIGHTS) if sample.is_numeric(at)]
        chosen = headings.named(names, ("weight",))[:1] or usual
        if len(chosen) > 1:
            raise which(sample, "Which attribute holds the weight", "weight_column", chosen)
        roles = roles._replace(weights=tuple(chosen))
    return roles


def _is_layer(name: Hashable) -> bool:
    return headings.squashed(name) == "layer"


def _described(table: Table, roles: Roles) -> list[str]:
    parts = {
        "Layers by the edge attribute": [
            at for at in (*roles.layers, roles.time) if at is not None
        ],
        "Weights from the edge attribute": roles.weights,
        "Edge attributes not used:": [
            at for at in range(len(table.columns)) if at not in roles.used
        ],
    }
    return [
        f"{words} {listed([table.columns[at] for at in positions])}."
        for words, positions in parts.items()
        if positions
    ]
