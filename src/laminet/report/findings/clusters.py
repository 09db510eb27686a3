"""A layer clustering in plain words."""

import numpy as np
import pandas as pd

from laminet.core.presence import SURE
from laminet.network.names import listed, plural, positions_of
from laminet.report.findings.communities import community_lines
from laminet.report.findings.sizes import other_scales
from laminet.report.wording import shortened, some_names
from laminet.results.clusters import ASSIGNED, EMPTY, OUTLYING, UNCERTAIN, ClusteringRecord

# An adjusted Rand index from which two groupings count as the same, and as related.
_SAME, _RELATED = 0.8, 0.5
_NEIGHBOURS = {"K -1": "one community fewer", "K +1": "one community more"}
_HEADINGS = {
    UNCERTAIN: "Given a group, but with doubt",
    OUTLYING: "Fitting no group",
    EMPTY: "Empty, so given no group",
}
_FEWEST_TO_SPLIT, _MOST_RUNS, _MOST_VALUES = 4, 3, 8


def findings(fit: ClusteringRecord) -> list[str]:
    title = (
        f"{plural(len(fit.groups), 'layer')} on {plural(len(fit.communities), 'node')} "
        f"in {plural(fit.n_groups, 'group')} (method {fit.settings['method']})"
    )
    # With one group there is no choice to doubt.
    placements = fit.placements[(fit.placements["status"] != UNCERTAIN) | (fit.n_groups > 1)]
    groups = [line for group in range(fit.n_groups) for line in _group_lines(fit, group)]
    return [
        title,
        *_presence_lines(fit),
        *_size_lines(fit),
        *_stability_lines(fit),
        *groups,
        *_layer_lines(placements),
    ]


def assignment_lines(placements: pd.DataFrame) -> list[str]:
    """Where new layers went."""
    members = placements.groupby("group").groups.items()
    lines = [
        f"Group {g} ({plural(len(names), 'layer')}): {some_names(names)}" for g, names in members
    ]
    return [*lines, *_layer_lines(placements)]


def matching_notes(fitted: pd.Index, new: pd.Index, absent: str) -> list[str]:
    """The nodes that only one side has, since a respelled name would otherwise pass unseen."""
    unknown, lacking = new[positions_of(fitted, new) < 0], fitted[positions_of(new, fitted) < 0]
    notes = {
        "Left out {} that the fit does not know: {}.": unknown,
        f"Took as {absent} {{}} of the fit that the new layers lack: {{}}.": lacking,
    }
    return [
        note.format(plural(len(names), "node"), listed(names))
        for note, names in notes.items()
        if len(names)
    ]


def _layer_lines(placements: pd.DataFrame) -> list[str]:
    """The layers that are not simply assigned."""
    found = {status: placements.index[placements["status"] == status] for status in _HEADINGS}
    return [
        f"{_HEADINGS[status]} ({plural(len(names), 'layer')}): {some_names(names)}"
        for status, names in found.items()
        if len(names)
    ]


def _size_lines(fit: ClusteringRecord) -> list[str]:
    n_filled, lines = len(fit.scores.dropna()), []
    if "n_groups" in fit.evidence:
        lines.append(_group_verdict(fit.evidence["n_groups"], fit.n_groups, n_filled))
    if "n_communities" in fit.evidence:
        counts = fit.n_communities
        chosen = (
            plural(counts[0], "community") if fit.n_groups == 1 else f"{listed(counts)} communities"
        )
        is_finer = (fit.evidence["n_communities"].idxmax().to_numpy() > counts).any()
        more = "; finer splits exist, but none is clear" if is_finer else ""
        lines.append(f"The data chose {chosen}{more}.")
    if n_filled > fit.n_groups and not (fit.placements["status"] == ASSIGNED).any():
        lines.append("No layer is clearly predicted by the others, so they may share no structure.")
    return lines


def _group_verdict(evidence: pd.DataFrame, n_groups: int, n_layers: int) -> str:
    if n_layers < _FEWEST_TO_SPLIT:
        return f"It takes {_FEWEST_TO_SPLIT} layers to test for groups, so these are kept as one."
    if n_groups == 1:
        return "The data chose one group: no split of the layers has clearly different communities."
    chose = f"The data chose {n_groups} groups"
    if "block_model" in evidence:
        return f"{chose}, by the evidence that their communities differ."
    if "stability" in evidence and evidence["held_out"].idxmax() > n_groups:
        return f"{chose} as the most stable split; they shade into each other."
    return f"{chose}, by how well they predict held-out layers."


def _stability_lines(fit: ClusteringRecord) -> list[str]:
    if "resampling" not in fit.agreement:
        return []
    value = fit.agreement["resampling"]
    measured = f"resampling the layers (adjusted Rand index {value:.2f})"
    if value < _RELATED:
        lines = [f"The grouping does not survive {measured}, so read little into it."]
    else:
        lines = [f"The grouping {'survives' if value >= _SAME else 'partly survives'} {measured}."]
    changed = [
        f"{words} (index {fit.agreement[key]:.2f})"
        for key, words in _NEIGHBOURS.items()
        if fit.agreement.get(key, 1) < _SAME
    ]
    if changed:
        lines.append(f"It changes with {' and with '.join(changed)}.")
    return lines


