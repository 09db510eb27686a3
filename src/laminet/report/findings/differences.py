"""What sets two groups of layers apart, in plain words."""

from laminet.network.names import plural
from laminet.report.wording import some_names
from laminet.results.comparison import DifferencesRecord

_BLOCKS_SHOWN = 3


def difference_lines(found: DifferencesRecord) -> list[str]:
    if not found.differ:
        return [
            f"Groups {found.first} and {found.second} do not differ in their communities, "
            "beyond what noise would move."
        ]
    moved = found.nodes.index[found.nodes["moved"].fillna(False)]
    n_both = int(found.nodes["moved"].count())
    both = " placed in both" * (n_both < len(found.nodes))
    lines = [
        f"Groups {found.first} and {found.second}: {len(moved):,} of "
        f"{plural(n_both, 'node')}{both} change community "
        f"(adjusted Rand index {found.agreement:.2f})"
    ]
    if len(moved):
        lines.append(f"  Moved furthest: {some_names(moved)}")
    for block in found.blocks.head(_BLOCKS_SHOWN).itertuples():
        inside = block.row == block.column
        where = (
            f"Within community {block.row}"
            if inside
            else f"Between communities {block.row} and {block.column}"
        )
        lines.append(
            f"  {where} of group {block.communities_of}: density {block.first:.3g} in group "
            f"{found.first}, and {block.second:.3g} in group {found.second}"
        )
    return lines
