"""One network from the parts in one file or many, wherever its layers are to live."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from laminet.errors import LaminetError
from laminet.io.matching import matched
from laminet.io.options import Options, option
from laminet.io.part import Part, Setting
from laminet.io.tables.filters import conditions
from laminet.io.tables.matrix_habits import MOST_MISSING
from laminet.network.building import Tally, tally_notes
from laminet.network.layer import Layer
from laminet.network.limits import check_size
from laminet.network.multiplex import Multiplex
from laminet.network.names import as_index, plural
from laminet.network.ordering import natural_order
from laminet.network.place import Place
from laminet.network.stack import Stack
from laminet.network.unobserved import hiding, placed
from laminet.progress import counted

_ADDED = "Added up {layer} that ran over several files."


def from_part(part: Part, name: Hashable, options: Options, place: Place | None) -> Multiplex:
    """Layers go to `place` one at a time, as they are built."""
    _check_found([part], options)
    layers = as_index([name]) if part.layers is None else part.layers
    tally = part.tally.copy()

    def built() -> Any:
        for layer, own in counted(part.built, len(layers)):
            tally.update(own)
            yield layer

    stack = Stack.of(built(), place)
    return _finished(part.nodes, layers, stack, [part], tally, is_local=place is None)


def from_many(
    items: Sequence[Any],
    names: Sequence[Hashable],
    read: Callable[[Any, Setting], Part],
    options: Options,
    setting: Setting,
    place: Place | None,
    files: Sequence[str] | None = None,
) -> Multiplex:
    """Each item is read where its layers will live. Only names travel to the caller.

    Layers from `files` are put in natural order, and others stay as given.
    """
    setting = replace(setting, is_one_of_many=True)
    stack = Stack.of(items, place).derive(_built, read=read, setting=setting)
    parts = stack.map(_outline)
    shares = np.array([part.empty_share for part in parts if part.empty_share is not None])
    if len(set(shares > MOST_MISSING)) > 1:  # empty cells must mean the same in all matrices
        setting = replace(setting, empty_is_zero=bool(shares.mean() > MOST_MISSING))
        stack = Stack.of(items, place).derive(_built, read=read, setting=setting)
        parts = stack.map(_outline)
    _check_found(parts, options)
    if files:
        _check_strays(parts, files)
    described = files or [f"layer {name}" for name in names]
    nodes = _all_nodes(parts := matched(parts, described), described)
    homes = _homes(parts, names, options)
    layers = as_index(list(homes))
    layers = layers[natural_order(layers)] if files else layers
    check_size(len(nodes), len(layers))
    sources = [home for name in layers.tolist() for home in homes[name]]
    positions = [nodes.get_indexer(part.nodes).astype(np.int32) for part in parts]
    aligned = stack.select([item for item, _ in sources]).derive(
        _aligned,
        [index for _, index in sources],
        [positions[item] for item, _ in sources],
        n_nodes=len(nodes),
        absent=options.absent,
    )
    tally = sum((part.tally for part in parts), Counter())
    sizes = [len(homes[name]) for name in layers.tolist()]
    tally[_ADDED] = sum(size > 1 for size in sizes)
    return _finished(nodes, layers, _added(aligned, sizes), parts, tally, is_local=place is None)


def merged_parts(
    names: Sequence[str], read: Callable[[Any, Setting], Part], options: Options, setting: Setting
) -> Part:
    """One part from the sheets of a workbook, or the graphs of a file, read by name."""
    if len(names) == 1:
        return read(names[0], setting)
    parts: dict[str, Part] = {}

    def kept(name: str, setting: Setting) -> Part:
        parts[name] = read(name, setting)
        return parts[name]

    net = from_many(names, names, kept, options, setting, None)
    tables = [own if own.shape[1] else None for own in (net.node_attributes, net.layer_attributes)]
    return replace(
        parts[names[0]],
        nodes=net.nodes,
        layers=net.layers,
        built=[(layer, Counter()) for layer in net.stack.handles],
        notes=net.notes,
        tally=Counter(),
        node_attributes=tables[0],
        layer_attributes=tables[1],
        matched=frozenset().union(*(part.matched for part in parts.values())),
        keys=None,
        empty_share=None,
    )


def _built(item: Any, read: Callable[[Any, Setting], Part], setting: Setting) -> Part:
    part = read(item, setting)
    built = list(part.built)
    return replace(part, built=built, tally=sum((own for _, own in built), part.tally))


def _outline(part: Part) -> Part:
    return replace(part, built=())


def _aligned(part: Part, index: int, positions: np.ndarray, n_nodes: int, absent: str) -> Layer:
    return placed(list(part.built)[index][0], positions, n_nodes, absent)


def _check_found(parts: Sequence[Part], options: Options) -> None:
    """A filter's value that no row has is most likely misspelled, and so must not pass."""
    matched = frozenset().union(*(part.matched for part in parts))
    for column, sign, values in conditions(options.where):
        for value in values if sign in ("=", "!=") else ():
            if (column, value) not in matched and value != "":
                raise LaminetError(
                    f"No row has {value!r} in column {column!r}; check its spelling."
                )
    if not any(len(part.nodes) for part in parts):
        reason = "meets every condition" if options.where is not None else "names an edge"
        raise LaminetError(f"No row {reason}.")


