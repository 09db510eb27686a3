"""A target with too few edges to judge its sources takes their communities, unless it objects."""

from dataclasses import replace

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.core.observed import Observed
from laminet.estimators.memberships.operators import fit_operator
from laminet.estimators.transfer.degrees import updated_degrees
from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.pooled import degrees_in, with_degrees
from laminet.linalg.arithmetic import ratio
from laminet.linalg.operators import Operator
from laminet.network.layer import Layer

# The log odds for the sources before any edge is seen, and the most that one edge counts against.
_TRUST, _LEAST_LIFT = 3.0, 0.1


def is_thin(target: Layer) -> bool:
    """Whether its nodes have under two edges each, which shows no communities in itself."""
    return target.n_entries <= 2 * int(np.count_nonzero(np.diff(target.indptr)))


def pooled_model(target: Layer, pool: Operator, rank: int, seed: int) -> Dcmm:
    """The DCMM of the sources' mean, with degrees moved towards what was seen of the target."""
    seen = Observed.of(target)
    model = _with_newcomers(fit_operator(pool, rank, seed=seed), seen.counts > 0)
    ones = np.ones((target.n_nodes, 1))
    expected = seen.mask.visible_product(model.factors, ones).sum()
    density = (seen.counts.sum() + 1) / (expected + 1)
    model = replace(model, degrees=model.degrees * np.sqrt(density))
    if target.n_entries == 0:
        return model
    smooth = Expectation.of(model).smooth
    guess = np.maximum(degrees_in(smooth, seen.exposure), 1e-12)
    degrees = updated_degrees(seen, guess, model.degrees > 0)
    return replace(model, degrees=model.degrees * with_degrees(smooth, degrees, seen.exposure))


def objects_to(target: Layer, model: Dcmm) -> bool:
    """Whether the target's edges are clearly likelier without the model's communities."""
    upper = target.keeping(target.rows() < target.indices)
    smooth, rows, columns = Expectation.of(model).smooth, upper.rows(), upper.indices
    degrees = degrees_in(smooth, np.ones(target.n_nodes))
    lifts = ratio(smooth.entries(rows, columns) * degrees.sum(), degrees[rows] * degrees[columns])
    return bool(upper.values() @ np.log(np.maximum(lifts, _LEAST_LIFT)) < -_TRUST)


def _with_newcomers(model: Dcmm, in_target: np.ndarray) -> Dcmm:
    """A node that only the target has is taken for an average one."""
    known = ~np.isnan(model.memberships[:, 0])
    new = in_target & ~known
    return replace(
        model,
        memberships=np.where(
            new[:, None], model.memberships[known].mean(axis=0), model.memberships
        ),
        degrees=np.where(new, model.degrees[known].mean(), model.degrees),
    )
