"""One subspace for all layers together, found before any of them is given a group."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from laminet.core.gaps import CLEAR_GAP
from laminet.core.noise import noise_edge
from laminet.estimators.clustering.contrast import Contrast, NodeScale, profile_of
from laminet.estimators.clustering.subspace import FIRST_STEPS, Subspace, core, fit_subspace
from laminet.linalg.eigen import ROUGH, left_singular_vectors, top_eigenpairs
from laminet.linalg.operators import Implicit, deflated
from laminet.network.stack import Stack

# The most directions that the eigensolver finds with one panel of columns.
_PANEL = 12
# The start only has to lean the right way, since the steps that follow sharpen it.
_TOLERANCE = 0.3
# On many nodes, strong directions with only noise behind them are kept with just a few to spare.
_LARGE = 2_000
# Directions, or communities, that are sought beyond those that are wanted.
SPARE = 2
# On many nodes a second search costs more than all the rest, so it is spared once this share of the
# wanted directions is strong. Each group can find its last ones.
_MOST = 2 / 3


@dataclass(frozen=True, eq=False)
class Pooled:
    """A basis for all layers, strongest direction first, and each layer's core in it."""

    basis: np.ndarray
    cores: np.ndarray
    scale: NodeScale

    def start_for(self, members: np.ndarray, rank: int) -> np.ndarray:
        """The directions in which these layers are strongest."""
        return self.basis @ leading_axes(self.cores[members], rank).astype(np.float32)


class Width(NamedTuple):
    """Bounds on the pooled basis. With both sizes known, the `least` directions are all signal."""

    least: int
    most: int
    is_known: bool


def pool(layers: Stack[Contrast], scale: NodeScale, width: Width) -> Pooled:
    """Start from degree profiles, and from squared layers for what the profiles do not show."""
    profiles, n_signal = _profile_directions(layers, scale, width.most)
    if width.is_known and 2 * n_signal >= width.least:
        fit = fit_subspace(layers, as_basis(profiles, scale), scale, n_steps=1)
        if _count_strong(fit) >= max(width.least, 1):
            return _with_cores(layers, scale, fit.basis)
    squares = _with_square_directions(layers, scale, profiles[:, :n_signal], width)
    start = np.hstack([squares, profiles[:, n_signal:]])[:, : len(squares) - 1]
    fit = fit_subspace(layers, as_basis(start, scale), scale, n_steps=1)
    n_strong = _count_strong(fit)
    is_strong = n_strong >= max(width.least, n_signal, 1)
    if is_strong and scale.size > _LARGE and fit.energies[n_strong:].max(initial=0) < fit.noise:
        return _with_cores(layers, scale, fit.basis[:, : min(n_strong + 2 * SPARE, width.most)])
    fit = fit_subspace(layers, fit.basis, scale, n_steps=1)
    enough = max(width.least if width.is_known else n_signal, 1)
    if _count_strong(fit) < enough * (_MOST if scale.size > _LARGE else 1):
        fit = sharpened(layers, fit, scale, width.most)
    return _with_cores(layers, scale, fit.basis[:, : width.most])


def sharpened(layers: Stack[Contrast], fit: Subspace, scale: NodeScale, rank: int) -> Subspace:
    """Look again for directions that these layers share, which an earlier start may have missed."""
    candidates = [scale.unweighted(fit.basis), *plain_directions(layers, scale, rank)]
    wide = fit_subspace(layers, as_basis(np.hstack(candidates), scale), scale, n_steps=2)
    return fit_subspace(layers, wide.basis[:, :rank].copy(), scale, n_steps=2)


def searched(
    layers: Stack[Contrast], scale: NodeScale, rank: int, start: Subspace | None = None
) -> Subspace:
    """A subspace of this rank, from the leading eigenvectors of the sum of squared layers."""
    rank = min(rank, int(np.count_nonzero(scale.weights)) - 1)
    guess = None if start is None else scale.unweighted(start.basis)
    found = top_eigenpairs(
        _sum_of_squares(layers, scale), rank, "value", tolerance=ROUGH, start=guess
    )
    return fit_subspace(layers, as_basis(found.vectors, scale), scale, FIRST_STEPS)


