"""Mixed memberships in plain words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from laminet.core.presence import SURE
from laminet.network.names import plural
from laminet.report.findings.communities import community_lines
from laminet.report.findings.sizes import size_sentence
from laminet.report.wording import shortened, some_names
from laminet.results.memberships import MembershipRecord

_MIXED_BELOW = 0.6
_MOST_LINKS = 50


def findings(fit: MembershipRecord) -> list[str]:
    return framed(fit, [*node_lines(fit), *size_lines(fit), *stability_lines(fit)])


def framed(fit: MembershipRecord, lines: Sequence[str]) -> list[str]:
    """The lines, between the title and the missing links."""
    title = (
        f"Layer {shortened(fit.layer)}: {plural(is_shown(fit).sum(), 'node')} in "
        f"{plural(fit.n_communities, 'community')} (method {fit.settings['method']})"
    )
    return [title, *lines, *_link_lines(fit.links)]


def node_lines(fit: MembershipRecord) -> list[str]:
    strongest, shown = fit.memberships.max(axis=1), is_shown(fit)
    order = np.argsort(-(strongest * fit.degrees).fillna(0).to_numpy(), kind="stable")
    absent, order = fit.degrees.index[order[~shown[order]]], order[shown[order]]
    labels, strongest = fit.communities.iloc[order], strongest.iloc[order]
    lines = community_lines(labels, fit.n_communities)
    if len(mixed := strongest.index[strongest < _MIXED_BELOW]):
        lines.append(f"  Mixed, with under {_MIXED_BELOW:.0%} in any one: {some_names(mixed)}")
    if fit.confidence is not None and (n_unsure := (fit.confidence.iloc[order] < SURE).sum()):
        lines.append(f"  Under {SURE:.0%} sure of {plural(n_unsure, 'node')}.")
    if len(unplaced := labels.index[labels.isna()]):
        lines.append(f"  Not placed: {some_names(unplaced)}")
    if len(absent):
        count = plural(len(absent), "more node")
        lines.append(f"  Not present in this layer ({count}): {some_names(absent)}")
    if fit.weighted:
        lines.append("  The layer is weighted: predictions are expected weights, as prepared.")
    return lines


def size_lines(fit: MembershipRecord) -> list[str]:
    evidence = fit.evidence.get("n_communities")
    if evidence is None or "gap" not in evidence:
        return []
    return [f"  {size_sentence(evidence, fit.n_communities)}"]


def stability_lines(fit: MembershipRecord) -> list[str]:
    if fit.stability is None:
        return []
    stability = fit.stability[is_shown(fit)]
    unstable = stability[stability < SURE].sort_values(kind="stable").index
    n_placed = stability.count()
    line = (
        f"  {n_placed - len(unstable):,} of {plural(n_placed, 'node')} "
        f"kept their community in at least {SURE:.0%} of resamples"
    )
    return [f"{line}; least sure: {some_names(unstable)}" if len(unstable) else f"{line}."]


def is_shown(fit: MembershipRecord) -> np.ndarray:
    """All nodes but those known to be absent. An empty target is described on every node."""
    present = fit.present.reindex(fit.memberships.index).to_numpy(bool, na_value=True)
    return present | ~present.any()


def _link_lines(links: pd.DataFrame | None) -> list[str]:
    if links is None:
        return []
    lines = [
        f"  {shortened(first)} - {shortened(second)}: {prediction:.3g}"
        + ("" if observed else " (unobserved)")
        for first, second, prediction, observed in links.head(_MOST_LINKS).to_numpy(object)
    ]
    more = [f"  and {len(links) - _MOST_LINKS:,} more"] if len(links) > _MOST_LINKS else []
    return [f"Most probable missing links:{'' if lines else ' none.'}", *lines, *more]
