"""Two fits side by side: which communities are the same, and which nodes moved."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.core.match import match_communities, similarities
from laminet.core.presence import SURE
from laminet.errors import LaminetError
from laminet.network.names import positions_of
from laminet.report.findings.comparison import comparison_lines
from laminet.results.comparison import ComparisonRecord


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ComparisonRecord):
    """From one fit to a later one, over the nodes that both place.

    Communities carry the first fit's numbers, and one that has no match there gets a new number.
    `matches` has a row for each community of the later fit: its `own` number in that fit, its
    cosine `similarity` to its match, and whether it `recurs`: each is the other's most similar.
    `moves` has each node's largest membership `before` and `after`, the share of its membership
    that `moved`, largest first, and whether it `changed` beyond noise: both fits are 90% sure of
    it, in two communities that recur. That is missing for a node with two labels if a fit has no
    confidence. `flows` counts the labels that went from each community (rows) to each (columns).
    """

    def __repr__(self) -> str:
        return "\n".join(comparison_lines(self))


def compare(
    before: pd.DataFrame,
    after: pd.DataFrame,
    sure_before: pd.Series | None = None,
    sure_after: pd.Series | None = None,
) -> Comparison:
    """Compare two tables of memberships, each with the confidence of its labels where that is
    known. Nodes are paired by name."""
    before, after = _on_common_nodes(before, after)
    matches = _matches(before, after)
    after = after[matches["own"]].set_axis(matches.index, axis=1)
    moved = after.sub(before, fill_value=0).abs().sum(axis=1) / 2
    moves = pd.DataFrame(
        {"before": before.idxmax(axis=1), "after": after.idxmax(axis=1), "moved": moved}
    )
    differs = moves["before"] != moves["after"]
    if sure_before is None or sure_after is None:
        moves["changed"] = differs.astype("boolean").mask(differs)
    else:
        sure = [
            each.iloc[positions_of(each.index, moves.index)] for each in (sure_before, sure_after)
        ]
        is_sure = np.minimum(*(each.to_numpy() for each in sure)) >= SURE
        # Two fits of one network can split or merge it differently, and be sure of every label.
        recurs = moves[["before", "after"]].isin(matches.index[matches["recurs"]]).all(axis=1)
        moves["changed"] = differs & is_sure & recurs
    flows = pd.crosstab(moves["before"], moves["after"])
    flows = flows.reindex(
        before.columns.rename("before"), columns=after.columns.rename("after"), fill_value=0
    )
    return Comparison(matches, moves.sort_values("moved", ascending=False, kind="stable"), flows)


def _on_common_nodes(
    before: pd.DataFrame, after: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    before, after = before.dropna(), after.dropna()
    rows = positions_of(after.index, before.index)
    if not (rows >= 0).any():
        raise LaminetError("The two fits place no node in common, so they cannot be compared.")
    before = before[rows >= 0]
    return before, after.iloc[rows[rows >= 0]].set_axis(before.index)


def _matches(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    first, second = before.to_numpy(), after.to_numpy()
    matched, own = match_communities(first, second)
    new = np.setdiff1d(np.arange(second.shape[1]), own)
    labels = np.append(before.columns[matched], before.columns.max() + 1 + np.arange(len(new)))
    cosines = similarities(first, second)
    is_mutual = (cosines.argmax(axis=1)[matched] == own) & (cosines.argmax(axis=0)[own] == matched)
    columns = {
        "own": after.columns[np.append(own, new)],
        "similarity": np.append(cosines[matched, own], np.full(len(new), np.nan)),
        "recurs": np.append(is_mutual, np.zeros(len(new), bool)),
    }
    return pd.DataFrame(columns, pd.Index(labels, name="community"))
