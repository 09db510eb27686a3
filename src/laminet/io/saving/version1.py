"""The migration of format 1, which named laminet's classes, to the fields of format 2."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from laminet.io.saving import entries, scalars
from laminet.network.ordering import natural_order

_KINDS = {
    "MembershipFit": "memberships",
    "TransferFit": "transfer",
    "LayerClustering": "clustering",
    "SourceSummary": "summary",
    "StoredNetwork": "network",
}
# Only a clustering had a field for its weighting. Other fits gave it in a note.
_WEIGHTINGS = {
    "Replaced weights by log(1 + weight), scaled to (0, 1] within each layer.": "log",
    "Divided weights by the largest in each layer.": "linear",
}
_CONTAINERS: dict[str, Callable[..., Any]] = {
    "record": lambda _, *fields: dict(fields),
    "objects": lambda shape, items: entries.as_typed("object", items).reshape(shape),
    "masked": entries.as_nullable,
    "Categorical": pd.Categorical.from_codes,
    "extension": entries.as_typed,
    "RangeIndex": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    "MultiIndex": lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    "Index": entries.as_index,
    "Series": entries.as_series,
    "DataFrame": entries.as_frame,
}


def migrated(
    document: dict[str, Any], fetch: Callable[[str], np.ndarray]
) -> tuple[str, dict[str, Any]]:
    """The kind of record, and its fields."""
    shared: list[pd.Index] = []
    builders = scalars.BUILDERS | _CONTAINERS
    builders |= {"array": fetch, "shared": lambda place: shared[place].view()}
    for index in document["shared"]:
        shared.append(scalars.decoded(index, builders))
    content = document["content"]
    kind, fields = _KINDS[content["record"][0]], scalars.decoded(content, builders)
    if "settings" in fields:
        fields["node_rows"] = np.argsort(natural_order(fields["node_attributes"].index))
        noted = [_WEIGHTINGS[note] for note in fields["notes"] if note in _WEIGHTINGS]
        fields.setdefault("weighting", noted[-1] if noted else "rank")
    if expectation := fields.pop("expectation", None):
        fields["blend"] = {**expectation["smooth"], "lasting": expectation["lasting"]}
    if assigner := fields.get("assigner"):
        assigner |= {"lead_spread": assigner.pop("wobble"), **assigner.pop("scale")}
    return kind, fields
