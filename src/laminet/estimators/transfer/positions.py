"""The target's low-rank fit, by approximate message passing with an empirical Bayes prior.

Each round measures every node against the others' current positions, takes out the echo of the
node's own edges in them, and shrinks the measurement towards what the prior expects. Work is on
the layer with rows and columns divided by the root of the expected degree, where noise is even.
"""

from dataclasses import dataclass

import numpy as np

from laminet.core.factors import Factors
from laminet.core.guided import row_noise, shown_within, shrunk_values, unexplained
from laminet.core.normalise import row_squares
from laminet.core.observed import Observed
from laminet.estimators.transfer.degrees import Prior
from laminet.estimators.transfer.sharpening import sharpened
from laminet.estimators.transfer.shrinkage import Shrunk, shrink
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import THOROUGH, top_eigenpairs
from laminet.linalg.operators import Eigenpairs, Implicit, deflated, scaled

# The share of the mean degree added to each, or chance edges between leaves outweigh communities.
_REGULARISER = 0.5
_MAX_ROUNDS = 20
# Rounds stop when the fit moves by less than this share of the noise in one node's measurement.
_SETTLED = 0.04
# A node's own residuals say as much about its noise as the model does once it has this many edges.
_ENOUGH_EDGES = 30
_NODES_PER_VERTEX = 8
_FIRM = 1.0  # the square of an eigenvalue that can be relied on, over the noise
_CROWDED = 2.0  # times the mean noise of a row


@dataclass(frozen=True, eq=False)
class Structure:
    """The fit, whose vectors are node positions and not orthonormal, and what the features gave."""

    fit: Eigenpairs
    energy: np.ndarray
    explained: float


@dataclass(frozen=True, eq=False)
class _State:
    """The fit U C Uᵀ. `echo` is how a neighbour's U moved with each node's edge to it."""

    basis: np.ndarray
    core: np.ndarray
    echo: np.ndarray
    freedom: float


@dataclass(frozen=True, eq=False)
class _Measurement:
    """Rows of the layer along the basis. `values @ colour` is the plain product."""

    values: np.ndarray
    colour: np.ndarray
    precision: np.ndarray
    explained: float  # of the layer's sum of squares, by the fit that was measured


def fit_structure(
    target: Observed, prior: Prior, rank: int, seed: int, n_sharp: int = 1
) -> Structure:
    """Linear rounds until the fit settles, and then `n_sharp` that bring it into the simplex."""
    problem = _Problem(target, prior)
    state = problem.start(rank, seed)
    measurement, n_linear, done = problem.measure(state), _MAX_ROUNDS, 0
    while (done := done + 1) <= n_linear + n_sharp:
        shrunk, positions = problem.denoise(measurement)
        if done > n_linear:
            positions = problem.sharpen(measurement, shrunk, positions, seed)
        following = problem.advance(state, measurement, shrunk, positions)
        measurement = problem.measure(following)
        # With a handful of edges a step can overshoot, and predict worse than zeros would.
        if measurement.explained <= 0:
            break
        if problem.distance(state, following) * measurement.precision.mean() < _SETTLED**2 * rank:
            n_linear = min(n_linear, done)
        state = following
        # Along a direction with little signal, a second sharp round would feed on the first.
        weakest = np.abs(np.linalg.eigvalsh(state.core)).min()
        if done > n_linear and weakest**2 * measurement.precision.mean() < _FIRM:
            break
    inner = top_eigenpairs(state.core, len(state.core))
    vectors = state.basis @ inner.vectors / problem.scales[:, None]
    return Structure(Eigenpairs(inner.values, vectors), shrunk.energy, shrunk.explained)


