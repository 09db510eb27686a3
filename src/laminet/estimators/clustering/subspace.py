"""The node subspace that a set of layers shares, and how well a layer fits one.

A basis holds orthonormal columns times the node weights. A layer's core is the k-by-(k+1) matrix
of its contrast inside the basis, with its degree profile as the last column.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from laminet.estimators.clustering.contrast import ROUNDING, Contrast, NodeScale
from laminet.linalg.arithmetic import participation_ratio, ratio
from laminet.network.stack import Stack

# Directions that adapt to each other, or to one layer, gain up to this much more from noise.
ABOVE_NOISE = 2.0
_FAINT = 1.5
FIRST_STEPS = 2
# Keeps what was hardly observed from being scaled up without bound.
_LEAST_SEEN = 0.01


@dataclass(frozen=True, eq=False)
class Subspace:
    """`basis` comes from `boosts` times `pull`, a sum over layers at `previous`, so any layer can
    be taken out.

    `energies` are in units of one direction's noise, strongest first. Pure noise reaches `noise`.
    """

    basis: np.ndarray
    energies: np.ndarray
    noise: float
    previous: np.ndarray
    pull: np.ndarray
    boosts: np.ndarray

    @property
    def rank(self) -> int:
        return self.basis.shape[1]

    @property
    def effective_rank(self) -> float:
        return participation_ratio(np.maximum(self.energies - self.noise, 0))

    def count_clear(self) -> int:
        """The directions that stand above the noise."""
        return int((self.energies > self.noise + ABOVE_NOISE).sum())

    def is_faint(self, rank: int) -> bool:
        """Whether the last of this many directions is so near the noise that others may be lost."""
        return bool(self.energies[:rank].min(initial=np.inf) < _FAINT * (self.noise + ABOVE_NOISE))


def fit_subspace(
    layers: Stack[Contrast], start: np.ndarray, scale: NodeScale, n_steps: int
) -> Subspace:
    """Steps towards the basis whose cores hold the most energy. Each step is one pass."""
    basis = start
    for _ in range(n_steps):
        cores, sums = layers.map_and_sum(_step, basis=basis)
        pull, unseen = sums
        energies, axes = _shared_directions(np.array(cores))
        previous, pull = basis @ axes, pull @ axes
        # A node that fewer layers observed gets less pull, which must not shrink its row.
        seen = np.maximum(1 - ratio(unseen, np.square(cores).sum()), _LEAST_SEEN)
        boosts = (scale.weights[:, None] / seen).astype(np.float32)
        basis = _basis_of(boosts * pull, _lengths(boosts * pull), scale.weights)
    noise = noise_energy(len(layers), basis.shape[1], scale)
    return Subspace(basis, energies / scale.size, noise, previous, pull, boosts)


def _shared_directions(cores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Principal axes, strongest first. What only one layer shows is not shared, so in each axis
    the strongest layer counts as the second strongest."""
    axes = np.linalg.eigh(np.einsum("lab,lcb->ac", cores, cores))[1]
    by_layer = np.sort(np.square(axes.T @ cores).sum(axis=2), axis=0)
    energies = by_layer[:-1].sum(axis=0) + by_layer[-min(2, len(cores))]
    order = np.argsort(-energies, kind="stable")
    return energies[order], axes[:, order].astype(np.float32)


def noise_energy(n_layers: int, rank: int, scale: NodeScale) -> float:
    """The energy of the best direction in pure noise, if the other directions stay fixed.

    A row of a core has `rank` + 1 entries, and that on the diagonal has twice the variance.
    """
    return float((1 + np.sqrt(n_layers * (rank + 2) / scale.size)) ** 2)


def core(layer: Contrast, basis: np.ndarray) -> np.ndarray:
    return _core(layer, basis, layer.unscaled(basis))


def scores_in(layer: Contrast, bases: np.ndarray, ranks: Sequence[int]) -> np.ndarray:
    """The layer's score in each of several bases that stand side by side."""
    product = layer.unscaled(bases)
    spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *ranks]))]
    return np.array([_score(layer, bases[:, span], product[:, span]) for span in spans])


