"""One group of layers: the directions that they share, and how far they repeat each other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from laminet.core.blocks.fitting import spectral_partition
from laminet.core.blocks.model import BlockModel, Partition, pooled_degrees
from laminet.core.gaps import NODES_PER_COMMUNITY, gap_table
from laminet.core.noise import noise_edge
from laminet.core.observed import Observed
from laminet.core.repeats import multiplicities, sketches
from laminet.estimators.clustering.contrast import Contrast, NodeScale, contrasts, observed_layers
from laminet.estimators.clustering.subspace import ABOVE_NOISE, Subspace, noise_energy
from laminet.linalg.arithmetic import ratio
from laminet.network.components import components, in_large_components, joint_components
from laminet.network.layer import Layer
from laminet.network.stack import Stack


@dataclass(frozen=True, eq=False)
class Layers:
    """Prepared layers, and the two forms of them that are fitted."""

    prepared: Stack[Layer]
    observed: Stack[Observed]
    contrasts: Stack[Contrast]
    scale: NodeScale

    @classmethod
    def of(cls, prepared: Stack[Layer]) -> "Layers":
        observed = observed_layers(prepared)
        scale = NodeScale.of(observed)
        return cls(prepared, observed, contrasts(observed, scale), scale)

    def __len__(self) -> int:
        return len(self.observed)

    def select(self, members: np.ndarray) -> "Layers":
        chosen = self.prepared.select(members), self.observed.select(members)
        return Layers(*chosen, self.contrasts.select(members), self.scale)

    @cached_property
    def presence(self) -> np.ndarray:
        """The share of the layers in which each node is present."""
        return self.prepared.sum(_is_present) / len(self)

    @property
    def roster_changes(self) -> bool:
        return bool(np.any((self.presence > 0) & (self.presence < 1)))

    @cached_property
    def degrees(self) -> np.ndarray:
        """θ, which is 0 in tiny components of all the layers: they only confirm themselves."""
        first, rest = self.prepared.select([0]), self.prepared.select(range(1, len(self)))
        linked = in_large_components(joint_components(first.map(components)[0], rest))
        return pooled_degrees(self.observed) * linked


@dataclass(frozen=True, eq=False)
class Group:
    layers: Layers
    subspace: Subspace

    def within(self, subspace: Subspace) -> "Group":
        return replace(self, subspace=subspace)

    @cached_property
    def sketches(self) -> np.ndarray:
        """Of what the subspace leaves of each layer."""
        scale = self.layers.scale
        # Faint communities recur too, so a few directions more go, which costs the noise little.
        rank = max(self.subspace.count_clear(), int(scale.size) // (2 * NODES_PER_COMMUNITY), 1)
        shown = self.subspace.basis[:, :rank]
        return sketches(self.layers.contrasts, scale.weights, scale.unweighted(shown))

    @cached_property
    def model(self) -> BlockModel:
        return BlockModel(self.layers.observed, self.layers.degrees, multiplicities(self.sketches))

    @cached_property
    def spectrum(self) -> pd.DataFrame:
        """The root of each direction's energy, beside that of noise. Row 1 is for the degrees.

        Noise that m layers repeat has m times the energy that it has in one.
        """
        energies, scale, n_layers = self.subspace.energies, self.layers.scale, len(self.layers)
        repeated = noise_edge(1 / scale.size, scale.size) ** 2 * (
            self.model.multiplicity.mean() - 1
        )
        noise = noise_energy(n_layers, self.subspace.rank, scale) + ABOVE_NOISE + repeated
        # A contrast has variance 1 in all, so noise has only what its directions leave.
        signal = np.cumsum([0, *np.maximum(energies - noise, 0)]) / (n_layers * scale.size)
        bulk = np.sqrt(noise * np.maximum(1 - signal, 1 / scale.size))
        margin = float(noise_edge(1 / scale.size, scale.size)) / 2 - 1
        return gap_table(np.sqrt(np.append(energies[0], energies)), bulk, margin)

    def partition(self, count: int, rank: int) -> Partition:
        """A first partition, by the degrees and the first `rank` directions."""
        energies = self.subspace.energies[:rank]
        directions = self.layers.scale.unweighted(self.subspace.basis[:, :rank])
        return self.partition_along(directions * np.sqrt(ratio(energies, energies[:1])), count)

    def partition_along(self, directions: np.ndarray, count: int) -> Partition:
        axis = self.model.degrees * self.layers.scale.weights
        positions = np.column_stack([directions, axis / np.linalg.norm(axis)])
        return spectral_partition(positions, self.model.degrees, count)


def _is_present(layer: Layer) -> np.ndarray:
    present = np.ones(layer.n_nodes)
    present[layer.missing_nodes] = 0
    return present
