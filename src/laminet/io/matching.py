"""Which nodes of different files are the same: those of one id, or those of one label."""

import re
import unicodedata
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
    # A file with no labels may use the others' labels as its ids.
    bare = every[every["label"].isna() & every["id"].isin(labelled["label"])]
    known = pd.concat([labelled, bare.assign(label=bare["id"])])
    by_label, by_id = known.groupby("label", sort=False), labelled.groupby("id", sort=False)
    n_moved = (by_label["id"].nunique() > 1).sum()
    n_kept = ((by_id.size() > 1) & (by_id["label"].nunique() == 1)).sum()
    is_counted = labelled["id"].astype(str).str.fullmatch(r"n?\d+(::n\d+)*").all() and all(
        own.astype(str).str.extract(r"(\d+)$")[0].astype(float).max() <= 2 * len(own)
        for _, own in labelled.groupby("file")["id"]
    )
    if n_moved or not is_counted:
        return n_moved <= n_kept and not is_counted
    # Where ids only count the nodes, a new label under an old id may be a new node.
    renamed = labelled[by_id["label"].transform("nunique") > 1].groupby("id", sort=False)["label"]
    is_kept_by_hand = labelled["is_beside"].all() and renamed.ngroups <= n_kept
    return is_kept_by_hand or all(_are_respellings(own.unique()) for _, own in renamed)


def _are_respellings(labels: Sequence[Hashable]) -> bool:
    """Whether labels differ only in case, accents and shortened words, as `A. Grey` does."""
    plain = (unicodedata.normalize("NFKD", str(own)).casefold() for own in labels)
    words = [re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", own)) for own in plain]
    if len(set(map(len, words))) > 1:
        return False
    spellings = [sorted(set(own), key=len) for own in zip(*words, strict=True)]
    return any(len(own) == 1 for own in spellings) and all(
        len(own) == 1 or (own[-1].isalpha() and all(map(own[-1].startswith, own)))
        for own in spellings
    )


def _renamed(part: Part, names: pd.Index, note: str) -> Part:
    table = part.node_attributes
    if table is not None:
        table = table.set_axis(names[part.nodes.get_indexer(table.index)])
    return replace(part, nodes=names, node_attributes=table, notes=(*part.notes, note))
