"""The number of communities of a layer, or of a mean of layers, by the rule in `gaps`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from laminet.core.bethe import bethe_strengths, suits_bethe
from laminet.core.blocks.fitting import path_from, refined, spectral_partition
from laminet.core.blocks.merging import MergePath, merge_path
from laminet.core.blocks.model import BlockModel, Partition, Totals
from laminet.core.ceiling import flattened
from laminet.core.completion import completion
from laminet.core.gaps import (
    clear_count,
    gap_table,
    is_exhausted,
    most_modular,
    n_signals,
    search_widths,
)
from laminet.core.observed import Observed
from laminet.core.restriction import main_nodes, restricted, restricted_layer
from laminet.core.saturation import without_saturation
from laminet.core.spectrum import Spectrum, regularised_spectrum, row_sums
from laminet.linalg.operators import Eigenpairs, Operator
from laminet.network.components import largest
from laminet.network.layer import Layer
from laminet.progress import stage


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


def choose_for_layer(layer: Layer, seed: int = 0, *, connected: bool = False) -> CommunityChoice:
    """K for a prepared layer with an edge: for all but its tiny components, or, for a method that
    needs a `connected` network, for its largest."""
    kept, labels = main_nodes(layer)
    kept = largest(labels) if connected else kept
    observed = Observed.of(restricted_layer(layer, kept)).flattened()
    choice = _choose(observed.completed(), seed, observed)
    # A block of unobserved pairs, filled by degrees alone, can itself look like a community.
    while observed.mask.has_gaps and choice.n_communities > 2:
        model = completion(observed, choice.n_communities - 1, seed)
        fewer = _choose(observed.completed(model), seed, observed)
        if fewer.n_communities >= choice.n_communities:
            break
        choice = fewer
    return choice.among(kept)


def choose_communities(operator: Operator, seed: int = 0, thorough: bool = True) -> CommunityChoice:
    """K for a noisy symmetric operator with entries up to 1, such as a mean of layers."""
    kept = row_sums(operator) > 0
    return _choose(flattened(restricted(operator, kept)), seed, None, thorough).among(kept)


def _choose(
    operator: Operator, seed: int, observed: Observed | None, thorough: bool = True
) -> CommunityChoice:
    """`observed` is the layer that the operator stands for, if there is just one."""
    stage("Choosing the number of communities")
    start = None
    for count in search_widths(operator.shape[0]):
        whole = regularised_spectrum(operator, count, seed, count if thorough else 1, start)
        spectrum, start = without_saturation(whole), whole.vectors
        evidence = above_noise = _evidence(spectrum)
        if observed is not None and suits_bethe(observed.layer):
            evidence = _with_faint(evidence, bethe_strengths(observed.layer, spectrum))
        splits = cache(partial(_splits, operator, observed, spectrum, n_signals(evidence)))
        if is_exhausted(evidence, partial(_peak_modularity, splits)):
            break
    rank = clear_count(evidence, splits) or most_modular(evidence, splits())
    # Communities that only the Bethe Hessian upholds show no gap, so after the last they all count.
    if rank >= n_signals(above_noise):
        rank = max(rank, n_signals(evidence))
    return CommunityChoice(evidence, spectrum.fit(rank))


def _peak_modularity(splits: Callable[[], MergePath]) -> int:
    return int(np.abs(splits().modularity).argmax()) + 1


def _evidence(spectrum: Spectrum) -> pd.DataFrame:
    ranks, rounding = range(1, len(spectrum.values) + 1), 1e-4 * abs(spectrum.values[0])
    bulk = np.array([max(spectrum.noise_edge(rank), rounding) for rank in ranks])
    return gap_table(spectrum.values, bulk, np.array([spectrum.margin(rank) for rank in ranks]))


def _with_faint(evidence: pd.DataFrame, strengths: np.ndarray) -> pd.DataFrame:
    """Lower the noise for the run of eigenvalues, from the first on, that either test upholds."""
    sizes, noise = evidence["eigenvalue"].abs().to_numpy(), evidence["noise"].to_numpy()
    upheld = np.cumprod((sizes > noise) | (strengths > 1)) & (sizes <= noise)
    return evidence.assign(noise=np.where(upheld, sizes / np.maximum(strengths, 1), noise))


def _splits(
    operator: Operator, observed: Observed | None, spectrum: Spectrum, rank: int
) -> MergePath:
    """From up to twice as many communities as there are clear eigenvalues."""
    count = min(len(spectrum.values), 2 * rank + 2)
    positions = spectrum.vectors[:, :count] * np.abs(spectrum.values[:count])
    partition = spectral_partition(positions, spectrum.degrees.astype(np.float32), count)
    if observed is None:
        # The noise of a mean of layers is not a block model's, so only its modularities count.
        shares, volumes = partition.shares, spectrum.degrees @ partition.shares
        weights = np.maximum(shares.T @ (operator @ shares), 0)
        totals = Totals(weights[None], np.outer(volumes, volumes)[None], *np.ones((3, 1)))
        return merge_path(totals, shares.sum(axis=0, dtype=np.float64), volumes).without_evidence()
    model = BlockModel.of(observed)
    return path_from(model, refined(model, Partition(partition.shares, model.degrees), spare=True))
