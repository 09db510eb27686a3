"""A comparison of two fits in plain words."""

import numpy as np

from laminet.network.names import plural
from laminet.report.wording import shortened
from laminet.results.comparison import ComparisonRecord

_MOST_MOVES, _LEAST_MOVE = 10, 0.01


def comparison_lines(found: ComparisonRecord) -> list[str]:
    n_changed = int((found.moves["before"] != found.moves["after"]).sum())
    lines = [f"{n_changed:,} of {plural(len(found.moves), 'node')} changed community."]
    least_alike = found.matches["similarity"].fillna(-1).nsmallest(_MOST_MOVES).index
    for label, own, similarity in found.matches.loc[least_alike].sort_index().itertuples():
        match = "is new" if np.isnan(similarity) else f"has similarity {similarity:.2f}"
        lines.append(f"  Community {label} (numbered {own} in the later fit) {match}")
    if n_more := len(found.matches) - len(least_alike):
        lines.append(f"  And {n_more:,} more, which match as well or better")
    gone = found.flows.index.difference(found.matches.index)
    lines += [f"  Community {label} has no match in the later fit" for label in gone[:_MOST_MOVES]]
    if len(gone) > _MOST_MOVES:
        lines.append(f"  And {len(gone) - _MOST_MOVES:,} more with no match")
    moves = found.moves[found.moves["moved"] >= _LEAST_MOVE].head(_MOST_MOVES)
    lines.append("Moved most:" if len(moves) else f"No node moved by {_LEAST_MOVE:.0%}.")
    for node, before, after, moved in moves.itertuples():
        path = f"still mostly in {before}" if before == after else f"from {before} to {after}"
        lines.append(f"  {shortened(node)}: {moved:.0%} of its membership, {path}")
    return lines
