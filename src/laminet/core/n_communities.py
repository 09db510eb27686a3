"""The number of communities: the last clear gap among the eigenvalues that stand above noise."""

from dataclasses import dataclass, replace
from math import isqrt

import numpy as np
import pandas as pd

from laminet.core.bethe import bethe_strengths, suits_bethe
from laminet.core.completion import completed
from laminet.core.coverage import filled, main_nodes, restricted, restricted_layer
from laminet.core.saturation import without_saturation
from laminet.core.spectrum import Spectrum, regularised_spectrum, row_sums
from laminet.linalg.operators import Eigenpairs, Operator
from laminet.network.components import largest
from laminet.network.layer import Layer
from laminet.progress import stage

# Each count fills one width of the eigensolver's block.
_COUNTS = (6, 12, 25, 51)
_NODES_PER_COMMUNITY = 5
_CLEAR_GAP, _FAINT_GAP = 2.0, 1.35
_BARELY = 1.15


@dataclass(frozen=True, eq=False)
class CommunityChoice:
    """The chosen K, and a row of evidence for each K that was considered.

    `eigenvalue` is the K-th of the normalised network, and `noise` the largest that noise would
    give. `gap` is its lead over the noise, as a multiple of the next eigenvalue's. `fit` is the
    network's model of rank K.
    """

    evidence: pd.DataFrame
    fit: Eigenpairs

    @property
    def n_communities(self) -> int:
        return len(self.fit.values)

    def among(self, kept: np.ndarray) -> "CommunityChoice":
        """With zeros for the nodes that were not `kept`."""
        vectors = np.zeros((len(kept), self.n_communities))
        vectors[kept] = self.fit.vectors
        return replace(self, fit=Eigenpairs(self.fit.values, vectors))


def choose_for_layer(layer: Layer, seed: int = 0, *, connected: bool = False) -> CommunityChoice:
    """K for a prepared layer with an edge: for all but its tiny components, or, for a method that
    needs a `connected` network, for its largest."""
    kept, labels = main_nodes(layer)
    kept = largest(labels) if connected else kept
    layer = restricted_layer(layer, kept)
    choice = _choose(filled(layer), seed, layer)
    # A block of unobserved pairs, filled by degrees alone, can itself look like a community.
    while len(layer.missing_pairs) and choice.n_communities > 2:
        fewer = _choose(filled(completed(layer, choice.n_communities - 1, seed)), seed, layer)
        if fewer.n_communities >= choice.n_communities:
            break
        choice = fewer
    return choice.among(kept)


def choose_communities(operator: Operator, seed: int = 0, thorough: bool = True) -> CommunityChoice:
    """K for a noisy symmetric operator, such as a mean of layers, with a positive row sum."""
    kept = row_sums(operator) > 0
    return _choose(restricted(operator, kept), seed, None, thorough).among(kept)


def _choose(
    operator: Operator, seed: int, layer: Layer | None, thorough: bool = True
) -> CommunityChoice:
    """`layer` is the one that the operator stands for, if there is just one."""
    stage("Choosing the number of communities")
    most = max(operator.shape[0] // _NODES_PER_COMMUNITY, isqrt(operator.shape[0])) + 1
    for count in _COUNTS:
        spectrum = without_saturation(
            regularised_spectrum(operator, min(count, most), seed, count if thorough else 1)
        )
        evidence = _evidence(spectrum)
        rank = _best(evidence)
        if layer is not None and suits_bethe(layer):
            rank, evidence = _with_faint(rank, evidence, bethe_strengths(layer, spectrum))
        if count >= most or _is_settled(evidence, is_first=count == _COUNTS[0]):
            break
    return CommunityChoice(evidence, spectrum.fit(rank))


def _with_faint(
    clear: int, evidence: pd.DataFrame, strengths: np.ndarray
) -> tuple[int, pd.DataFrame]:
    """Where the rest looks like noise, add the communities that have a strength over 1."""
    sizes, noise = evidence["eigenvalue"].abs().to_numpy(), evidence["noise"].to_numpy(copy=True)
    faint = (sizes <= noise) & (strengths > 1)
    count = clear + int(np.cumprod(faint[clear:]).sum())
    noise[clear:count] = (sizes / np.maximum(strengths, 1))[clear:count]
    # The last row only bounds those not computed.
    return max(min(count, len(sizes) - 1), clear), evidence.assign(noise=noise)


def verdict(evidence: pd.DataFrame, n_communities: int) -> str:
    """The evidence in a sentence."""
    gaps = _gaps(evidence)
    if n_communities not in gaps:
        return "No division into communities stands out from the noise."
    chosen = f"The data chose {n_communities} communities"
    finer, last = gaps.index[-1] > n_communities, evidence.iloc[n_communities - 1]
    if not finer and abs(last["eigenvalue"]) < _BARELY * last["noise"]:
        return f"{chosen}, but not clearly: the last barely stands out from the noise."
    if gaps[n_communities] < _CLEAR_GAP:
        return f"{chosen}, but not clearly: the network has structure at many scales."
    return (
        f"{chosen}; {'weaker divisions lie within them' if finer else 'the rest looks like noise'}."
    )


def _evidence(spectrum: Spectrum) -> pd.DataFrame:
    ranks = pd.RangeIndex(1, len(spectrum.values) + 1, name="n_communities")
    rounding = 1e-4 * abs(spectrum.values[0])
    noise = np.array([max(spectrum.noise_edge(rank), rounding) for rank in ranks])
    margins = np.array([spectrum.margin(rank) for rank in ranks])
    leads = np.maximum(np.abs(spectrum.values) / noise - 1, 0) + margins
    columns = {
        "eigenvalue": spectrum.values,
        "noise": noise * (1 + margins),
        "gap": np.append(leads[:-1] / leads[1:], np.nan),
    }
    return pd.DataFrame(columns, index=ranks)


def _gaps(evidence: pd.DataFrame) -> pd.Series:
    """The gap after each K from 2 on whose eigenvalue is above the noise."""
    return evidence["gap"][evidence["eigenvalue"].abs() > evidence["noise"]].loc[2:].dropna()


def _is_settled(evidence: pd.DataFrame, is_first: bool) -> bool:
    """Whether more eigenvalues are unlikely to show a later gap."""
    reached_noise = abs(evidence["eigenvalue"].iloc[-1]) <= evidence["noise"].iloc[-1]
    return reached_noise or (not is_first and _gaps(evidence).max() >= _FAINT_GAP)


def _best(evidence: pd.DataFrame) -> int:
    """Real networks have ever finer structure and often no clear gap: the widest then serves."""
    gaps = _gaps(evidence)
    if gaps.empty:
        return 1
    clear = gaps[gaps >= _CLEAR_GAP]
    return int(gaps.idxmax() if clear.empty else clear.index[-1])
