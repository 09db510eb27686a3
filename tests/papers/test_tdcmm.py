import numpy as np
import pytest
import references
from scipy import sparse

import laminet as ln
from laminet.core.holdout import folds_for
from laminet.metrics import membership_error, probability_error, subspace_distance
from laminet.papers.mixed_score import mixed_score
from laminet.papers.tdcmm import non_oracle
from laminet.papers.tdcmm.oracle import oracle
from laminet.papers.tdcmm.shared import shared_subspace
from laminet.papers.tdcmm.validation import fold_fits


def dense(net):
    return [matrix.toarray() for matrix in net.to_matrices()]


def error(fit, truth):
    return probability_error(fit.probabilities(), truth.probabilities())


@pytest.mark.parametrize("solver", ["exact", "sketch"])
def test_exact_probabilities_give_back_the_parameters(solver):
    truth = ln.simulate.dcmm(200, 4, pure_share=0.9, seed=1)
    H = truth.loadings @ truth.connectivity @ truth.loadings.T
    # Sources of rank 2 lie wholly in the shared subspace.
    source = np.linalg.qr(np.column_stack([truth.degrees, truth.loadings[:, 0]])).Q
    bases = [references.top(H, 4)[1], *[source] * 5]
    model = mixed_score(oracle(H, bases, 4, 2, solver).pairs)
    assert membership_error(model.memberships, truth.memberships) < 1e-6
    assert model.degrees == pytest.approx(truth.degrees, abs=1e-6)
    assert np.sort(model.connectivity, None) == pytest.approx(
        np.sort(truth.connectivity, None), abs=1e-6
    )


@pytest.mark.parametrize(("n_nodes", "n_shared"), [(120, 0), (120, 2), (120, 3), (400, 2)])
def test_oracle_equals_the_dense_reference_with_a_k_for_each_network(n_nodes, n_shared):
    net = ln.simulate.tdcmm(n_nodes, 4, 3, 2, mean_degree=n_nodes / 4, seed=3).network
    ranks = dict(zip(net.layers, [3, 3, 4, 3, 5] if n_nodes < 200 else [3] * 5, strict=True))
    fit = ln.transfer(net, "target", None, ranks, n_shared, "oracle")
    shared, private = references.oracle_subspaces(dense(net), list(ranks.values()), n_shared)
    assert subspace_distance(fit.shared, shared) < 5e-3
    assert subspace_distance(fit.private, private) < 5e-3
    if n_shared:
        projector = references.projector(dense(net)[2], ranks["source-2"])
        score = np.trace(shared.T @ projector @ shared) / n_shared
        assert fit.sources.loc["source-2", "score"] == pytest.approx(score, abs=1e-3)


def test_the_sketch_is_near_the_exact_subspace_but_not_equal_to_it():
    truth = ln.simulate.tdcmm(200, 30, 3, 2, seed=0)
    bases = [references.top(matrix, 3)[1] for matrix in dense(truth.network)]
    exact, sketch = (shared_subspace(bases, 2, solver) for solver in ("exact", "sketch"))
    true = np.column_stack([truth.degrees, truth.loadings[:, 0]])
    assert 1e-6 < subspace_distance(sketch, exact) < 0.15
    assert subspace_distance(sketch, true) < 0.5 * subspace_distance(bases[0], truth.loadings)


@pytest.mark.parametrize("tau", [0.3, 0.6, 1.5])
def test_source_selection_equals_the_dense_reference(tau):
    truth = ln.simulate.tdcmm(150, 9, 3, 2, scenario="S3", mean_degree=45, seed=1)
    matrices = dense(truth.network)
    pool = non_oracle.Pool([references.top(matrix, 3)[1] for matrix in matrices], 2)
    candidates = [
        references.truncated_sources(matrices, 3, 2, tau, np.flatnonzero(start))
        for start in pool.starts()
    ]
    assert np.flatnonzero(non_oracle.select_sources(pool, tau)).tolist() in candidates


@pytest.mark.parametrize("scenario", ["S1", "S2"])
def test_more_sources_lower_the_error(scenario):
    errors = []
    for seed in range(4):
        truth = ln.simulate.tdcmm(120, 20, 3, 2, scenario=scenario, seed=seed)
        net = truth.network
        fits = [ln.fit_memberships(net, "target", 3, "mixed-score")]
        fits += [ln.transfer(net, "target", truth.useful[:m], 3, 2, "oracle") for m in (3, 20)]
        errors.append([error(fit, truth) for fit in fits])
    alone, few, many = np.mean(errors, axis=0)
    assert alone > few > many


def test_non_oracle_survives_a_harmful_majority():
    ratios = []
    for seed in range(3):
        truth = ln.simulate.tdcmm(200, 12, 3, 2, scenario="S3", n_harmful=8, seed=seed)
        told = ln.transfer(truth.network, "target", truth.useful, 3, 2, "oracle")
        chosen = ln.transfer(truth.network, "target", None, 3, 2, "non-oracle")
        ratios.append(error(chosen, truth) / error(told, truth))
        assert set(chosen.sources["score"].nlargest(4).index) == set(truth.useful)
    assert np.mean(ratios) <= 1.1


def test_non_oracle_can_use_no_source():
    truth = ln.simulate.tdcmm(200, 6, 3, 3, scenario="S3", n_harmful=6, seed=0)
    fit = ln.transfer(truth.network, "target", None, 3, 3, "non-oracle")
    assert not fit.sources["used"].any()


def test_hidden_pairs_do_not_reach_the_fit_that_is_scored_on_them():
    net = ln.simulate.tdcmm(80, 3, seed=0).network
    matrix = dense(net)[0]
    hidden = folds_for(net.stack.fetch(0), 0).of(*np.indices(matrix.shape)) == 0
    flipped = ln.Multiplex.from_matrices([np.where(hidden, 1 - matrix, matrix)])
    bases = [next(fold_fits(each.stack.fetch(0), 3, 0)).basis for each in (net, flipped)]
    assert np.array_equal(*bases)


def test_a_fold_is_not_read_as_absent_edges():
    cliques = np.kron(np.eye(2), np.ones((60, 60)))
    fit = next(fold_fits(ln.Multiplex.from_matrices([cliques]).stack.fetch(0), 2, 0))
    # Read as zeros, the fold would lower every prediction by a fifth, for an error of 0.02.
    assert fit.error(fit.basis[:, :0]) < 0.001


def test_a_node_with_no_edge_in_the_target_is_placed_by_the_sources():
    truth = ln.simulate.tdcmm(150, 10, 3, 3, mean_degree=40, seed=5)
    node = int((truth.memberships.max(axis=1) * truth.degrees).argmax())
    matrices = dense(truth.network)
    matrices[0][node] = matrices[0][:, node] = 0
    net = ln.Multiplex.from_matrices([sparse.block_diag([each, [[0]]]) for each in matrices])
    fit = ln.transfer(net, 0, None, 3, 3, "oracle")
    mates = np.flatnonzero(truth.memberships @ truth.memberships[node] == 1)
    assert fit.communities[node] == fit.communities[mates].mode()[0]
    assert fit.memberships.loc[150].isna().all()
