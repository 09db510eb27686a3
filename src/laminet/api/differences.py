"""The nodes and blocks that set two groups of layers apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.core.blocks.evidence import naming_cost
from laminet.core.match import match_communities
from laminet.core.presence import SURE
from laminet.linalg.arithmetic import one_hot
from laminet.metrics import adjusted_rand
from laminet.report.findings.differences import difference_lines
from laminet.results.clusters import ClusteringRecord
from laminet.results.comparison import DifferencesRecord


@dataclass(frozen=True, eq=False, repr=False)
class Differences(DifferencesRecord):
    """Two groups side by side. `agreement` is the adjusted Rand index of their communities.

    `nodes` has each node's community in the `first` and the `second`, whether it `moved` once
    communities are matched, its `shift` (the share of its companions in either group that are not
    its companions in both), the `confidence` of both labels, and its `degree_ratio`, second to
    first. `flows` counts nodes by their two communities. `blocks` has, for each pair of either
    group's communities, the mean density in the `first` and `second` group's layers, and Welch's
    `t` over layers. The largest differences come first.

    A node has `moved` only beyond noise: both its labels are sure, and held-out layers bear out the
    changes as a whole. The groups `differ` if any node has.
    """

    def __repr__(self) -> str:
        return "\n".join(difference_lines(self))


def differences(fit: ClusteringRecord, first: int, second: int) -> Differences:
    labels = fit.communities[[first, second]].set_axis(["first", "second"], axis=1)
    both = labels.dropna()
    a, b = both.to_numpy(np.intp).T
    in_a, in_b = (one_hot(x, fit.n_communities[g]) for x, g in ((a, first), (b, second)))
    flows = in_a.T.astype(np.float64) @ in_b
    matched = np.zeros(flows.shape, bool)
    matched[match_communities(in_a, in_b)] = True
    shifts = 1 - flows[a, b] / (flows.sum(axis=1)[a] + flows.sum(axis=0)[b] - flows[a, b])
    confidence = fit.community_confidence[first] * fit.community_confidence[second]
    # Layers were grouped for being alike, so the lead must pay for naming them and the changes.
    sizes = np.array([len(fit.layers_in(group)) for group in (first, second)])
    changes = naming_cost(flows.ravel()) - naming_cost(flows.sum(axis=1))
    leads = _held_out_lead(fit, first, second), _held_out_lead(fit, second, first)
    differ = min(leads) > 0 and sum(leads) > naming_cost(sizes) + changes
    moved = differ & ~matched[a, b] & (confidence[both.index].to_numpy() >= SURE)
    nodes = labels.assign(
        moved=pd.Series(moved, both.index, "boolean"),
        shift=pd.Series(shifts, both.index),
        confidence=confidence,
        degree_ratio=fit.degrees[second] / fit.degrees[first].where(fit.degrees[first] > 0),
    )
    order = np.argsort(-(nodes["shift"] * nodes["confidence"]).to_numpy(), kind="stable")
    blocks = pd.concat([_blocks(fit, group, first, second) for group in (first, second)])
    return Differences(
        first,
        second,
        adjusted_rand(a, b),
        nodes.iloc[order],
        pd.DataFrame(flows.astype(np.int64)).rename_axis(index="first", columns="second"),
        blocks.sort_values("t", key=abs, ascending=False, kind="stable", ignore_index=True),
        bool(moved.any()),
    )


def _held_out_lead(fit: ClusteringRecord, own: int, other: int) -> float:
    """How much better, in nats, the rest of a group predicts its layers than another does."""
    scores = fit.scores.loc[fit.layers_in(own)]
    return float((scores[own] - scores[other]).sum())


def _blocks(fit: ClusteringRecord, group: int, first: int, second: int) -> pd.DataFrame:
    rows, columns = np.triu_indices(fit.densities[group].shape[1])
    by_layer = pd.DataFrame(fit.densities[group][:, rows, columns], fit.groups.index)
    one, other = (by_layer.loc[fit.layers_in(each)] for each in (first, second))
    error = np.hypot(one.sem(), other.sem())
    return pd.DataFrame(
        {
            "communities_of": group,
            "row": rows,
            "column": columns,
            "first": one.mean(),
            "second": other.mean(),
            "t": (other.mean() - one.mean()) / error,
        }
    )
