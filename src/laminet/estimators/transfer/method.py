"""The default for a task: a blend, or else the target or the sources alone."""

import numpy as np
import pandas as pd

from laminet.core.dcmm import Dcmm
from laminet.core.n_communities import choose_communities
from laminet.estimators.memberships.layers import fit_layer
from laminet.estimators.memberships.operators import Estimate
from laminet.estimators.transfer.communities import (
    checked_rank,
    community_operator,
    dcmm_part,
    source_shares,
    subspaces,
)
from laminet.estimators.transfer.estimator import Lenders, Transfer, borrow, try_held_out
from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.single import averaged, single_estimate, suffices
from laminet.estimators.transfer.sources import Census, take_census, weighted_sum
from laminet.estimators.transfer.task import Outcome, Task, ranks_for
from laminet.estimators.transfer.thin import is_thin, objects_to, pooled_model
from laminet.linalg.bases import orthonormal
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source
from laminet.progress import stage

# With this much of the blend in the sources' edges, they show the communities better than a fit.
_MOSTLY_EDGES = 0.25
# With fewer edges in the target, the tests of what sources lend mistake flukes for evidence.
_FOR_COMMUNITIES, _FOR_PERSISTENCE = 30, 10
_TAKEN_ON_TRUST = (
    "The target has too few edges to confirm or reject any source, "
    "so the communities are those of all the sources together."
)


def default_method(task: Task) -> Outcome:
    target, sources, seed = task.target, task.sources, task.seed
    census = take_census(sources, target.n_nodes)
    if target.n_entries == 0:
        return _from_sources(task, census)
    ranks, evidence = ranks_for(task, census)
    lenders = Lenders.of(sources, census, ranks, task.n_shared, seed)
    trial = try_held_out(target, lenders)
    fit = borrow(target, lenders, trial)
    if _may_trust(task, fit, census, ranks[0]):
        pooled = _from_sources(task, census)
        if len(pooled.model.connectivity) > 1 and not objects_to(target, pooled.model):
            return pooled
    single = single_estimate(fit, target, ranks[0], seed)
    if single is not None and suffices(single, fit):
        return _without_sources(single, fit, evidence, seed)
    fit = averaged(fit, single)
    operator, rank = community_operator(fit, sources), ranks[0]
    if task.ranks is None and task.n_shared is None and trial.weights.edges.sum() > _MOSTLY_EDGES:
        choice = choose_communities(operator, seed, census.is_sparse)
        rank, evidence = choice.n_communities, {"n_communities": choice.evidence}

    def refit(target: Layer, sources: Stack[Source]) -> Dcmm:
        again = take_census(sources, target.n_nodes)
        other = borrow(target, Lenders.of(sources, again, ranks, task.n_shared, seed), trial)
        other = averaged(other, single_estimate(other, target, ranks[0], seed) if single else None)
        return dcmm_part(other, community_operator(other, sources), rank, seed)

    stage("Fitting memberships")
    return Outcome(
        dcmm_part(fit, operator, rank, seed),
        *subspaces(fit),
        _source_columns(fit),
        refit,
        evidence,
        expectation=fit.expectation,
        verdict=trial.verdict,
    )


def _may_trust(task: Task, fit: Transfer, census: Census, rank: int) -> bool:
    """Whether the target was too thin to find a use for the sources, or to be sure of one."""
    n_edges = task.target.n_entries // 2
    is_lent = (n_edges >= _FOR_COMMUNITIES and fit.borrowed.lends_communities) or (
        n_edges >= _FOR_PERSISTENCE and fit.trial.weights.edges.any()
    )
    can_lend = task.n_shared is None and census.has_edge.sum() >= rank
    return bool(can_lend and not is_lent and is_thin(task.target))


def _from_sources(task: Task, census: Census) -> Outcome:
    """All sources alike. At least one must have an edge."""
    weights, seed, evidence = census.equal_weights, task.seed, {}
    if task.ranks is None:
        choice = choose_communities(weighted_sum(task.sources, weights), seed, census.is_sparse)
        rank, evidence = choice.n_communities, {"n_communities": choice.evidence}
    else:
        rank = checked_rank(task.ranks[0], census.has_edge)

    def refit(target: Layer, sources: Stack[Source]) -> Dcmm:
        return pooled_model(target, weighted_sum(sources, weights), rank, seed)

    model = refit(task.target, task.sources)
    basis = orthonormal(model.loadings)
    return Outcome(
        model,
        basis,
        basis[:, :0],
        {"score": 0 * weights, "weight": weights, "edge_weight": 0 * weights, "used": weights > 0},
        refit,
        evidence,
        expectation=Expectation.of(model),
        notes=(_TAKEN_ON_TRUST,),
    )


def _without_sources(
    alone: Estimate, fit: Transfer, evidence: dict[str, pd.DataFrame], seed: int
) -> Outcome:
    model, basis = alone.model, orthonormal(alone.model.loadings)
    return Outcome(
        model,
        basis[:, :0],
        basis,
        _source_columns(fit),
        lambda target, _: fit_layer(target, len(model.connectivity), seed).model,
        evidence,
        variances=alone.variances,
        expectation=Expectation.of(model),
        verdict=fit.trial.verdict,
    )


def _source_columns(fit: Transfer) -> dict[str, np.ndarray]:
    edges, shares, features = fit.trial.weights.edges, source_shares(fit), fit.borrowed.features
    scores = features.scores if features else np.zeros(len(edges))
    return {"score": scores, "weight": shares, "edge_weight": edges, "used": shares + edges > 0}