class _Problem:
    def __init__(self, target: Observed, prior: Prior) -> None:
        self.target, self.prior, self.exposure = target, prior, target.exposure
        self.scales = (prior.degrees + _REGULARISER * prior.degrees.mean()) ** -0.5
        self.operator = scaled(target.layer, self.scales)
        self.squares = row_squares(target.layer, self.scales)
        self.features = prior.shapes * (prior.degrees * self.scales)[:, None]
        self.per_exposure = ratio(np.ones(len(self.scales)), self.exposure)

    def start(self, rank: int, seed: int) -> _State:
        """The features' directions that the layer shows, and its own eigenvectors for the rest."""
        roots, inverse = np.sqrt(self.exposure)[:, None], np.sqrt(self.per_exposure)[:, None]
        squares = self.squares * self.per_exposure / self.exposure.max()
        operator = scaled(self.operator, inverse[:, 0])
        shown = shown_within(operator, orthonormal(self.features * roots), squares).top(rank)
        filler = shown.vectors * inverse

        def misfit(block: np.ndarray) -> np.ndarray:
            inner = block * inverse
            modelled = self.target.mask.visible_product(
                Factors.symmetric(filler, shown.values), inner
            )
            return (self.operator @ inner - modelled) * inverse

        rest = deflated(Implicit(len(roots), misfit), shown.vectors)
        left = unexplained(shown, squares)
        # A faint direction is often a chance overlap with a private one, and must not displace it.
        n_firm = max(np.sum(shown.values**2 > _FIRM * left.mean()), 1)
        own = top_eigenpairs(rest, rank - n_firm, seed=seed, tolerance=THOROUGH)
        variances = unexplained(own, left)
        shrunk = shrunk_values(own, variances)
        values = np.append(shown.values, shrunk)
        best = np.argsort(-np.abs(values), kind="stable")[:rank]
        vectors, steepest = own.vectors * inverse, row_noise(variances) ** -0.5
        slopes = ratio(2 * np.sign(own.values), np.abs(own.values + shrunk))
        echo = np.hstack([0 * filler, vectors * np.clip(slopes, -steepest, steepest)])
        basis = np.hstack([filler, vectors])
        return _State(basis[:, best], np.diag(values[best]), echo[:, best], 0.0)

    def measure(self, state: _State) -> _Measurement:
        U, c = state.basis, self.exposure
        left, product = U @ state.core, self.operator @ U
        modelled = self.target.mask.visible_product(Factors.symmetric(U, state.core), U)
        explained = np.einsum("ik,ik->i", left, 2 * product - modelled)
        residual = self.squares - np.clip(explained, 0, 0.98 * self.squares)
        residual /= 1 - state.freedom
        edges = self.prior.degrees * c
        typical = edges * self.scales**2
        trust = edges / (edges + _ENOUGH_EDGES)
        variances = trust * residual + (1 - trust) * typical * residual.sum() / typical.sum()
        echo = state.echo * (residual * (variances @ self.per_exposure) / variances.sum())[:, None]
        rows = left + (product - modelled - echo) * self.per_exposure[:, None]
        covariance = U.T * variances @ U / variances.sum()
        colour = np.linalg.cholesky(covariance + 1e-9 * np.trace(covariance) * np.eye(U.shape[1])).T
        precision = ratio(c**2, variances)
        return _Measurement(rows @ np.linalg.inv(colour), colour, precision, explained.sum())

    def denoise(self, measurement: _Measurement) -> tuple[Shrunk, np.ndarray]:
        """Nodes that no source knows are shrunk as if there were no sources."""
        values, precision, known = measurement.values, measurement.precision, self.prior.known
        shrunk = shrink(values, precision, self.features, self.prior.noise, known)
        positions = shrunk.positions
        if not known.all():
            everyone = np.ones(len(known), bool)
            alone = shrink(values, precision, self.features[:, :1], 0.0 * known, everyone)
            positions[~known] = alone.positions[~known] @ alone.axes.T @ shrunk.axes
        return shrunk, positions

    def sharpen(
        self, measurement: _Measurement, shrunk: Shrunk, positions: np.ndarray, seed: int
    ) -> np.ndarray:
        nodes, rank = (measurement.precision > 0) & self.prior.known, positions.shape[1]
        if rank < 2 or nodes.sum() < _NODES_PER_VERTEX * rank:
            return positions
        gains, noise = shrunk.gains[nodes].mean(axis=0), self.prior.noise[nodes].mean()
        roots = np.sqrt(measurement.precision[nodes])[:, None]
        even = (shrunk.expected[nodes] + gains * shrunk.misses[nodes]) * roots
        variances = np.maximum(gains, noise / (1 + noise))
        sizes = self.features[nodes, 0] * roots[:, 0]
        positions = positions.copy()
        positions[nodes] = sharpened(even, variances, sizes, seed) / roots
        return positions

    def advance(
        self, state: _State, measurement: _Measurement, shrunk: Shrunk, positions: np.ndarray
    ) -> _State:
        """The positions' own basis, and the core whose shrinkage suits their accuracy."""
        back = shrunk.axes.T @ measurement.colour
        rows = positions @ back
        spreads, axes = np.linalg.eigh(rows.T * self.exposure @ rows)
        to_basis = axes / np.sqrt(np.maximum(spreads, 1e-12 * spreads[-1] + 1e-300))
        basis = rows @ to_basis
        weighted = basis.T * self.exposure
        core = (weighted @ rows) @ (weighted @ state.basis).T
        variances = ratio(self.exposure, measurement.precision)
        gains = variances @ shrunk.gains / variances.sum()
        left, slopes, right = np.linalg.svd(np.linalg.solve(back, gains[:, None] * back) @ to_basis)
        # A direction with no signal is rescaled noise, whose slope cannot exceed one over its size.
        echo = state.basis @ (left * np.minimum(slopes, variances.mean() ** -0.5) @ right)
        freedom = min(2 * gains.sum() / np.count_nonzero(variances), 0.5)
        return _State(basis, self.without_flukes(basis, (core + core.T) / 2), echo, freedom)

    def without_flukes(self, basis: np.ndarray, core: np.ndarray) -> np.ndarray:
        """Drop directions that sit on rows with many chance edges, and are weaker than their noise.

        With an edge or two for each node, rounds would otherwise feed on a few small trees.
        """
        values, axes = np.linalg.eigh(core)
        noise = self.squares * self.per_exposure
        local = (noise * self.exposure) @ (basis @ axes) ** 2
        is_fluke = local > np.maximum(
            values**2, _CROWDED * np.average(noise, weights=self.exposure)
        )
        return axes * np.where(is_fluke, 0, values) @ axes.T

    def distance(self, old: _State, new: _State) -> float:
        """The squared Frobenius distance between two fits."""
        overlap = old.basis.T * self.exposure @ new.basis
        shared = np.sum((overlap.T @ old.core @ overlap) * new.core)
        return float(np.sum(old.core**2) + np.sum(new.core**2) - 2 * shared)
