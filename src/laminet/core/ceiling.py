"""What the ceiling on a layer's entries does to it, so that hubs do not look like a community.

Degrees alone give θᵢθⱼ only while that is far below 1. Nearer the ceiling, as between hubs or for
the ranks of a dense layer, they give more nearly logistic(aᵢ + aⱼ): the β-model of Chatterjee,
Diaconis and Sly (2011). The difference of the two has a low rank, and is fitted by regression.
"""

import numpy as np
from scipy.special import expit, logit

from laminet.core.factors import Factors
from laminet.core.family import Family
from laminet.core.mask import Mask
from laminet.linalg.arithmetic import one_hot, ratio
from laminet.linalg.eigen import THOROUGH, top_eigenpairs
from laminet.linalg.operators import Implicit, Operator

_BINS, _RANK = 32, 3
# A ceiling bends a layer about as much as the β-model does. Much more than that is structure.
MOST_BEND = 1.5


def flattened(mean: Operator) -> Operator:
    """A mean of layers less its curvature. Every row must hold something."""
    degrees = (mean @ np.ones((mean.shape[0], 1)))[:, 0]
    # A mean has far less noise than a layer, so that a slighter bend would show.
    bend = curvature(mean, Mask(len(degrees)), degrees / np.sqrt(degrees.sum()), Family(unit=0))
    return (
        mean if bend is None else Implicit(len(degrees), lambda block: mean @ block - bend @ block)
    )


def may_bend(theta: np.ndarray, family: Family) -> bool:
    """To first order the bend's eigenvalue is Var(θ) / (1 - θ²), with nodes weighted by θ."""
    mean, mean_square = ratio(theta @ theta, theta.sum()), ratio(theta**2 @ theta, theta.sum())
    least = _faint(theta, family) * max(1 - mean_square, THOROUGH)
    return bool(MOST_BEND * (mean_square - mean**2) > least)


def curvature(layer: Operator, mask: Mask, theta: np.ndarray, family: Family) -> Factors | None:
    """The layer's expectation less θθᵀ, or None where that would be lost in the noise."""
    if not may_bend(theta, family):
        return None
    logs = np.log(np.where(theta > 0, theta, theta.max()))
    steps = np.rint(_BINS * ratio(logs - logs.min(), np.ptp(logs)))
    bins = np.unique(steps, return_inverse=True)[1]
    members = one_hot(np.where(theta > 0, bins, -1))
    sizes, masses = members.sum(axis=0, dtype=np.float64), theta @ members
    roots = np.sqrt(masses / masses.sum())[:, None]
    shape = top_eigenpairs(roots * _excess(masses / sizes, sizes) * roots.T, min(_RANK, len(sizes)))
    functions = (shape.vectors / roots)[bins]
    bend = Factors.symmetric(functions * theta[:, None], shape.values)
    misfit = functions.T @ (layer @ functions - theta[:, None] * (mask @ bend.left))
    modelled = functions.T @ mask.visible_product(bend, functions)
    amount = np.clip(ratio(np.sum(misfit * bend.core), np.sum(modelled * bend.core)), 0, MOST_BEND)
    size = amount * abs(shape.values[0])
    if size <= _faint(theta, family):
        return None
    # Other ceilings, such as a cut or the ranks of a long tail, bend in other shapes.
    rest = (misfit - amount * modelled) / (theta @ (mask @ theta))
    rest[0, 0] = 0
    return Factors.symmetric(
        bend.left, amount * bend.core + np.clip((rest + rest.T) / 2, -size / 2, size / 2)
    )


def _faint(theta: np.ndarray, family: Family) -> float:
    """A normalised eigenvalue leaves no trace below σ√n, so under half of that it may stay."""
    dispersion = family.dispersion(ratio(theta @ theta, theta.sum()) ** 2)
    return max(
        float(ratio(np.sqrt(dispersion * np.count_nonzero(theta)), 2 * theta.sum())), THOROUGH
    )


def _excess(theta: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """logistic(a + a′) / θθ′ - 1 between bins of nodes, for the a that keeps each bin's degree."""
    shares = sizes / sizes.sum()
    wanted = logit(np.minimum(theta * (shares @ theta), 1 - 0.5 / sizes.sum()))
    a = wanted / 2
    for _ in range(_BINS):
        a += (wanted - logit(expit(a[:, None] + a) @ shares)) / 2
    return expit(a[:, None] + a) / np.outer(theta, theta) - 1
