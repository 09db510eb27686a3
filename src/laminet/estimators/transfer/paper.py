"""The paper's methods for a task, with their sizes chosen if need be."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from laminet.core.dcmm import Dcmm
from laminet.core.observed import Observed
from laminet.core.posterior.confidence import sampling_confidence
from laminet.estimators.transfer.sizes import choose_shared, ranks_for
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.task import Outcome, Task
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source, leading_bases, tdcmm


def paper_method(task: Task, *, select: bool, solver: str) -> Outcome:
    """TDCMM: the non-oracle method if `select`, else the oracle one."""
    target, seed = task.target, task.seed
    sources = Sources.of(task.sources, target.n_nodes)
    among = Target.of(Observed.of(target), sources)
    ranks, evidence = ranks_for(task, among, sources)

    def bases_of(target: Layer, sources: Stack[Source], ranks: Sequence[int]) -> list[np.ndarray]:
        networks = sources.extended([target]).select([len(sources), *range(len(sources))])
        return leading_bases(networks, ranks, seed)

    bases, n_shared = bases_of(target, task.sources, ranks), task.n_shared
    if n_shared is None:
        choice = choose_shared(target, bases, ranks, select=select, seed=seed)
        n_shared, evidence = choice.size, evidence | choice.evidence
    fit = tdcmm(
        target, task.sources, bases, ranks[0], n_shared, select=select, solver=solver, seed=seed
    )

    def refit(target: Layer, sources: Stack[Source]) -> Dcmm:
        used = sources.select(np.flatnonzero(fit.used))
        bases = bases_of(target, used, np.array(ranks)[np.append(True, fit.used)].tolist())
        return tdcmm(
            target, used, bases, ranks[0], n_shared, select=False, solver=solver, seed=seed
        ).model

    settings: dict[str, Any] = {"n_shared": n_shared, "shared_solver": solver}
    if fit.tau_trials is not None:
        settings["tau"], taus = fit.tau_trials.best, pd.Index(fit.tau_trials.taus, name="tau")
        evidence["tau"] = pd.DataFrame({"held_out_error": fit.tau_trials.errors}, taus)
    columns = {"score": fit.scores, "used": fit.used}
    parts = fit.subspaces.shared, fit.subspaces.private
    confidence = sampling_confidence(among.observed, fit.model)
    return Outcome(fit.model, confidence, among.present, *parts, columns, refit, evidence, settings)
