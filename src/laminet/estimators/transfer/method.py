"""The default transfer, step by step. docs/transfer.md has the equations."""

from collections.abc import Sequence
from dataclasses import replace

from laminet.core.dcmm import Dcmm
from laminet.core.observed import Observed
from laminet.core.posterior.confidence import confidence
from laminet.estimators.transfer.assembly import assemble
from laminet.estimators.transfer.blend import floor_for
from laminet.estimators.transfer.communities import dcmm_part, source_columns, subspaces
from laminet.estimators.transfer.estimator import LowRankEstimator
from laminet.estimators.transfer.fallbacks import from_sources, from_target, thin_outcome
from laminet.estimators.transfer.sizes import ranks_for
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.stability import stability
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.task import Outcome, Task
from laminet.estimators.transfer.transferred import Transferred, credited
from laminet.estimators.transfer.validation import cross_validate
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source
from laminet.progress import stage


def default_method(task: Task) -> Outcome:
    sources = Sources.of(task.sources, task.target.n_nodes)
    target = Target.of(Observed.of(task.target), sources)
    if task.target.n_entries == 0:
        return from_sources(task, target, sources)
    ranks, evidence = ranks_for(task, target, sources)
    estimator = LowRankEstimator.of(sources, ranks, task.n_shared, task.seed)
    validation = cross_validate(target.whole, target.present, task.lags, estimator)
    fit = credited(Transferred.of(target, estimator, validation))
    outcome = thin_outcome(task, fit) or from_target(task, fit) or _blended(task, fit, ranks)
    evidence, rank = outcome.evidence or evidence, len(outcome.model.connectivity)
    if rank != ranks[0]:
        # A thin target took the sources' K, which must give the fit that it would if given.
        outcome = default_method(replace(task, ranks=[rank] * len(ranks)))
    return replace(outcome, evidence=evidence)


def _blended(task: Task, fit: Transferred, ranks: Sequence[int]) -> Outcome:
    def refit(layer: Layer, stack: Stack[Source]) -> Dcmm:
        sources = Sources.of(stack, layer.n_nodes)
        estimator = LowRankEstimator.of(sources, ranks, task.n_shared, task.seed)
        again = Transferred.of(Target.of(Observed.of(layer), sources), estimator, fit.validation)
        return dcmm_part(again, ranks[0], task.seed)

    validation, scales = fit.validation, fit.target.scales(fit.degrees)
    blend = assemble(fit.low_rank.fits, fit.sources, validation.weights, validation.ratios, scales)
    stage("Fitting memberships")
    model = dcmm_part(fit, ranks[0], task.seed)
    variances = fit.low_rank.structure.variances(model)
    return Outcome(
        model,
        confidence(model.memberships, variances) * stability(fit, task.seed),
        fit.target.present,
        *subspaces(fit),
        source_columns(fit),
        refit,
        blend=replace(
            blend, floor=floor_for(fit.degrees * scales), regression=validation.regression
        ),
        verdict=fit.validation.verdict,
        variances=variances,
    )
