"""The two extremes: a target too thin to judge its sources, and sources that lend nothing."""

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.core.observed import Observed
from laminet.core.posterior.confidence import sampling_confidence
from laminet.errors import LaminetError
from laminet.estimators.memberships.layers import fit_layer
from laminet.estimators.transfer.assembly import blend_of
from laminet.estimators.transfer.communities import checked_rank, source_columns
from laminet.estimators.transfer.degrees import degrees_agree
from laminet.estimators.transfer.sizes import choose_for_sources
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.task import Outcome, Task
from laminet.estimators.transfer.thin import is_too_thin, objects_to, pooled_model
from laminet.estimators.transfer.transferred import Transferred
from laminet.linalg.bases import orthonormal
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source

_TAKEN_ON_TRUST = (
    "The target has too few edges to confirm or reject any source, "
    "so the communities are those of all the sources together."
)


def from_sources(task: Task, target: Target, sources: Sources) -> Outcome:
    """All sources alike. At least one must have an edge."""
    weights, seed, evidence = sources.equal_weights, task.seed, {}
    if task.ranks is None:
        choice = choose_for_sources(target, sources, seed)
        rank, evidence = choice.n_communities, {"n_communities": choice.evidence}
    else:
        rank = checked_rank(task.ranks[0], sources.has_edge)

    def refit(layer: Layer, stack: Stack[Source]) -> Dcmm:
        again = Sources.of(stack, layer.n_nodes)
        return pooled_model(Target.of(Observed.of(layer), again), again, rank, seed)

    model = pooled_model(target, sources, rank, seed)
    basis = orthonormal(model.loadings)
    return Outcome(
        model,
        sampling_confidence(target.observed, model),
        target.present,
        basis,
        basis[:, :0],
        {"score": 0 * weights, "weight": weights, "edge_weight": 0 * weights, "used": weights > 0},
        refit,
        evidence,
        blend=blend_of(model),
        notes=(_TAKEN_ON_TRUST,),
    )


def thin_outcome(task: Task, fit: Transferred) -> Outcome | None:
    """`from_sources`, if the target is too thin to judge them and does not go against them."""
    can_lend = task.n_shared is None and fit.sources.has_edge.sum() >= fit.rank
    if not (can_lend and is_too_thin(fit)):
        return None
    pooled = from_sources(task, fit.target, fit.sources)
    is_divided = len(pooled.model.connectivity) > 1
    return pooled if is_divided and not objects_to(task.target, pooled.model) else None


def from_target(task: Task, fit: Transferred) -> Outcome | None:
    """What `fit_memberships` gives, if the sources lend nothing, not even degrees, and it finds
    every community and places every node."""
    verdict, rank, target = fit.validation.verdict, fit.rank, fit.target
    lends = fit.low_rank.borrows_communities or fit.edges_persist or (verdict and verdict.helped)
    if lends or degrees_agree(target.observed, fit.sources):
        return None
    try:
        alone = fit_layer(task.target, rank, task.seed)
    except LaminetError:
        return None
    if alone.n_clear != rank or np.isnan(alone.model.memberships[target.evident]).any():
        return None
    basis = orthonormal(alone.model.loadings)
    return Outcome(
        alone.model,
        alone.confidence,
        target.present,
        basis[:, :0],
        basis,
        source_columns(fit),
        lambda layer, _: fit_layer(layer, rank, task.seed).model,
        blend=blend_of(alone.model),
        verdict=verdict,
        variances=alone.variances,
    )
