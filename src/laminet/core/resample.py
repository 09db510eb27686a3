"""Resampling: of the edges of a network, and of the layers of a group.

A resample of edges raises or lowers each weight at random (a wild bootstrap), by half of the
network's own noise. At full size it would double the noise and could bury a weak community; so it
is halved, and the movement that it causes is doubled.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TypeVar

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.core.match import match_communities
from laminet.core.observed import Observed
from laminet.core.presence import SURE
from laminet.core.restriction import main_nodes, restricted_layer
from laminet.core.spectrum import regularised_spectrum
from laminet.errors import check_count
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer, pair_keys
from laminet.network.stack import Stack
from laminet.progress import counted, stage

_DAMPING = 0.5
_N_SUBSAMPLES = 12

Source = TypeVar("Source", bound=Layer | Eigenpairs)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Intervals at 90%, and the share of resamples that keep each node's largest membership."""

    lower: np.ndarray
    upper: np.ndarray
    stability: np.ndarray


def check_resamples(count: object) -> int:
    """0 for none. A spread from fewer than five would be mostly chance."""
    return check_count(count, "The number of resamples", 0) and check_count(
        count, "The number of resamples", 5
    )


def noise_share(layer: Layer | Eigenpairs, n_communities: int, seed: int = 0) -> float:
    """The share of the layer's squared weights that K communities leave unexplained."""
    if not isinstance(layer, Layer) or layer.n_entries == 0:
        return 0.0
    operator = Observed.of(restricted_layer(layer, main_nodes(layer)[0])).completed()
    spectrum = regularised_spectrum(operator, n_communities, seed)
    size = operator.shape[0]
    unexplained = spectrum.residual(n_communities) * size / max(size - n_communities, 1)
    return min(unexplained / spectrum.residual(0), 1)


def resampled(layer: Source, share: float, seed: int) -> Source:
    """A resample of a layer with this `noise_share`. Layers need different seeds."""
    if not isinstance(layer, Layer):  # a summary has no edges to resample
        return layer
    step = _DAMPING * np.sqrt(share)
    lowered = _coins(layer.rows(), layer.indices, seed)
    weights = layer.values(np.float32)
    weights[lowered] *= (1 - step) / (1 + step)
    return replace(layer, weights=weights)


def _coins(rows: np.ndarray, columns: np.ndarray, seed: int) -> np.ndarray:
    """A fair coin for each unordered pair, by the finishing steps of the SplitMix64 generator."""
    bits = pair_keys(rows, columns).view(np.uint64)
    bits += np.uint64((int(seed) + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits >> np.uint64(63) == 0


def resampled_fits(
    fit: Callable[[Layer, Stack[Layer | Eigenpairs]], Dcmm],
    layer: Layer,
    sources: Stack[Layer | Eigenpairs],
    n_communities: int,
    seed: int,
) -> Callable[[int], np.ndarray]:
    """The memberships that `fit` gives to each numbered resample of a layer and its sources."""
    own, n_layers = noise_share(layer, n_communities, seed), len(sources) + 1
    shares = sources.map(noise_share, n_communities=n_communities, seed=seed)

    def refit(number: int) -> np.ndarray:
        first, *others = range((seed + number) * n_layers, (seed + number + 1) * n_layers)
        return fit(
            resampled(layer, own, first), sources.derive(resampled, shares, others)
        ).memberships

    return refit


def uncertainty(
    memberships: np.ndarray,
    refit: Callable[[int], np.ndarray],
    n_resamples: int,
    variances: np.ndarray | float = 0.0,
) -> Uncertainty:
    """`refit(number)` gives the memberships of `resampled` data, with communities in any order.

    Resampling cannot see what a shrunken estimate leaves out, so a posterior's `variances` are the
    least that an interval allows for. Nodes with NaN memberships get NaN.
    """
    stage("Resampling")
    squares, agreements = np.zeros_like(memberships), np.zeros(len(memberships))
    largest = memberships.argmax(axis=1)
    for number in counted(range(n_resamples), n_resamples):
        again = refit(number)
        again = again[:, match_communities(memberships, again)[1]]
        moves = (np.nan_to_num(again, nan=1 / again.shape[1]) - memberships) / _DAMPING
        squares += moves**2
        agreements += ((memberships + moves).argmax(axis=1) == largest) & ~np.isnan(again[:, 0])
    spread = np.sqrt(np.maximum(squares / n_resamples, variances))
    reach = NormalDist().inv_cdf((1 + SURE) / 2) * spread
    stability = np.where(np.isnan(memberships[:, 0]), np.nan, agreements / n_resamples)
    lower, upper = np.clip([memberships - reach, memberships + reach], 0, 1)
    return Uncertainty(lower, upper, stability)


def subsamples(n_layers: int, size: int) -> list[np.ndarray]:
    """Each layer is left out about equally often.

    The design is fixed, so that a close call does not turn on the seed.
    """
    rng, n_turns = np.random.default_rng(0), 2 if 2 * size <= n_layers else 4
    orders = [rng.permutation(n_layers) for _ in range(_N_SUBSAMPLES // n_turns)]
    turns = [n_layers * turn // n_turns for turn in range(n_turns)]
    return [np.sort(np.roll(order, turn)[:size]) for order in orders for turn in turns]


def halves(n_layers: int) -> list[np.ndarray]:
    """A fit to half varies about the whole fit as much as that varies about the truth."""
    return subsamples(n_layers, n_layers // 2) if n_layers > 1 else []
