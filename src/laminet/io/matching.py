"""Which nodes of different files are the same: those of one id, or those of one label."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import pandas as pd

from laminet.errors import LaminetError
from laminet.io.part import Part
from laminet.network.names import as_index, listed


def matched(parts: Sequence[Part], files: Sequence[Hashable]) -> list[Part]:
    """The parts, with nodes named so that one node has one name in all of them."""
    keyed = [part.keys for part in parts if part.keys is not None]
    is_shared = len(keyed) == len(parts) and all(own.equals(keyed[0]) for own in keyed)
    if not keyed or is_shared or any(part.naming == "unlabelled" for part in parts):
        return list(parts)
    tables = [
        (pd.DataFrame({"id": part.nodes, "label": None}) if part.keys is None else part.keys)
        .astype(object)
        .assign(name=part.nodes.to_numpy(object))
        for part in parts
    ]
    every = pd.concat(tables, keys=range(len(tables)), names=["file", "row"]).reset_index()
    if _holds_by_id(every):
        first = every.drop_duplicates("id").set_index("id")["name"]
        shared = first.duplicated(keep=False)
        first[shared] = [f"{name} ({key})" for key, name in first[shared].items()]
        names = [as_index(own["id"].map(first).tolist()) for own in tables]
        note = "Matched nodes across files by their ids"
        if len(varying := every["id"][every["name"] != every["id"].map(first)].unique()):
            note += f"; {listed(varying, most=3)} took the name in the first file"
    else:
        names = [as_index(own["label"].fillna(own["id"]).tolist()) for own in tables]
        note = (
            "Matched nodes across files by their labels, since their ids differ from file to file"
        )
        for own, file in zip(names, files, strict=True):
            if own.has_duplicates:
                raise LaminetError(
                    f"The files number their nodes differently, and {file!r} has two with the "
                    f"label {listed(own[own.duplicated()][:1])}, so they cannot be matched. Give "
                    "each node a label of its own, or the same id in every file."
                )
    return [_renamed(part, own, f"{note}.") for part, own in zip(parts, names, strict=True)]


def _holds_by_id(every: pd.DataFrame) -> bool:
    """Labels are respelled, and ids are handed out anew by each export. Which is it here?"""
    labelled = every.dropna(subset="label").drop_duplicates(["file", "label"], keep=False)
    bare = every[every["label"].isna() & ~every["id"].isin(labelled["id"])]
    # A file with no labels may use the others' labels as its ids.
    known = pd.concat([labelled, bare.assign(label=bare["id"])])
    by_label, by_id = known.groupby("label", sort=False), labelled.groupby("id", sort=False)
    n_moved = (by_label["id"].nunique() > 1).sum()
    n_renamed = (by_id["label"].nunique() > 1).sum()
    n_kept = ((by_id.size() > 1) & (by_id["label"].nunique() == 1)).sum()
    is_counted = labelled["id"].astype(str).str.fullmatch(r"n?\d+(::n\d+)*").all() and all(
        own.astype(str).str.extract(r"(\d+)$")[0].astype(float).max() <= 2 * len(own)
        for _, own in labelled.groupby("file")["id"]
    )
    if is_counted:
        return not n_moved and n_renamed <= n_kept
    return n_moved <= n_kept


def _renamed(part: Part, names: pd.Index, note: str) -> Part:
    table = part.node_attributes
    if table is not None:
        table = table.set_axis(names[part.nodes.get_indexer(table.index)])
    return replace(part, nodes=names, node_attributes=table, notes=(*part.notes, note))
