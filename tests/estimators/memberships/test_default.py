import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag

import laminet as ln
from laminet.estimators.memberships.operators import fit_embedding, fit_operator
from laminet.linalg.eigen import top_eigenpairs
from laminet.metrics import membership_error, misassigned, probability_error


def errors(planted, count, method):
    fit = ln.fit_memberships(planted.network, n_communities=count, method=method)
    return np.array(
        [
            membership_error(fit.memberships, planted.memberships),
            probability_error(fit.probabilities(), planted.probabilities()),
        ]
    )


@pytest.mark.parametrize(
    ("count", "settings", "most"),
    [
        (3, {"mean_degree": 40}, 0.9),
        (5, {"mean_degree": 100, "between": 0.1}, 0.9),
        (3, {"mean_degree": 8, "between": 0.03, "pure_share": 0.9}, 0.7),
        (3, {"mean_degree": 60, "degree_spread": 30}, 0.9),
        (3, {"mean_degree": 200, "pure_share": 0.05, "between": 0.1}, 0.8),
        (2, {"mean_degree": 60, "between": 4}, 0.95),
        (16, {"mean_degree": 110, "between": 0.03, "degree_spread": 1}, 0.8),
    ],
)
def test_beats_mixed_score_on_planted_networks(count, settings, most):
    planted = ln.simulate.dcmm(1200, count, seed=3, **settings)
    ratios = errors(planted, count, "auto") / errors(planted, count, "mixed-score")
    assert ratios[0] < most
    assert ratios[1] < 1


@pytest.mark.parametrize("between", [0.2, 3])
@pytest.mark.parametrize(("count", "pure_share"), [(2, 0.3), (3, 0.1), (6, 0.5)])
def test_exact_probabilities_give_back_the_parameters(count, pure_share, between):
    planted = ln.simulate.dcmm(400, count, pure_share=pure_share, between=between, mean_degree=20)
    exact = planted.loadings @ planted.connectivity @ planted.loadings.T
    fit = fit_operator(exact, count)
    assert membership_error(fit.memberships, planted.memberships) < 0.005
    assert fit.degrees == pytest.approx(planted.degrees, rel=0.01)
    assert np.sort(fit.connectivity, None) == pytest.approx(
        np.sort(planted.connectivity, None), abs=0.02
    )


def test_a_smooth_estimate_learns_the_scale_of_its_noise():
    planted = ln.simulate.dcmm(800, 3, mean_degree=100)
    edges = planted.network.matrix(0).toarray()
    pairs = top_eigenpairs(edges, 3)
    first, second = (
        fit_embedding(pairs.vectors, pairs.values, 3, counts=factor * edges.sum(axis=1))
        for factor in (1, 1000)
    )
    assert first.memberships == pytest.approx(second.memberships, abs=1e-3)
    paper = ln.fit_memberships(planted.network, n_communities=3, method="mixed-score")
    assert membership_error(first.memberships, planted.memberships) < membership_error(
        paper.memberships, planted.memberships
    )


def test_rows_with_no_count_have_no_membership():
    planted = ln.simulate.dcmm(100, 2)
    counts = np.append(np.zeros(5), np.ones(95))
    fit = fit_operator(planted.probabilities(), 2, counts=counts)
    assert np.isnan(fit.memberships[:5]).all()
    assert not fit.degrees[:5].any()
    assert membership_error(fit.memberships[5:], planted.memberships[5:]) < 0.05


def test_a_node_with_one_edge_is_less_sure_than_one_with_many():
    planted = ln.simulate.dcmm(300, 2, pure_share=1, between=0.3, mean_degree=50)
    edges = np.pad(planted.network.matrix(0).toarray(), (0, 2))
    side = np.flatnonzero(planted.memberships[:, 0])
    edges[300, side[0]] = edges[301, side[:30]] = 1
    fit = ln.fit_memberships(ln.Multiplex.from_matrices([edges]), n_communities=2)
    sure = fit.memberships[fit.communities[side[0]]]
    assert 0.5 < sure[300] < 0.9
    assert sure[301] > 0.97


def test_two_sides_with_no_edges_within_them_are_found():
    across = np.random.default_rng(0).random((60, 40)) < 0.3
    edges = np.block([[np.zeros((60, 60)), across], [across.T, np.zeros((40, 40))]])
    fit = ln.fit_memberships(ln.Multiplex.from_matrices([edges]))
    assert misassigned(fit.communities, np.arange(100) < 60) == 0
    assert fit.probabilities()[:60, 60:].mean() == pytest.approx(0.3, abs=0.03)
    assert fit.probabilities()[:60, :60].mean() < 0.02


def test_a_community_that_is_a_twentieth_of_the_nodes_is_found():
    labels = np.repeat([0, 1, 2], [600, 350, 50])
    chances = np.where(labels[:, None] == labels, np.array([0.05, 0.08, 0.4])[labels], 0.008)
    edges = np.triu(np.random.default_rng(1).random(chances.shape) < chances, 1)
    fit = ln.fit_memberships(ln.Multiplex.from_matrices([edges]))
    assert misassigned(fit.communities, labels) < 0.005


@pytest.mark.parametrize(
    ("name", "count", "most"), [("polblog", 2, 56), ("simmons", 4, 127), ("caltech", 8, 100)]
)
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_labelled_networks(data, name, count, most, seed):
    edges, labels = (
        np.loadtxt(data / "labelled" / f"{name}_{part}.csv", int, delimiter=",", skiprows=1)
        for part in ("edges", "labels")
    )
    matrix = np.zeros((len(labels), len(labels)))
    matrix[tuple(edges.T)] = 1
    fit = ln.fit_memberships(ln.Multiplex.from_matrices([matrix]), None, count, seed=seed)
    assert round(misassigned(fit.communities, labels[:, 1]) * len(labels)) <= most


@st.composite
def awkward_networks(draw):
    """Cliques, stars, paths, weighted scraps and isolated nodes, side by side."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    shapes = {
        "clique": lambda n: np.ones((n, n)),
        "star": lambda n: np.eye(n)[0][:, None] * np.ones(n),
        "path": lambda n: np.eye(n, k=1),
        "random": lambda n: rng.random((n, n)) < 0.3,
        "weighted": lambda n: rng.pareto(1, (n, n)),
        "empty": lambda n: np.zeros((n, n)),
    }
    parts = st.tuples(st.sampled_from(list(shapes)), st.integers(2, 14))
    blocks = [shapes[shape](size) for shape, size in draw(st.lists(parts, min_size=1, max_size=4))]
    upper = np.triu(block_diag(*blocks), 1).astype(float)
    upper[np.triu(rng.random(upper.shape) < draw(st.sampled_from([0, 0, 0.4])), 1)] = np.nan
    upper[0, 1] = 1
    return upper + upper.T


@given(awkward_networks(), st.none() | st.integers(1, 6))
def test_any_network_gives_a_valid_model_or_a_refusal(matrix, count):
    net = ln.Multiplex.from_matrices([matrix])
    try:
        fit = ln.fit_memberships(net, n_communities=count)
    except ln.LaminetError as error:
        assert f"is {count}, but can be at most" in str(error)
        return
    placed = fit.memberships.dropna()
    assert placed.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (placed >= 0).all(axis=None)
    assert np.nansum(matrix, axis=1)[placed.index].all()
    assert (fit.degrees > 0).tolist() == fit.communities.notna().tolist()
    assert np.isfinite(fit.probabilities()).all()
    assert fit.connectivity.to_numpy() == pytest.approx(fit.connectivity.to_numpy().T)
