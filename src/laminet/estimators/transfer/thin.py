"""A target with too few edges to judge its sources takes their communities, unless it objects."""

from dataclasses import replace

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.core.restriction import restricted
from laminet.estimators.memberships.operators import fit_operator
from laminet.estimators.transfer.communities import extended
from laminet.estimators.transfer.degrees import degrees_in, scales_for_degrees, updated_degrees
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.transferred import Transferred
from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer

# With fewer edges in the target, the tests of what sources lend mistake chance for evidence.
_FOR_COMMUNITIES, _FOR_PERSISTENCE = 30, 10
# The log odds for the sources before any edge is seen, and the most that one edge counts against.
_TRUST, _LEAST_LIFT = 3.0, 0.1


def is_too_thin(fit: Transferred) -> bool:
    """Whether its nodes have under two edges each, which shows no communities in itself, and it
    found no use for the sources that can be believed."""
    layer = fit.target.observed.layer
    n_edges = layer.n_entries // 2
    borrows = n_edges >= _FOR_COMMUNITIES and fit.low_rank.borrows_communities
    persists = n_edges >= _FOR_PERSISTENCE and fit.edges_persist
    return not (borrows or persists) and n_edges <= int(np.count_nonzero(np.diff(layer.indptr)))


def pooled_model(target: Target, sources: Sources, rank: int, seed: int) -> Dcmm:
    """The DCMM of the sources' mean, with degrees moved towards what was seen of the target."""
    seen, pool = target.observed, sources.sum(sources.equal_weights)
    members = linked_members(target, sources, rank)
    model = fit_operator(restricted(pool, members), rank, seed=seed).among(members)
    model = extended(model, pool, target)
    expected = seen.mask.visible_product(model.factors, np.ones((len(members), 1))).sum()
    model = replace(
        model, degrees=model.degrees * np.sqrt((seen.counts.sum() + 1) / (expected + 1))
    )
    if seen.layer.n_entries == 0:
        return model
    guess = np.maximum(degrees_in(model.factors, seen.exposure), 1e-12)
    degrees = updated_degrees(seen, guess, model.degrees > 0)
    scales = scales_for_degrees(model.factors, degrees, seen.exposure) * target.scales(degrees)
    return replace(model, degrees=model.degrees * scales)


def linked_members(target: Target, sources: Sources, rank: int) -> np.ndarray:
    """The possible nodes that the sources link to each other or, if those are too few, all."""
    if target.possible.all():
        return sources.has_edge
    ties = sources.sum(sources.equal_weights) @ target.possible[:, None].astype(np.float64)
    linked = target.possible & (ties[:, 0] > 0)
    return linked if linked.sum() > rank else sources.has_edge


def objects_to(target: Layer, model: Dcmm) -> bool:
    """Whether the target's edges are clearly likelier without the model's communities."""
    upper = target.keeping(target.rows() < target.indices)
    smooth, rows, columns = model.factors, upper.rows(), upper.indices
    degrees = degrees_in(smooth, np.ones(target.n_nodes))
    lifts = ratio(smooth.entries(rows, columns) * degrees.sum(), degrees[rows] * degrees[columns])
    return bool(upper.values() @ np.log(np.maximum(lifts, _LEAST_LIFT)) < -_TRUST)
