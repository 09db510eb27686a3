"""Mixed memberships of a target network, with the help of source networks."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from laminet.api.arguments import Communities, check_network, check_seed
from laminet.api.fits.transfer import TransferFit
from laminet.api.naming import by_node, common_fields, model_fields, uncertainty_fields
from laminet.api.sources import TransferLayers
from laminet.core.resample import check_resamples, resampled_fits, uncertainty
from laminet.errors import LaminetError, check_choice, check_count
from laminet.estimators.transfer.assembly import reordered
from laminet.estimators.transfer.method import default_method
from laminet.estimators.transfer.paper import paper_method
from laminet.estimators.transfer.task import Outcome, Task
from laminet.linalg.threads import serial_blas
from laminet.network.limits import MAX_COMMUNITIES
from laminet.network.multiplex import Multiplex
from laminet.network.names import plural
from laminet.network.unobserved import renumbered
from laminet.papers.tdcmm.shared import SOLVERS

METHODS = ("auto", "oracle", "non-oracle")


@serial_blas()
def transfer(
    net: Multiplex,
    target: Hashable,
    sources: Any = None,
    n_communities: Communities = None,
    n_shared: int | None = None,
    method: str = "auto",
    seed: int = 0,
    *,
    n_resamples: int = 0,
    shared_solver: str = "auto",
) -> TransferFit:
    """Estimate the `target` layer and its DCMM, borrowing from `sources`: by default, every other.

    A source is a layer's name, or a summary (see `summarize`) or its file.
    The default method learns how much to take from each source, and says whether it helped; there,
    `n_shared` bounds the directions that the sources may lend. "oracle" and "non-oracle" are
    TDCMM's. A size of None is chosen from the data. With `n_resamples`, of which 20 is enough, the
    result has 90% intervals and each node's stability.
    """
    check_network(net)
    estimator = _estimator(method, shared_solver)
    seed, n_resamples = check_seed(seed), check_resamples(n_resamples)
    layers = TransferLayers.of(net, target, sources, method)
    prepared, ranks = layers.prepared, layers.ranks(n_communities, net)
    task = Task(
        layers.target(), layers.sources(), layers.lags(), ranks, _shared(n_shared, ranks, net), seed
    )
    is_empty = task.target.n_entries == 0
    if is_empty and (method != "auto" or n_shared is not None):
        raise LaminetError(
            f"The target {layers.name!r} has no edges; choose another layer, or leave out the "
            "method and the shared dimension to take its communities from the sources."
        )
    outcome = estimator(task)
    notes = _set_aside(task, outcome, prepared.n_edges[layers.items[1:]], method)
    fields: dict[str, Any] = model_fields(outcome.model, outcome.confidence, prepared)
    if n_resamples:
        rank = len(outcome.model.connectivity)
        refits = resampled_fits(outcome.refit, task.target, task.sources, rank, seed)
        found = uncertainty(outcome.model.memberships, refits, n_resamples, outcome.variances)
        fields |= uncertainty_fields(found, outcome.model, prepared)
    sizes = {"n_communities": len(outcome.model.connectivity), "n_shared": n_shared}
    settings = {
        "target": layers.name,
        **sizes,
        "method": method,
        "seed": seed,
        "n_resamples": n_resamples,
    }
    return TransferFit(
        layer=layers.name,
        weighted=bool(prepared.weighted.any() if is_empty else prepared.weighted[layers.items[0]]),
        edges=renumbered(task.target, np.argsort(prepared.node_rows), len(net.nodes)),
        sources=layers.table(outcome.sources),
        shared=by_node(outcome.shared, prepared),
        private=by_node(outcome.private, prepared),
        blend=outcome.blend and reordered(outcome.blend, prepared.node_rows),
        present=by_node(outcome.present, prepared)[0].rename("present"),
        verdict=outcome.verdict,
        settings=settings | outcome.settings,
        evidence=outcome.evidence,
        **fields,
        **common_fields(net, prepared, *outcome.notes, *notes),
    )._calibrated(prepared.stack, net)


def _estimator(method: str, solver: str) -> Callable[[Task], Outcome]:
    check_choice(method, "The method", METHODS)
    check_choice(solver, "shared_solver", SOLVERS)
    if method != "auto":
        return partial(paper_method, select=method == "non-oracle", solver=solver)
    if solver != "auto":
        raise LaminetError(
            f"shared_solver={solver!r} is for the methods 'oracle' and 'non-oracle'."
        )
    return default_method


def _shared(n_shared: int | None, ranks: list[int] | None, net: Multiplex) -> int | None:
    if n_shared is None:
        return None
    most = min(ranks) if ranks else min(len(net.nodes) - 1, MAX_COMMUNITIES)
    why = "the least number of communities" if ranks else "the most communities there can be"
    return check_count(n_shared, "The shared dimension", 0, most, why)


def _set_aside(task: Task, outcome: Outcome, n_edges: np.ndarray, method: str) -> list[str]:
    placed = ~np.isnan(outcome.model.memberships[:, 0])
    why = (
        "with no edge in any layer" if method == "auto" else "with no path to the largest component"
    )
    sentences = {
        f"Set aside {{}} {why}.": (np.sum(~placed), "node"),
        "Set aside {} with no edges.": (np.sum(n_edges == 0), "source"),
        "Placed {} with no edge in the target from the sources alone.": (
            np.sum(placed & (np.diff(task.target.indptr) == 0)),
            "node",
        ),
    }
    return [text.format(plural(*count)) for text, count in sentences.items() if count[0]]