def plain_directions(layers: Stack[Contrast], scale: NodeScale, rank: int) -> list[np.ndarray]:
    """Those of the degree profiles, and those of the plain sum, on whose sign layers agree.

    Neither can settle on the busiest nodes of one sparse layer, as a fitted subspace can.
    """
    column, count = scale.weights[:, None], min(rank, len(scale.weights) // 4)
    total = Implicit(len(column), lambda block: column * layers.sum(_times, block=column * block))
    return [
        _profile_directions(layers, scale, count)[0],
        top_eigenpairs(total, count, tolerance=_TOLERANCE).vectors,
    ]


def leading_axes(cores: np.ndarray, count: int) -> np.ndarray:
    side_by_side = cores.transpose(1, 0, 2).reshape(cores.shape[1], -1)
    return top_eigenpairs(side_by_side @ side_by_side.T, count).vectors


def _count_strong(fit: Subspace) -> int:
    return int((fit.energies >= CLEAR_GAP**2 * fit.noise).sum())


def _with_cores(layers: Stack[Contrast], scale: NodeScale, basis: np.ndarray) -> Pooled:
    basis = np.ascontiguousarray(basis)
    return Pooled(basis, np.array(layers.map(core, basis=basis)), scale)


def _profile_directions(
    layers: Stack[Contrast], scale: NodeScale, width: int
) -> tuple[np.ndarray, int]:
    """The leading directions of the degree profiles, and how many stand above the noise."""
    profiles = np.array(layers.map(profile_of))
    profiles *= scale.weights
    directions = left_singular_vectors(profiles.T, min(width, len(layers))).astype(np.float32)
    values = np.linalg.norm(profiles @ directions, axis=0)
    return directions, int((values > noise_edge(1, scale.size, len(layers))).sum())


def _with_square_directions(
    layers: Stack[Contrast], scale: NodeScale, known: np.ndarray, width: Width
) -> np.ndarray:
    """Add leading eigenvectors of the sum of squared layers, until they reach its noise."""
    # Less its diagonal, that sum is the Gram matrix of n rows of Ln noisy entries, less its mean.
    squares = _sum_of_squares(layers, scale)
    edge = noise_edge(1 / scale.size, scale.size, len(layers) * scale.size) ** 2 - len(layers)
    while (count := min(width.most - known.shape[1], _PANEL)) > 0:
        found = top_eigenpairs(deflated(squares, known), count, "value", tolerance=_TOLERANCE)
        known = np.hstack([known, found.vectors])
        if found.values[-1] < edge and known.shape[1] >= width.least:
            break
    return known


def _sum_of_squares(layers: Stack[Contrast], scale: NodeScale) -> Implicit:
    """Σ (WCW)² / n, less its diagonal. Squares add up whatever the signs of the eigenvalues."""
    column = scale.weights[:, None]
    diagonal = layers.sum(Contrast.row_energies, weights=scale.weights)[:, None]

    def apply(block: np.ndarray) -> np.ndarray:
        block = block.astype(np.float32, copy=False)
        squares = layers.sum(_square, block=column * block, weights=np.square(column))
        return (column * squares - diagonal * block) / scale.size

    return Implicit(len(column), apply)


def as_basis(columns: np.ndarray, scale: NodeScale) -> np.ndarray:
    return (scale.weights[:, None] * np.linalg.qr(columns).Q).astype(np.float32)


def _times(layer: Contrast, block: np.ndarray) -> np.ndarray:
    return layer @ block.astype(np.float32, copy=False)


def _square(layer: Contrast, block: np.ndarray, weights: np.ndarray) -> np.ndarray:
    halfway = layer.unscaled(block)
    halfway *= weights * layer.gain**2
    return layer.unscaled(halfway)
