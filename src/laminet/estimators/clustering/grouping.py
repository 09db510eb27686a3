"""Alternate between each group's subspace and each layer's group, while held-out layers gain."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from laminet.core.blocks.evidence import naming_cost
from laminet.core.blocks.fitting import MOST_STEPS
from laminet.core.gaps import CLEAR_GAP
from laminet.estimators.clustering.contrast import Contrast
from laminet.estimators.clustering.pooling import SPARE, Pooled, sharpened
from laminet.estimators.clustering.subspace import (
    ABOVE_NOISE,
    Subspace,
    fit_subspace,
    held_out_scores,
    noise_energy,
)
from laminet.network.stack import Stack

# While its K is unknown, a group is compared along this many directions, or up to twice as many.
FIRST_RANK = 8

# The number of communities of a group, from the positions of its layers. None means unknown.
Sizes = Callable[[np.ndarray], int | None]


@dataclass(frozen=True, eq=False)
class Grouping:
    """Groups with their subspaces, and every layer's held-out score in each.

    `wide` has the subspaces with directions to spare, from which those were cut.
    """

    groups: np.ndarray
    subspaces: list[Subspace]
    scores: np.ndarray
    wide: list[Subspace]

    @property
    def n_groups(self) -> int:
        return len(self.subspaces)

    @property
    def typical_rank(self) -> int:
        return int(np.median([subspace.rank for subspace in self.subspaces]))

    @property
    def own_scores(self) -> np.ndarray:
        return self.scores[np.arange(len(self.groups)), self.groups]

    @property
    def total(self) -> float:
        """The held-out score of all layers, less the cost of naming their groups."""
        return float(self.own_scores.sum() - naming_cost(np.bincount(self.groups)))

    def are_noise(self, have_communities: list[bool]) -> np.ndarray:
        """The groups that have no communities, and no direction well above the noise."""
        return np.array([each.is_faint(1) for each in self.subspaces]) & ~np.array(have_communities)


def fit_groups(
    layers: Stack[Contrast], pooled: Pooled, groups: np.ndarray, sizes: Sizes
) -> Grouping:
    """Fit and score these groups, numbered from 0 with none empty, as they stand."""
    subspaces, wide = _subspaces(layers, pooled, members_of(groups), sizes)
    return Grouping(
        groups, subspaces, held_out_scores(layers, groups, subspaces, pooled.scale), wide
    )


def refined(layers: Stack[Contrast], pooled: Pooled, fit: Grouping, sizes: Sizes) -> Grouping:
    """Move layers to the group that predicts them best, for as long as the held-out total rises."""
    for _ in range(MOST_STEPS):
        moved = best_groups(fit.scores, fit.groups)
        if np.array_equal(moved, fit.groups):
            break
        trial = fit_groups(layers, pooled, moved, sizes)
        if trial.total <= fit.total:
            break
        fit = trial
    return fit


def best_groups(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each layer's best group, except that a group which all would leave keeps its layers."""
    moved = scores.argmax(axis=1)
    while len(emptied := np.setdiff1d(groups, moved)):
        moved = np.where(np.isin(groups, emptied), groups, moved)
    return moved


def members_of(groups: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]


def _subspaces(
    layers: Stack[Contrast], pooled: Pooled, groups: list[np.ndarray], sizes: Sizes
) -> tuple[list[Subspace], list[Subspace]]:
    """K communities span K - 1 directions, and one more if the group has degrees of its own.

    Groups that all have structure to spare get one rank, or the widest would draw every layer.
    """
    known, scale = [sizes(members) for members in groups], pooled.scale
    widths = (k or _guess(pooled, members) for k, members in zip(known, groups, strict=True))
    width = min(max(widths), pooled.basis.shape[1])
    wide = [wide_subspace(layers, pooled, *each, width) for each in zip(groups, known, strict=True)]
    # Real structure never fades into noise, and its lesser directions mostly reward a large group.
    most = max(round(CLEAR_GAP * each.effective_rank) for each in wide)
    ranks = [
        max(min(each.count_clear(), most), (k or 0) - 1, 1)
        for each, k in zip(wide, known, strict=True)
    ]
    return [
        fit_subspace(layers.select(members), each.basis[:, :rank].copy(), scale, n_steps=1)
        for members, each, rank in zip(groups, wide, ranks, strict=True)
    ], wide


def wide_subspace(
    layers: Stack[Contrast],
    pooled: Pooled,
    members: np.ndarray,
    known: int | None = None,
    width: int = 0,
) -> Subspace:
    chosen, scale = layers.select(members), pooled.scale
    width = width or min(_guess(pooled, members), pooled.basis.shape[1])
    fit = fit_subspace(chosen, pooled.start_for(members, width), scale, n_steps=1)
    if not known or fit.is_faint(known - 1):
        fit = fit_subspace(chosen, fit.basis, scale, n_steps=1)
    return sharpened(chosen, fit, scale, width) if known and fit.is_faint(known - 1) else fit


def _guess(pooled: Pooled, members: np.ndarray) -> int:
    """The directions that these layers show in the pooled basis, and a few to spare."""
    cores = pooled.cores[members]
    energies = np.linalg.eigvalsh(np.einsum("lab,lcb->ac", cores, cores)) / pooled.scale.size
    n_shown = (energies > noise_energy(len(members), 0, pooled.scale) + ABOVE_NOISE).sum()
    return min(max(int(n_shown) + SPARE, FIRST_RANK), 2 * FIRST_RANK - 1)
