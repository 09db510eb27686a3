"""A comparison of two fits in plain words."""

import numpy as np

from laminet.network.names import plural
from laminet.report.wording import shortened
from laminet.results.comparison import ComparisonRecord

_MOST_MOVES = 10


def comparison_lines(found: ComparisonRecord) -> list[str]:
    moves = found.moves
    relabelled, is_known = moves[moves["before"] != moves["after"]], moves["changed"].notna().all()
    listed = relabelled[relabelled["changed"]] if is_known else relabelled
    lines = _counts(len(listed), len(relabelled), len(moves), is_known)
    gone = found.flows.index.difference(found.matches.index)
    if len(gone) or not found.matches["recurs"].all():
        lines.append(
            "  The fits split or merge the communities differently, by noise or by a real change. "
            "Only moves between communities that recur are counted; the flows show the rest."
        )
    least_alike = found.matches["similarity"].fillna(-1).nsmallest(_MOST_MOVES).index
    for label, own, similarity, recurs in found.matches.loc[least_alike].sort_index().itertuples():
        match = "is new" if np.isnan(similarity) else f"has similarity {similarity:.2f}"
        doubt = "" if recurs or np.isnan(similarity) else ", but does not recur"
        lines.append(f"  Community {label} (numbered {own} in the later fit) {match}{doubt}")
    if n_more := len(found.matches) - len(least_alike):
        lines.append(f"  And {n_more:,} more, which match as well or better")
    lines += [f"  Community {label} has no match in the later fit" for label in gone[:_MOST_MOVES]]
    if len(gone) > _MOST_MOVES:
        lines.append(f"  And {len(gone) - _MOST_MOVES:,} more with no match")
    lines += ["Moved most:"] if len(listed) else []
    for node, before, after, moved, _ in listed.head(_MOST_MOVES).itertuples():
        lines.append(
            f"  {shortened(node)}: {moved:.0%} of its membership, from {before} to {after}"
        )
    return lines


def _counts(n_changed: int, n_relabelled: int, n_nodes: int, is_known: bool) -> list[str]:
    nodes = plural(n_nodes, "node")
    if not is_known:
        return [
            f"Labels differ for {n_relabelled:,} of {nodes}. A fit was saved without their "
            "confidence, so this may be noise: fit it again to find out."
        ]
    first = (
        f"{n_changed:,} of {nodes} changed community."
        if n_changed
        else f"None of {nodes} changed community beyond what noise would move."
    )
    n_unsure = n_relabelled - n_changed
    unsure = f"  Not counted: {plural(n_unsure, 'node')} whose change of label could be noise"
    return [first, unsure] if n_unsure else [first]
