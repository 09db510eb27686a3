"""The one choice of the number of communities, from the eigenvalues that stand above the noise.

K is the last clear gap among them. Real networks often have structure at every scale and no clear
gap. K is then the count with the largest product of its gap and its partition's modularity.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import isqrt

import numpy as np
import pandas as pd

from laminet.core.bethe import bethe_strengths, suits_bethe
from laminet.core.blocks.fitting import spectral_partition
from laminet.core.blocks.merging import merge_path
from laminet.core.blocks.model import Totals
from laminet.core.ceiling import flattened
from laminet.core.completion import FILLING_ROUNDS
from laminet.core.coverage import main_nodes, restricted, restricted_layer
from laminet.core.factors import Factors
from laminet.core.observed import Observed
from laminet.core.saturation import without_saturation
from laminet.core.spectrum import Spectrum, regularised_spectrum, row_sums
from laminet.linalg.operators import Eigenpairs, Operator
from laminet.network.components import largest
from laminet.network.layer import Layer
from laminet.network.limits import MAX_COMMUNITIES
from laminet.progress import stage

# Smaller communities leave too few pairs from which to measure the noise.
_NODES_PER_COMMUNITY = 5
# An eigenvalue's lead over the noise is a clear gap if it is this many times the next one's.
CLEAR_GAP = 2.0


@dataclass(frozen=True, eq=False)
class CommunityChoice:
    """The chosen K, a row of evidence for each K that was considered, and the model of rank K."""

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


def gap_table(values: np.ndarray, bulk: np.ndarray, margins: np.ndarray | float) -> pd.DataFrame:
    """By K: the K-th `eigenvalue`, the most that `noise` would give, and the `gap` to the next.

    Noise ends at `bulk`, give or take that share of it.
    """
    leads = np.maximum(np.abs(values) / bulk - 1, 0) + margins
    gaps = np.append(leads[:-1] / leads[1:], np.nan)
    columns = {"eigenvalue": values, "noise": bulk * (1 + margins), "gap": gaps}
    return pd.DataFrame(columns, pd.RangeIndex(1, len(values) + 1, name="n_communities"))


def signal_gaps(evidence: pd.DataFrame) -> pd.Series:
    """The gap after each K from 2 on whose eigenvalue is above the noise."""
    return evidence["gap"][evidence["eigenvalue"].abs() > evidence["noise"]].loc[2:].dropna()


def search_widths(n_nodes: int) -> Iterator[int]:
    """How many eigenvalues to compute in turn. Each fills one width of the eigensolver's block."""
    most = min(max(n_nodes // _NODES_PER_COMMUNITY, isqrt(n_nodes)), MAX_COMMUNITIES) + 1
    for width in (8 << doubling for doubling in range(most.bit_length())):
        yield (count := min((width - 1) * 4 // 5 + 1, most))
        if count == most:
            return


def is_exhausted(evidence: pd.DataFrame) -> bool:
    """Whether more eigenvalues are unlikely to show a later gap: the last is noise, or the leads
    over the noise fade smoothly, by a clear gap's worth over the second half of the table."""
    sizes, noise = evidence["eigenvalue"].abs().to_numpy(), evidence["noise"].iloc[-1]
    middle = len(sizes) // 2
    fading = (sizes[middle] - noise) / evidence["gap"].iloc[middle:].max()
    return bool(
        sizes[-1] <= noise
        or (middle > _NODES_PER_COMMUNITY and fading > CLEAR_GAP * (sizes[-1] - noise))
    )


def best_count(evidence: pd.DataFrame, modularities: Callable[[int], np.ndarray]) -> int:
    """`modularities(r)` has one for each count from 1 on, from a partition into about r."""
    gaps = signal_gaps(evidence)
    clear = gaps[gaps >= CLEAR_GAP]
    if len(clear) or len(gaps) < 2:
        return int(max([1, *(clear if len(clear) else gaps).index]))
    found = np.abs(modularities(int(gaps.index[-1])))
    return int((gaps * pd.Series(found, range(1, len(found) + 1))).fillna(-1).idxmax())


def choose_for_layer(layer: Layer, seed: int = 0, *, connected: bool = False) -> CommunityChoice:
    """K for a prepared layer with an edge: for all but its tiny components, or, for a method that
    needs a `connected` network, for its largest."""
    kept, labels = main_nodes(layer)
    kept = largest(labels) if connected else kept
    observed = Observed.of(restricted_layer(layer, kept)).flattened()
    choice = _choose(observed.completed(), seed, observed.layer)
    # A block of unobserved pairs, filled by degrees alone, can itself look like a community.
    while observed.mask.has_gaps and choice.n_communities > 2:
        model = _completion(observed, choice.n_communities - 1, seed)
        fewer = _choose(observed.completed(model), seed, observed.layer)
        if fewer.n_communities >= choice.n_communities:
            break
        choice = fewer
    return choice.among(kept)


def choose_communities(operator: Operator, seed: int = 0, thorough: bool = True) -> CommunityChoice:
    """K for a noisy symmetric operator with entries up to 1, such as a mean of layers."""
    kept = row_sums(operator) > 0
    return _choose(flattened(restricted(operator, kept)), seed, None, thorough).among(kept)


def _choose(
    operator: Operator, seed: int, layer: Layer | None, thorough: bool = True
) -> CommunityChoice:
    """`layer` is the one that the operator stands for, if there is just one."""
    stage("Choosing the number of communities")
    start = None
    for count in search_widths(operator.shape[0]):
        whole = regularised_spectrum(operator, count, seed, count if thorough else 1, start)
        spectrum, start = without_saturation(whole), whole.vectors
        evidence = _evidence(spectrum)
        if layer is not None and suits_bethe(layer):
            evidence = _with_faint(evidence, bethe_strengths(layer, spectrum))
        if is_exhausted(evidence):
            break
    rank = best_count(evidence, lambda count: _modularities(operator, spectrum, count))
    # Communities that only the Bethe Hessian upholds show no gap, so after the last they all count.
    if all(
        spectrum.n_signals(later) < later for later in signal_gaps(evidence).loc[rank + 1 :].index
    ):
        rank = max([rank, *signal_gaps(evidence).index])
    return CommunityChoice(evidence, spectrum.fit(rank))


def _evidence(spectrum: Spectrum) -> pd.DataFrame:
    ranks, rounding = range(1, len(spectrum.values) + 1), 1e-4 * abs(spectrum.values[0])
    bulk = np.array([max(spectrum.noise_edge(rank), rounding) for rank in ranks])
    return gap_table(spectrum.values, bulk, np.array([spectrum.margin(rank) for rank in ranks]))


def _with_faint(evidence: pd.DataFrame, strengths: np.ndarray) -> pd.DataFrame:
    """Lower the noise for the run of eigenvalues, from the first on, that either test upholds."""
    sizes, noise = evidence["eigenvalue"].abs().to_numpy(), evidence["noise"].to_numpy()
    upheld = np.cumprod((sizes > noise) | (strengths > 1)) & (sizes <= noise)
    return evidence.assign(noise=np.where(upheld, sizes / np.maximum(strengths, 1), noise))


def _modularities(operator: Operator, spectrum: Spectrum, count: int) -> np.ndarray:
    positions = spectrum.vectors[:, :count] * np.abs(spectrum.values[:count])
    shares = spectral_partition(positions, spectrum.degrees, count).shares
    weights, volumes = np.maximum(shares.T @ (operator @ shares), 0), spectrum.degrees @ shares
    totals = Totals(weights[None], np.outer(volumes, volumes)[None], *np.ones((2, 1)))
    return merge_path(totals, shares.sum(axis=0, dtype=np.float64)).modularity


def _completion(observed: Observed, rank: int, seed: int) -> Factors | None:
    """A model of this rank for the visible pairs alone."""
    model = None
    for _ in range(FILLING_ROUNDS):
        fit = regularised_spectrum(observed.completed(model), rank, seed).fit(rank)
        model = Factors.symmetric(fit.vectors, fit.values)
    return model
