"""A list of communities, which stays short however many there are."""

import numpy as np
import pandas as pd

from laminet.network.names import plural
from laminet.report.wording import some_names

_MOST_LISTED = 12


def community_lines(labels: pd.Series, n_communities: int) -> list[str]:
    """`labels` has the nodes that are present, in the order in which to name them."""
    codes = labels.to_numpy(np.intp, na_value=-1)
    sizes = np.bincount(codes[codes >= 0], minlength=n_communities)
    listed, rest = np.split(np.argsort(-sizes, kind="stable"), [_MOST_LISTED])
    lines = [
        f"  Community {k} ({plural(sizes[k], 'node')}): {some_names(labels.index[codes == k])}"
        for k in np.sort(listed)
    ]
    if len(rest):
        least, most = sizes[rest].min(), sizes[rest].max()
        span = f"{least:,} to " * int(least < most) + plural(most, "node")
        more = "community" if len(rest) == 1 else "communities"
        lines.append(f"  And {len(rest):,} more {more}, of {span}.")
    return lines
