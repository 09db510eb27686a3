"""Planted groups of layers, each group with its own communities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.core.dcmm import Dcmm
from laminet.errors import LaminetError, check_count
from laminet.linalg.threads import parallel_map, serial_blas
from laminet.network.building import Tally
from laminet.network.layer import Layer
from laminet.network.limits import MAX_COMMUNITIES, check_size
from laminet.network.multiplex import Multiplex
from laminet.network.names import plural
from laminet.simulate.sampling import check_range, describe, sample_layer, spread_degrees


@dataclass(frozen=True, eq=False, repr=False)
class PlantedGroups:
    """A network, each layer's group, a column of node labels for each group, and each layer's B."""

    network: Multiplex
    groups: np.ndarray
    communities: np.ndarray
    block_matrices: tuple[np.ndarray, ...]
    degrees: np.ndarray

    def tables(self) -> dict[str, pd.DataFrame]:
        """The truth, by name."""
        return {
            "groups": pd.DataFrame({"group": self.groups}, self.network.layers),
            "communities": pd.DataFrame(self.communities, self.network.nodes),
        }

    def __repr__(self) -> str:
        sizes = zip(np.bincount(self.groups), self.communities.max(axis=0) + 1, strict=True)
        groups = [
            f"  Group {group}: {plural(n_layers, 'layer')}, {plural(rank, 'community')}"
            for group, (n_layers, rank) in enumerate(sizes)
        ]
        return "\n".join([f"{describe(self.network)}.", *groups])


@serial_blas()
def dimple(
    n_nodes: int,
    n_layers: int,
    n_groups: int = 3,
    n_communities: int | Sequence[int] = 3,
    *,
    low: float = 0.3,
    high: float = 0.8,
    omega: float = 1,
    degree_spread: float = 1,
    seed: int = 0,
) -> PlantedGroups:
    """Block-model layers, each with the communities of its group and a block matrix of its own.

    Groups and communities are drawn uniformly, and none is left empty. `n_communities` may have a
    value for each group. The entries of each B are uniform on (low, high), and those off the
    diagonal are multiplied by `omega`. A `degree_spread` above 1 gives nodes log-uniform degrees.
    """
    check_size(check_count(n_nodes, "n_nodes", 2), check_count(n_layers, "n_layers"))
    check_count(n_groups, "n_groups", 1, n_layers, "the number of layers")
    ranks = (
        list(n_communities) if isinstance(n_communities, Sequence) else [n_communities] * n_groups
    )
    if len(ranks) != n_groups:
        raise LaminetError(f"n_communities has {len(ranks)} values for {n_groups} groups.")
    for rank in ranks:
        check_count(rank, "n_communities", 1, min(n_nodes, MAX_COMMUNITIES))
    check_range(low, "low", 0, 1)
    check_range(high, "high", low, 1)
    check_range(omega, "omega", 0)

    rng = np.random.default_rng(check_count(seed, "seed", 0))
    groups = _labels(n_layers, n_groups, rng)
    communities = np.column_stack([_labels(n_nodes, rank, rng) for rank in ranks])
    blocks = tuple(_block_matrix(ranks[group], low, high, omega, rng) for group in groups)
    degrees = spread_degrees(n_nodes, degree_spread, rng)

    def layer(job: tuple[int, np.ndarray, np.random.Generator]) -> tuple[Layer, Tally]:
        group, block, own = job
        return sample_layer(Dcmm(np.eye(len(block))[communities[:, group]], degrees, block), own)

    layers = parallel_map(layer, list(zip(groups, blocks, rng.spawn(n_layers), strict=True)))
    network = Multiplex.assemble(range(n_nodes), range(n_layers), layers)
    return PlantedGroups(network, groups, communities, blocks, degrees)


def _labels(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(np.append(np.arange(count), rng.integers(count, size=size - count)))


def _block_matrix(
    size: int, low: float, high: float, omega: float, rng: np.random.Generator
) -> np.ndarray:
    draws = rng.uniform(low, high, (size, size))
    upper = omega * np.triu(draws, 1)
    return upper + upper.T + np.diag(np.diag(draws))
