"""Weigh the smooth fits and each source's edges by how well they predict held-out pairs."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from laminet.core.factors import Factors
from laminet.core.holdout import N_FOLDS, HeldOut
from laminet.estimators.transfer.ridge import Normal, source_weights

T = TypeVar("T")

# Edges are kept only where they matter, since the result must then keep every one of them.
_LEAST, _LEAST_SHARE = 0.01, 0.05
FLOOR = 0.01


class Fits(NamedTuple, Generic[T]):
    """Three smooth estimates, or something about each: from some pooling to none and to all."""

    borrowed: T
    alone: T
    pooled: T


@dataclass(frozen=True, eq=False)
class Weights:
    """They sum to 1. Where a source is unobserved, its weight goes to the borrowed fit."""

    fits: Fits[float]
    edges: np.ndarray


def floor_for(degrees: np.ndarray) -> np.ndarray:
    """The f for which fᵢfⱼ is the least prediction: a small share of what degrees alone give."""
    return degrees * np.sqrt(FLOOR / (degrees.sum() + 1e-300))


def unseen_floor(floor: np.ndarray) -> np.ndarray:
    """The floor for unobserved pairs, which may hold the only edge of a node that has shown none.

    Such a node counts as of degree 1, for which f = √(share / Σd) = share / Σf.
    """
    return np.where(floor > 0, floor, FLOOR / max(floor.sum(), np.sqrt(FLOOR)))


def low_rank_part(fits: Fits[Factors], weights: Weights, covered: np.ndarray) -> Factors:
    """The blend less the sources' edges. The borrowed fit stands in where a source lacks a node."""
    partial = np.flatnonzero((weights.edges > 0) & ~covered.all(axis=1))
    own = weights.fits._replace(borrowed=weights.fits.borrowed + weights.edges[partial].sum())
    gaps = [(-weights.edges[at], fits.borrowed.scaled(covered[at])) for at in partial]
    return Factors.sum([*zip(own, fits, strict=True), *gaps])


def blend(
    pairs: HeldOut,
    used: np.ndarray,
    fits: np.ndarray,
    edges: np.ndarray,
    prior: np.ndarray,
    seed: int,
) -> tuple[Weights, np.ndarray]:
    """The weights from the `used` pairs, and each pair's prediction under weights from others.

    `fits` has a column for each of the `Fits`, and `edges` one for each source, whose weights
    are held near the proportions of `prior`.
    """
    parts = np.random.default_rng([seed, 3]).permutation(len(fits)) % N_FOLDS
    members = [np.flatnonzero(parts == part) for part in range(N_FOLDS)]
    # Fits overshoot 1 at hubs, which the final cut mends with no help from the edges.
    cut = np.clip(fits, 0, 1)
    misses, weights = pairs.values - cut[:, 0], pairs.weights * used
    sums = [_sums(_moves(cut[at], edges[at]), misses[at], weights[at]) for at in members]
    predictions = fits[:, 0].copy()
    for part, at in enumerate(members):
        predictions[at] += _moves(fits[at], edges[at]) @ _solve(
            sums[:part] + sums[part + 1 :], prior
        )
    alone, pooled, *others = (shares := _solve(sums, prior)).tolist()
    return Weights(Fits(1 - float(shares.sum()), alone, pooled), np.array(others)), predictions


def _moves(fits: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How far each other candidate is from the borrowed fit."""
    return np.nan_to_num(np.hstack([fits[:, 1:], edges]) - fits[:, :1], copy=False)


def _sums(moves: np.ndarray, misses: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    weighted, squares = moves.T * weights, weights * misses**2
    leverage = np.einsum("sp,ps->p", weighted, moves)
    return weighted @ moves, weighted @ misses, squares.sum(), squares @ leverage


def _solve(parts: list[tuple[np.ndarray, ...]], prior: np.ndarray) -> np.ndarray:
    gram, cross, total, sandwich = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
    # Errors are largest just where the candidates differ, so pairs are worth less than they number.
    count = float(total * np.trace(gram) / (sandwich + 1e-100))
    weights = source_weights(Normal(gram, cross, float(total), count), prior, convex=True)
    edges = weights[2:]
    kept = np.append([True, True], (edges > _LEAST_SHARE * edges.max()) & (edges.sum() > _LEAST))
    if weights[~kept].any():
        fewer = Normal(gram[np.ix_(kept, kept)], cross[kept], float(total), count)
        weights[kept], weights[~kept] = source_weights(fewer, prior[kept[2:]], convex=True), 0
    # The borrowed fit can mimic the other two, so they must clear one standard error.
    z_squared = weights[:2] ** 2 * np.diag(gram)[:2] * count / (total + 1e-100)
    weights[:2] *= 1 - 1 / np.maximum(z_squared, 1)
    return weights
