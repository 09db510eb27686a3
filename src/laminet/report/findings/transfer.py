"""A transfer in plain words."""

import pandas as pd

from laminet.network.names import plural
from laminet.report.findings import memberships
from laminet.report.wording import some_names
from laminet.results.summary import SummaryRecord
from laminet.results.transfer import TransferRecord


def findings(fit: TransferRecord) -> list[str]:
    lines = [
        *memberships.node_lines(fit),
        *_size_lines(fit),
        *memberships.stability_lines(fit),
        *_verdict_lines(fit),
        *_source_lines(fit),
    ]
    return memberships.framed(fit, lines)


def summary_line(summary: SummaryRecord) -> str:
    n_nodes, rank = summary.eigenvectors.shape
    return f"Summary {summary.name!r}: {plural(rank, 'eigenvector')} on {plural(n_nodes, 'node')}"


def _size_lines(fit: TransferRecord) -> list[str]:
    lines, table = memberships.size_lines(fit), fit.evidence.get("n_communities")
    if table is not None and not lines:
        lines.append(f"  With the sources' help, the data chose {fit.n_communities}.")
    if "n_shared" in fit.evidence:
        lines.append(f"  Held-out pairs chose a shared dimension of {fit.n_shared}.")
    return lines


def _verdict_lines(fit: TransferRecord) -> list[str]:
    if fit.settings["method"] != "auto":
        return []
    if (verdict := fit.verdict) is None:
        return ["There were too few sources or pairs to test whether transfer helps."]
    low, high = verdict.interval
    plain = []
    if verdict.error_plain is not None:
        plain.append(
            f"  The best plain copy or mean of the sources gives {verdict.error_plain:.4g}."
        )
    unclear = "Transfer did harm" if high < 0 else "Transfer made no clear difference"
    return [
        f"{'Transfer helped' if verdict.helped else unclear}: the squared error on "
        f"{plural(verdict.n_pairs, 'held-out pair')} is {verdict.error_with_sources:.4g} with "
        f"the sources and {verdict.error_alone:.4g} without "
        f"(95% interval for the reduction: {_percent(low)} to {_percent(high)}).",
        *plain,
    ]


def _source_lines(fit: TransferRecord) -> list[str]:
    used = fit.sources[fit.sources["used"]]
    line = f"Borrowed from {len(used):,} of {plural(len(fit.sources), 'source')}"
    if "weight" not in used:
        nearest = used["score"].sort_values(ascending=False, kind="stable").index
        return [f"{line}, nearest first: {some_names(nearest)}." if len(used) else f"{line}."]
    parts = {"Communities": used["weight"], "Single edges": used["edge_weight"]}
    lines = [_shares(what, weights) for what, weights in parts.items() if weights.any()]
    if fit.blend is not None and fit.blend.regression is not None:
        paths = "Predictions also rest on counts of paths in the target and in the sources."
        if not lines:
            return ["No source lent its communities.", paths]
        lines.append(f"  {paths}")
    if not lines and fit.verdict is not None:
        gain = "the gain comes from" if fit.verdict.helped else "the fit uses at most"
        return [f"No source lent its communities or edges; {gain} their degrees."]
    is_weighted = len(used) > 0 and (used["score"].any() or used["edge_weight"].any())
    how = ", weighted by how well they fit the target" if is_weighted else ""
    return [f"{line}{how}.", *lines]


def _percent(share: float) -> str:
    """Most of a sparse network's error is chance, so a real gain can be a small share of it."""
    return f"{share:.0%}" if abs(share) >= 0.1 else f"{100 * share:.2g}%"


def _shares(what: str, weights: pd.Series) -> str:
    ordered = weights[weights > 0].sort_values(ascending=False, kind="stable")
    share = f"{weights.sum():.0%} through the sources"
    return f"  {what} ({share}), heaviest first: {some_names(ordered.index)}"
