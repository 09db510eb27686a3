"""`laminet.read`: from whatever a user has to a `Multiplex`."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from laminet.errors import LaminetError
from laminet.io.attributes import attribute_table
from laminet.io.combining import from_many, from_part
from laminet.io.finding import find_files, layer_names
from laminet.io.formats import read_file, read_object
from laminet.io.notes import with_notes_on_names
from laminet.io.options import Options, option
from laminet.io.part import Setting
from laminet.io.source import Entry, Source, blaming
from laminet.network.multiplex import Multiplex
from laminet.network.place import Place
from laminet.progress import stage


def read(
    source: Any,
    *,
    layer_column: Hashable | Sequence[Hashable] | None = None,
    from_column: Hashable | None = None,
    to_column: Hashable | None = None,
    weight_column: Hashable | Sequence[Hashable] | None = None,
    absent: str = "isolated",
    where: str | Sequence[str] | Mapping[Any, Any] | None = None,
    time_column: Hashable | None = None,
    time_bin: float | str | None = None,
    date_format: str | None = None,
    node_attributes: Any = None,
    layer_attributes: Any = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    layer_axis: int | None = None,
    variables: str | Sequence[str] | None = None,
    client: Any = None,
) -> Multiplex:
    """Read a file, folder, glob or list of files; a data frame; or graphs or matrices.

    The layout is worked out from the input, and the network's `notes` say what was understood,
    merged and dropped. Where the input is ambiguous, the error names the keyword that settles it.

    Args:
        layer_column: The column, or edge attribute, that names the layer. Several name it
            together, and False is none. With no header, columns are named 1, 2, 3 and so on.
        from_column: The column of an edge's first end.
        to_column: The column of its second end.
        weight_column: The column of weights. Several are a layer each, and False is none.
        absent: What a node is in a layer that does not list it: "isolated" or "unobserved".
        where: Conditions that rows must meet, as in `["year>=2000", "partner!=World"]`, or a
            mapping from columns to the values to keep.
        time_column: The column that `time_bin` divides into layers.
        time_bin: A length such as "20min" or "month", or a number in the column's own unit.
        date_format: How dates are written, such as "%d/%m/%Y".
        node_attributes: A file or data frame with a row for each node, which results will carry.
        layer_attributes: The same, for each layer.
        header: Whether a text table's first row names its columns.
        separator: The character between cells.
        decimal: The decimal mark, "." or ",".
        encoding: The encoding of text that is not UTF-8, UTF-16 or Windows-1252.
        sheet: The one sheet of a workbook to read.
        layer_axis: The axis, 0 or 2, along which a three-dimensional array holds its layers.
        variables: Which variables of a `.mat`, `.npz` or R file to read, by name or by a pattern
            such as "aal_*".
        client: A `dask.distributed.Client` whose workers are to keep the layers. Several files
            are read by the workers themselves, which must find them at the same paths.
    """
    options = Options(
        layer_column, from_column, to_column, weight_column, where, time_column, time_bin,
        date_format, header, separator, decimal, encoding, sheet, layer_axis, variables, absent,
    )  # fmt: skip
    place = None
    if client is not None:
        from laminet.network.workers import Workers

        place = Workers(client)
    return with_attributes(read_into(source, options, place), node_attributes, layer_attributes)


def read_into(source: Any, options: Options, place: Place | None = None) -> Multiplex:
    """Read with layers going to `place`, so that the caller never holds them all."""
    stage("Reading")
    is_collection = isinstance(source, Iterable) and (
        isinstance(source, Sequence | Mapping | set) or iter(source) is source
    )
    if hasattr(source, "read") or isinstance(source, bytes):
        raise LaminetError("Give the path of a file, rather than an open file or its bytes.")
    items = [source] if _is_path(source) or not is_collection else source
    items = items if isinstance(items, Mapping) else list(items)
    if not items:
        raise LaminetError("Nothing was given to read.")
    if not isinstance(items, Mapping) and all(map(_is_path, items)):
        return _read_files(items, options, place)
    return with_notes_on_names(_read_objects(items, options, place))


def with_attributes(net: Multiplex, nodes: Any, layers: Any) -> Multiplex:
    """The network with attributes from files or data frames."""
    return net.attach(
        nodes=None if nodes is None else attribute_table(nodes, net.nodes, "node"),
        layers=None if layers is None else attribute_table(layers, net.layers, "layer"),
    )


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def _read_files(paths: Sequence[Any], options: Options, place: Place | None) -> Multiplex:
    folder = os.path.expanduser(paths[0])  # noqa: PTH111
    if len(paths) == 1 and os.path.isdir(folder):  # noqa: PTH112
        from laminet.io.store import is_store, open_store

        if is_store(Path(folder)):
            options.allow("a converted network")
            if options.absent != "isolated":
                raise LaminetError(
                    f"{option('absent')} was settled when the network was converted."
                )
            return open_store(Path(folder), place)
    entries, notes = find_files(paths)
    names = layer_names(entries)
    if len(entries) == 1:
        part = read_file(entries[0], Setting(spills=place is not None), options)
        with blaming(entries[0].source):
            net = from_part(part, names[0], options, place)
    else:
        # Other machines have other working folders.
        items = entries if place is None else [_anchored(entry) for entry in entries]
        read, files = partial(read_file, options=options), [str(own.source) for own in entries]
        net = from_many(items, names, read, options, Setting(), place, files)
    for listing in dict.fromkeys(entry.layers for entry in entries if entry.layers):
        if net.layer_attributes.empty and listing.stem.lower() == "participants":
            net = with_attributes(net, None, listing.path) if listing.member is None else net
    return with_notes_on_names(replace(net, notes=(*notes, *net.notes)))


def _anchored(entry: Entry) -> Entry:
    def anchored(source: Any) -> Any:
        if not isinstance(source, Source):
            return source
        return replace(source, path=source.path.absolute(), parts=(*map(anchored, source.parts),))

    return Entry(*map(anchored, entry))


def _read_objects(items: Any, options: Options, place: Place | None) -> Multiplex:
    named = dict(items) if isinstance(items, Mapping) else dict(enumerate(items))
    read = partial(_read_named, options=options)
    if len(named) == 1:
        ((name, item),) = named.items()
        return from_part(read((name, item), Setting()), name, options, place)
    return from_many(list(named.items()), list(named), read, options, Setting(), place)


def _read_named(named: tuple[Hashable, Any], setting: Setting, options: Options) -> Any:
    name, item = named
    if _is_path(item):
        entries, _ = find_files([item])
        if len(entries) > 1:
            raise LaminetError(f"Layer {name!r} must be one file, but {item!r} is several.")
        return read_file(entries[0], setting, options)
    if not setting.is_one_of_many:
        return read_object(item, options, setting)
    with blaming(f"Layer {name!r}"):
        return read_object(np.asarray(item) if isinstance(item, list) else item, options, setting)