def _check_strays(parts: Sequence[Part], files: Sequence[str]) -> None:
    """Notes, or a table of people, in a folder of edge lists must not pass for a layer."""
    usual, count = Counter(part.columns for part in parts).most_common(1)[0]
    for part, file in zip(parts, files, strict=True):
        if count > 1 and part.may_be_stray and part.columns != usual:
            known = (part.nodes.isin(own.nodes) for own in parts if own is not part)
            if not reduce(or_, known).all():
                raise LaminetError(
                    f"{file!r} is unlike the other files, and may not be a layer. Move it, or "
                    "choose the layers' files with a pattern such as 'wave*'. If it describes "
                    f"the nodes, then give it as {option('node_attributes')}."
                )


def _all_nodes(parts: Sequence[Part], names: Sequence[Hashable]) -> pd.Index:
    named = list(zip(parts, names, strict=True))
    if unlabelled := [(part, name) for part, name in named if part.naming == "unlabelled"]:
        first, first_name = unlabelled[0]
        for part, name in named:
            if part.naming != "unlabelled" and len(part.nodes):
                raise LaminetError(
                    f"{name!r} names its nodes, but {first_name!r} is a matrix with no labels, "
                    "so they cannot be aligned. Label it, or leave one of them out."
                )
            if len(part.nodes) not in (0, len(first.nodes)):
                raise LaminetError(
                    f"{first_name!r} has {plural(len(first.nodes), 'row')} and {name!r} has "
                    f"{len(part.nodes):,}. Matrices of different sizes need labels to be aligned."
                )
    declared = _union([part.nodes for part in parts if part.naming != "listed"])
    others = _union([part.nodes for part in parts if part.naming == "listed"])
    return _union([declared, others[natural_order(others)]])


def _union(indexes: list[pd.Index]) -> pd.Index:
    first, *rest = [index for index in indexes if len(index)] or [pd.Index([], dtype=str)]
    rest = [index for index in rest if not index.equals(first)]
    return first.append(rest).unique() if rest else first


def _homes(
    parts: Sequence[Part], names: Sequence[Hashable], options: Options
) -> dict[Hashable, list[tuple[int, int]]]:
    """For each layer, the parts that hold it and its position in each."""
    is_chosen = options.names_layers
    is_one_each = all(part.layers is None or len(part.layers) == 1 for part in parts)
    homes, counts = defaultdict(list), Counter(names)
    for item, (part, name) in enumerate(zip(parts, names, strict=True)):
        is_own = part.layers is not None and (is_chosen or not is_one_each or counts[name] > 1)
        own = part.layers if is_own else [name]
        for index, layer in enumerate(as_index(own).tolist()):
            homes[layer].append((item, index))
    for layer, own_homes in homes.items():
        items = [item for item, _ in own_homes]
        is_one = all(parts[item].is_piece and names[item] == names[items[0]] for item in items)
        if len(items) > 1 and not is_one and not all(parts[item].additive for item in items):
            first, second = names[items[0]], names[items[-1]]
            raise LaminetError(
                f"Both {first!r} and {second!r} hold a layer named {layer!r}. Leave one out or, "
                f"for tables, give {option('layer_column')}: the column to add them up by, or "
                "False (none) for a layer from each file."
            )
    return homes


def _added(stack: Stack[Layer], sizes: list[int]) -> Stack[Layer]:
    """Runs of `sizes` layers, each added up."""
    handles = []
    for start, size in zip(np.cumsum([0, *sizes]).tolist(), sizes, strict=False):
        run = map(stack.fetch, range(start, start + size))
        handles.append(stack.handles[start] if size == 1 else stack.place.put(_sum(run)))
    return Stack(tuple(handles), stack.place)


def _sum(layers: Iterable[Layer]) -> Layer:
    """Nothing of a layer is kept, since one on disk would hold its file open."""
    matrix, missing_nodes, missing_pairs = 0, [], []
    for layer in layers:
        matrix = matrix + layer.matrix()
        missing_nodes.append(layer.missing_nodes.copy())
        missing_pairs.append(layer.missing_pairs.copy())
    total = Layer.of(csr_array(matrix))
    counts, pairs = np.bincount(np.concatenate(missing_nodes)), np.vstack(missing_pairs)
    is_empty = (total.entries(*pairs.T) == 0) & (total.entries(*pairs.T[::-1]) == 0)
    return hiding(total, np.flatnonzero(counts == len(missing_nodes)), pairs[is_empty])


def _finished(
    nodes: pd.Index,
    layers: pd.Index,
    stack: Stack[Layer],
    parts: Sequence[Part],
    tally: Tally,
    is_local: bool,
) -> Multiplex:
    notes = [*dict.fromkeys(note for part in parts for note in part.notes), *tally_notes(tally)]
    if is_local:
        net = Multiplex.assemble(nodes, layers, ((own, Counter()) for own in stack.handles), notes)
    else:
        net = Multiplex.of(nodes, layers, stack, notes)
    return net.attach(
        nodes=_merged([part.node_attributes for part in parts]),
        layers=_merged([part.layer_attributes for part in parts]),
    )


def _merged(tables: list[pd.DataFrame | None]) -> pd.DataFrame | None:
    """The first value that any file gives for each name."""
    first, *rest = [table for table in tables if table is not None] or [None]
    if first is None or not (rest := [table for table in rest if not first.equals(table)]):
        return first
    return pd.concat([first, *rest]).groupby(level=0, sort=False).first()