def _group_lines(fit: ClusteringRecord, group: int) -> list[str]:
    """The busiest nodes come first."""
    layers = fit.layers_in(group)
    lines = [f"Group {group} ({plural(len(layers), 'layer')}): {_layer_names(fit, group)}"]
    lines += _attribute_lines(fit.layer_attributes, layers)
    lines += _subgroup_lines(
        fit.subgroups.loc[layers], fit.subgroup_causes[group] if fit.subgroup_causes else ()
    )
    is_present = _present_in(fit, layers)
    labels = fit.communities[group][is_present]
    confidence = fit.community_confidence[group][is_present]
    weights = fit.degrees[group][is_present] * confidence
    order = np.argsort(-weights.to_numpy(), kind="stable")
    lines += community_lines(labels.iloc[order], fit.n_communities[group])
    if fit.clear_scales and (
        others := other_scales(fit.clear_scales[group], fit.n_communities[group])
    ):
        lines.append(f" {others}")
    if fit.n_communities[group] == 1 and "n_communities" in fit.evidence:
        lines.append("  No division into communities stands out from the noise.")
    if fit.n_communities[group] > 1 and confidence.max() <= 1 / fit.n_communities[group] + 1e-6:
        lines.append("  These communities are no better than chance.")
    elif n_unsure := int((confidence < SURE).sum()):
        lines.append(f"  Under {SURE:.0%} sure of {plural(n_unsure, 'node')}.")
    if n_unplaced := int(labels.isna().sum()):
        lines.append(
            f"  Not placed, for want of links to the others here: {plural(n_unplaced, 'node')}."
        )
    if n_absent := int(np.sum(~is_present)):
        lines.append(f"  Not present in any of these layers: {plural(n_absent, 'node')}.")
    return lines


def _present_in(fit: ClusteringRecord, layers: pd.Index) -> np.ndarray:
    if fit.present is None:
        return np.ones(len(fit.communities), bool)
    return fit.present.to_numpy()[:, fit.groups.index.get_indexer(layers)].any(axis=1)


def _subgroup_lines(subgroups: pd.Series, causes: tuple[str, ...]) -> list[str]:
    members = list(subgroups.groupby(subgroups).groups.items())
    if len(members) < 2:
        return []
    lines = [
        f"  Subgroup {label} ({plural(len(names), 'layer')}): {some_names(names)}"
        for label, names in members[:_MOST_VALUES]
    ]
    more = len(members) - len(lines)
    lines.insert(
        0,
        f"  They fall into {len(members)} clear subgroups, by their {' and '.join(causes)}.",
    )
    return [*lines, f"  And {plural(more, 'more subgroup')}."] if more else lines


def _presence_lines(fit: ClusteringRecord) -> list[str]:
    if fit.present is None:
        return []
    counts = fit.present.sum()[fit.placements["status"] != EMPTY]
    if counts.min() == counts.max() == fit.present.any(axis=1).sum():
        return []
    span = f"{counts.min():,} to " * int(counts.min() < counts.max()) + f"{counts.max():,}"
    return [f"Nodes come and go: {span} of {len(fit.present):,} are present in each layer."]


def _layer_names(fit: ClusteringRecord, group: int) -> str:
    """Ranges, where the group is a few runs of numbered layers. Otherwise its most typical ones."""
    scores = fit.scores.loc[fit.layers_in(group)]
    positions = fit.groups.index.get_indexer(scores.index)
    runs = np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1)
    is_numbered = all(any(map(str.isdigit, str(name))) for name in scores.index)
    if is_numbered and len(runs) <= _MOST_RUNS and len(positions) > _MOST_RUNS * len(runs):
        ends = (fit.groups.index[np.unique(run[[0, -1]])] for run in runs)
        return "; ".join(" to ".join(map(shortened, names)) for names in ends)
    leads = scores[group] - scores.drop(columns=group).max(axis=1).fillna(0)
    return some_names(_descending(leads))


def _attribute_lines(attributes: pd.DataFrame, layers: pd.Index) -> list[str]:
    """How a group's layers divide by each attribute that has a few, repeated values."""
    lines = []
    for name, column in attributes.items():
        if 1 < column.nunique() <= min(_MOST_VALUES, len(column) // 2):
            counts = column.loc[layers].value_counts()
            parts = [f"{shortened(value)} ({count})" for value, count in counts.items() if count]
            lines.append(f"  By {shortened(name)}: {', '.join(parts) or 'not known'}")
    return lines


def _descending(values: pd.Series) -> pd.Index:
    return values.index[np.argsort(-values.to_numpy(), kind="stable")]