def held_out_scores(
    layers: Stack[Contrast], groups: np.ndarray, subspaces: Sequence[Subspace], scale: NodeScale
) -> np.ndarray:
    """Layers by groups. A layer is taken out of its own group, so it never votes for itself."""
    bases, ranks = np.hstack([s.basis for s in subspaces]), [s.rank for s in subspaces]
    scores = np.array(layers.map(scores_in, bases=bases, ranks=ranks))
    for group, subspace in enumerate(subspaces):
        members = np.flatnonzero(groups == group)
        scores[members, group] = layers.select(members).map(
            _score_without_itself,
            subspace=subspace,
            lengths=_lengths(subspace.boosts * subspace.pull),
            weights=scale.weights,
        )
    return scores


def score(cores: np.ndarray) -> np.ndarray:
    """The gain in log-likelihood from a core, or from each of many, less what noise would gain."""
    squares = np.square(cores)
    chi_squared = (squares.sum(axis=(-2, -1)) + squares[..., -1].sum(axis=-1)) / 2
    return (chi_squared - degrees_of_freedom(cores.shape[-2])) / 2


def degrees_of_freedom(rank: int | np.ndarray) -> np.ndarray:
    return np.multiply(rank, rank + 3) // 2


def _core(layer: Contrast, basis: np.ndarray, product: np.ndarray) -> np.ndarray:
    inner = (basis.T @ product).astype(np.float64) * layer.gain
    return np.column_stack([inner, layer.profile @ basis])


def _core_and_pull(layer: Contrast, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    product = layer.unscaled(basis)
    inner = _core(layer, basis, product)
    mixing = inner.T.astype(np.float32)
    pull = product @ (mixing[:-1] * layer.gain)
    pull += np.dot(layer.profile[:, None], mixing[-1:])
    return inner, pull


def _score(layer: Contrast, basis: np.ndarray, product: np.ndarray) -> float:
    """The basis is made orthonormal on the nodes that the layer observed."""
    inner = _core(layer, basis, product)
    if len(layer.unseen_scales):
        unseen = (layer.unseen_scales * basis[layer.observed.layer.missing_nodes]).astype(
            np.float64
        )
        gram = (1 + _LEAST_SEEN) * np.eye(basis.shape[1]) - unseen.T @ unseen
        whitening = np.linalg.inv(np.linalg.cholesky(gram))
        inner = whitening @ np.column_stack([inner[:, :-1] @ whitening.T, inner[:, -1]])
    return float(score(inner))


def _step(layer: Contrast, basis: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, Any]]:
    """The core, the pull, and the layer's energy at each node that it did not observe."""
    inner, pull = _core_and_pull(layer, basis)
    present = layer.observed.mask.present
    unseen = 0 if present is None else ~present[:, None]
    return inner, (pull, np.square(inner).sum() * unseen)


def _score_without_itself(
    layer: Contrast, subspace: Subspace, lengths: np.ndarray, weights: np.ndarray
) -> float:
    others = subspace.pull - _core_and_pull(layer, subspace.previous)[1]
    basis = _basis_of(subspace.boosts * others, lengths, weights)
    return _score(layer, basis, layer.unscaled(basis))


def _lengths(columns: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    return np.maximum(lengths, ROUNDING * lengths.max())


def _basis_of(columns: np.ndarray, lengths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Gram-Schmidt, strongest first. A column far shorter than its entry of `lengths` fades out."""
    inverse = ratio(1.0, lengths.astype(np.float64))
    gram = inverse[:, None] * (columns.T @ columns) * inverse + ROUNDING * np.eye(len(lengths))
    mixing = inverse[:, None] * np.linalg.inv(np.linalg.cholesky(gram)).T
    basis = columns @ mixing.astype(np.float32)
    basis *= weights[:, None]
    return basis
