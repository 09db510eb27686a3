"""The default transfer, against planted truth and real networks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import laminet as ln
from laminet.core.match import match_communities
from laminet.metrics import adjusted_rand, brier_score, membership_error, probability_error


def error(fit, truth):
    return probability_error(fit.probabilities(), truth.probabilities())


def dense_layers(truth):
    return [matrix.toarray() for matrix in truth.network.to_matrices()]


def fit_first(layers, **options):
    return ln.transfer(ln.Multiplex.from_matrices(layers), 0, **{"n_communities": 3, **options})


def blank(matrix, nodes, value=np.nan):
    matrix[nodes] = matrix[:, nodes] = value


def symmetric(upper):
    return np.triu(upper, 1) + np.triu(upper, 1).T


@pytest.fixture(scope="module")
def shared():
    return ln.simulate.tdcmm(200, 8, 3, 3, seed=31)


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ((75, 40, 3, 3), {}),
        ((300, 4, 3, 2), {}),
        ((300, 10, 4, 3), {"scenario": "S2"}),
        ((300, 12, 3, 2), {"scenario": "S3"}),
        ((300, 6, 3, 2), {"scenario": "S3", "n_harmful": 6}),
        ((500, 20, 3, 3), {"mean_degree": 6}),
        ((2_000, 10, 3, 2), {"mean_degree": 18}),
    ],
)
def test_it_beats_the_oracle_and_the_target_alone(sizes, options):
    truth = ln.simulate.tdcmm(*sizes, seed=30, **options)
    net, rank = truth.network, sizes[2]
    fit = ln.transfer(net, "target", n_communities=rank)
    oracle = ln.transfer(net, "target", truth.useful, rank, truth.n_shared, "oracle")
    alone = ln.fit_memberships(net, "target", rank)
    assert max(error(fit, truth), error(fit.dcmm, truth)) < error(oracle, truth)
    assert error(fit, truth) < error(alone, truth)
    assert fit.verdict.helped
    assert not fit.sources["edge_weight"].any()


def test_memberships_gain_and_harmful_sources_are_left_out():
    truth = ln.simulate.tdcmm(300, 12, 3, 3, scenario="S3", seed=32)
    fit = ln.transfer(truth.network, "target", n_communities=3)
    alone = ln.fit_memberships(truth.network, "target", 3)
    errors = [membership_error(each.memberships, truth.memberships) for each in (fit, alone)]
    assert errors[0] < 0.6 * errors[1]
    assert tuple(fit.sources.index[fit.sources["used"]]) == truth.useful
    assert fit.sources["weight"].sum() == pytest.approx(1, abs=0.1)
    assert "Borrowed from 4 of 12 sources" in str(fit)


@pytest.mark.parametrize("n_shared", [1, 2, 3])
def test_the_shared_and_private_parts_are_found(n_shared):
    truth = ln.simulate.tdcmm(500, 8, 3, n_shared, mean_degree=100, seed=33)
    fit = ln.transfer(truth.network, "target")
    assert (fit.n_communities, fit.n_shared) == (3, n_shared)
    basis = np.hstack([fit.shared, fit.private])
    np.testing.assert_allclose(basis.T @ basis, np.eye(3), atol=1e-8)


@pytest.mark.parametrize("n_sources", [0, 6])
def test_with_no_related_source_it_is_the_target_alone(shared, n_sources):
    others = dense_layers(ln.simulate.tdcmm(200, 6, seed=34))[:n_sources]
    net = ln.Multiplex.from_matrices([dense_layers(shared)[0], *others])
    fit, alone = ln.transfer(net, 0), ln.fit_memberships(net, 0)
    pd.testing.assert_frame_equal(fit.memberships, alone.memberships)
    np.testing.assert_allclose(fit.probabilities(), alone.probabilities(), atol=1e-12)
    assert not fit.sources["used"].any()
    assert "Transfer helped" not in str(fit)


def test_a_chance_direction_of_the_sources_does_not_displace_a_private_one():
    for seed in range(1_000, 1_006):
        truth = ln.simulate.tdcmm(300, 20, 3, 2, seed=seed)
        assert error(ln.transfer(truth.network, "target", n_communities=3), truth) < 0.12


def test_communities_within_the_noise_are_not_invented():
    truth = ln.simulate.tdcmm(300, 6, mean_degree=6, between=0.6, degree_spread=1, seed=45)
    flat = np.full((300, 300), truth.probabilities().mean())
    fit = ln.transfer(truth.network, "target", n_communities=3)
    assert error(fit, truth) < 1.5 * probability_error(flat, truth.probabilities())


def test_communities_are_borrowed_where_degrees_differ():
    rng = np.random.default_rng(35)
    blocks = np.arange(300) % 3
    chances = np.where(blocks[:, None] == blocks, 0.5, 0.15)
    thetas = np.exp(rng.uniform(-2, 0, (9, 300)))
    fit = fit_first([symmetric(rng.random((300, 300)) < chances * np.outer(t, t)) for t in thetas])
    assert adjusted_rand(fit.communities, blocks) > 0.97
    assert np.corrcoef(fit.degrees, thetas[0])[0, 1] > 0.9


def test_edges_that_persist_are_borrowed_from_the_source_that_has_them(shared):
    layers, rng = dense_layers(shared), np.random.default_rng(36)
    layers[3] = np.where(symmetric(rng.random((200, 200)) < 0.7), layers[0], layers[3])
    fit = fit_first(layers)
    assert fit.sources.loc[3, "edge_weight"] == pytest.approx(0.7, abs=0.05)
    assert fit.sources["edge_weight"].drop(3).sum() < 0.05
    loadings = fit.memberships.mul(fit.degrees, axis=0).to_numpy()
    model = np.clip(loadings @ fit.connectivity.to_numpy() @ loadings.T, 0, 1)
    np.testing.assert_allclose(fit.dcmm.probabilities(), model)
    assert error(fit.dcmm, shared) < 0.2 < error(fit, shared)
    pairs = rng.integers(200, size=(50, 2))
    np.testing.assert_allclose(fit.predict(pairs), fit.probabilities()[tuple(pairs.T)], atol=1e-7)


@pytest.mark.parametrize("pattern", ["scattered", "block"])
def test_unobserved_pairs_are_not_read_as_absent(shared, pattern):
    layers, half = dense_layers(shared), np.arange(200) < 100
    scattered = symmetric(np.random.default_rng(37).random((200, 200)) < 0.5)
    hidden = scattered if pattern == "scattered" else half[:, None] != half
    layers[0][hidden] = np.nan
    found, true = fit_first(layers).probabilities()[hidden], shared.probabilities()[hidden]
    assert found.mean() == pytest.approx(true.mean(), rel=0.05)
    assert np.linalg.norm(found - true) < 0.15 * np.linalg.norm(true)


@pytest.mark.parametrize("value", [np.nan, 0])
def test_a_node_absent_from_the_target_is_placed_by_the_sources(shared, value):
    layers = dense_layers(shared)
    blank(layers[0], np.arange(40), value)
    for layer in layers:
        blank(layer, [199], value)
    fit = fit_first(layers)
    assert membership_error(fit.memberships[:40], shared.memberships[:40]) < 0.2
    assert fit.memberships.loc[199].isna().all()
    assert fit.degrees[199] == 0
    assert ((fit.probabilities()[199, :199] > 0) == np.isnan(value)).all()
    # Unobserved nodes are as active as the sources say; isolated ones are not.
    activity = fit.probabilities()[:40].sum() / shared.probabilities()[:40].sum()
    assert activity == pytest.approx(1 if np.isnan(value) else 0, abs=0.15)
    assert "Placed 40 nodes with no edge in the target" in str(fit)


@pytest.mark.parametrize("coverage", ["at random", "the same half"])
def test_sources_may_cover_only_some_nodes(shared, coverage):
    layers, rng = dense_layers(shared), np.random.default_rng(38)
    for layer in layers[1:]:
        blank(layer, rng.random(200) < 0.4 if coverage == "at random" else np.arange(100))
    alone = ln.fit_memberships(shared.network, "target", 3)
    assert error(fit_first(layers), shared) < 0.9 * error(alone, shared)


def test_weighted_directed_layers_need_no_rule(shared):
    rng = np.random.default_rng(39)
    means = 20 * shared.probabilities()
    fit = fit_first([rng.poisson(means) * rng.lognormal(0, 1, means.shape) for _ in range(6)])
    pure = shared.memberships.max(axis=1) == 1
    assert adjusted_rand(fit.communities[pure], shared.memberships[pure].argmax(axis=1)) == 1
    assert fit.weighted


def test_sources_reveal_communities_that_the_target_hides():
    truth = ln.simulate.tdcmm(1_000, 10, 3, 3, mean_degree=8, seed=40)
    assert ln.fit_memberships(truth.network, "target").n_communities < 3
    fit = ln.transfer(truth.network, "target")
    assert fit.n_communities == 3
    evidence = fit.evidence["n_communities"]
    assert (evidence["eigenvalue"].abs() > evidence["noise"]).sum() == 3


def test_one_community_is_a_possible_answer():
    truth = ln.simulate.tdcmm(200, 5, 1, seed=41)
    fit = ln.transfer(truth.network, "target")
    assert fit.n_communities == 1
    assert fit.verdict.helped


@pytest.mark.parametrize("method", ["oracle", "non-oracle"])
@pytest.mark.parametrize("n_shared", [1, 2, 3])
def test_the_papers_methods_choose_their_sizes(method, n_shared):
    scenario = "S1" if method == "oracle" else "S3"
    truth = ln.simulate.tdcmm(400, 9, 3, n_shared, scenario=scenario, mean_degree=90, seed=42)
    fit = ln.transfer(truth.network, "target", method=method)
    assert (fit.n_communities, fit.n_shared) == (3, n_shared)
    assert fit.evidence["n_shared"]["held_out_error"].idxmin() == n_shared


def test_n_shared_bounds_what_the_default_borrows(shared):
    fits = [ln.transfer(shared.network, "target", None, 3, bound) for bound in (0, 1, 3)]
    assert [fit.n_shared for fit in fits] == [0, 1, 3]
    assert error(fits[0], shared) > error(fits[1], shared) > error(fits[2], shared)


def test_summaries_serve_as_well_as_dense_sources(shared, tmp_path):
    net, names = shared.network, shared.network.layers[1:]
    summaries = [ln.summarize(net, name, 3) for name in names]
    for summary in summaries[:2]:
        summary.save(tmp_path / f"{summary.name}.npz")
    given = [tmp_path / "source-1.npz", str(tmp_path / "source-2.npz"), *summaries[2:]]
    for method in ("auto", "oracle"):
        fit = ln.transfer(net.select(layers=["target"]), "target", given, method=method)
        whole = ln.transfer(net, "target", method=method)
        assert error(fit, shared) == pytest.approx(error(whole, shared), rel=0.15)
        assert fit.sources.index.tolist() == names.tolist()
    mixed = ln.transfer(net, "target", [summaries[0], "source-5"], {"target": 3, "source-5": 2})
    assert mixed.sources.index.tolist() == ["source-5", "source-1"]
    with pytest.raises(ln.LaminetError, match="name of another source"):
        ln.transfer(net, "target", ["source-1", summaries[0]])


@pytest.mark.parametrize("method", ["auto", "oracle"])
def test_intervals_hold_the_truth_and_pure_nodes_are_stable(method):
    truth = ln.simulate.tdcmm(150, 4, 3, 3, seed=43)
    fit = ln.transfer(truth.network, "target", None, 3, 3, method, n_resamples=10)
    order = match_communities(truth.memberships, fit.memberships.to_numpy())[1]
    lower, upper = fit.lower.to_numpy()[:, order], fit.upper.to_numpy()[:, order]
    assert np.mean((lower <= truth.memberships) & (truth.memberships <= upper)) > 0.7
    assert np.mean(upper - lower) < 0.35
    largest = truth.memberships.max(axis=1)
    assert fit.stability[largest == 1].mean() > 0.98 > fit.stability[largest < 0.5].mean()


def test_a_fit_is_saved_with_its_blend(tmp_path):
    net = ln.datasets.food_trade_by_year().binarize(top_k=5)
    fit = ln.transfer(net, 2021, n_communities=3)
    fit.save(tmp_path)
    loaded = ln.load(tmp_path, net=net)
    assert loaded.verdict == fit.verdict
    np.testing.assert_allclose(loaded.probabilities(), fit.probabilities(), atol=1e-6)
    pd.testing.assert_frame_equal(loaded.missing_links(), fit.missing_links())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shared_solver": "exact"}, "is for the methods"),
        ({"n_communities": 3, "n_shared": 4}, "at most 3"),
        ({"sources": ["source-99"]}, "source-99"),
    ],
)
def test_bad_arguments_are_named(shared, options, message):
    with pytest.raises(ln.LaminetError, match=message):
        ln.transfer(shared.network, "target", **options)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(3, 30), st.integers(1, 4), st.sampled_from([None, 1, 3]))
def test_any_network_gives_a_valid_fit(seed, n_nodes, n_layers, rank):
    rng, shape = np.random.default_rng(seed), (n_nodes, n_nodes)
    base, layers = rng.random(shape), []
    for _ in range(n_layers):
        edges = (base if rng.random() < 0.4 else rng.random(shape)) < rng.choice([0.03, 0.3, 1])
        layer = symmetric(edges * (rng.exponential(size=shape) if rng.random() < 0.3 else 1.0))
        layer[symmetric(rng.random(shape) < rng.choice([0, 0, 0.3, 0.8]))] = np.nan
        blank(layer, rng.random(n_nodes) < rng.choice([0, 0.3]))
        layers.append(layer)
    evident = np.nansum(layers, axis=(0, 1)) > 0
    assume(np.nansum(layers[0]) > 0 and evident.sum() > 3)
    fit = fit_first(layers, n_communities=rank)
    matrix = fit.probabilities()
    assert ((matrix >= 0) & (matrix <= 1)).all()
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-12)
    np.testing.assert_allclose(fit.memberships.sum(axis=1), evident)
    unobserved = np.isnan(layers[0]) & ~np.eye(n_nodes, dtype=bool)
    np.testing.assert_array_equal(matrix[~evident] > 0, unobserved[~evident])
    assert (matrix[unobserved] > 0).all()
    assert np.isfinite(fit.sources.to_numpy(float)).all()


def brier_scores(net, targets):
    """Of the default, the paper's method and the mean of the sources, on a fifth of the pairs."""
    rows, columns = np.triu_indices(len(net.nodes), 1)
    held = np.random.default_rng(44).random(len(rows)) < 0.2
    rows, columns, scores = rows[held], columns[held], []
    pairs = list(zip(net.nodes[rows], net.nodes[columns], strict=True))
    values = pd.DataFrame({name: net.matrix(name).toarray()[rows, columns] for name in net.layers})
    for target in targets:
        hidden = net.mark_unobserved(target, pairs=pairs)
        fits = ln.transfer(hidden, target), ln.transfer(hidden, target, None, 3, 2, "non-oracle")
        predictions = (
            *(fit.predict(pairs) for fit in fits),
            values.drop(columns=target).mean(axis=1),
        )
        scores.append([brier_score(each, values[target]) for each in predictions])
    return np.mean(scores, axis=0)


def test_trade_is_predicted_from_nearby_years():
    net = ln.datasets.food_trade_by_year().binarize(top_k=5)
    default, paper, mean = brier_scores(net, ["2001", "2006", "2014", "2019"])
    assert default < min(0.6 * paper, mean)
    assert ln.transfer(net, 2016).sources["edge_weight"].idxmax() in ("2015", "2017")


def test_citations_are_predicted_better_than_by_the_mean(data):
    net = ln.read(data / "journals/journal_citations.csv.gz").binarize(top_k=5)
    default, paper, mean = brier_scores(net, ["2012", "2019"])
    assert default < min(paper, mean)


def test_one_slice_of_school_contacts_gives_the_classes(data):
    names = ["time", "from", "to", "from class", "to class"]
    contacts = pd.read_csv(data / "school/Primary_School.csv.gz", sep="\t", names=names)
    net = ln.read(contacts[["from", "to"]].assign(layer=contacts["time"] // 1_200))
    classes = contacts.groupby("from")["from class"].first().loc[lambda c: c != "Teachers"]
    fits = [ln.transfer(net, layer, n_communities=10) for layer in net.layers[2::10]]
    assert np.median([adjusted_rand(f.communities[classes.index], classes) for f in fits]) >= 0.9


def test_the_target_is_refused_as_its_own_only_source():
    with pytest.raises(ln.LaminetError, match="only source is the target"):
        ln.transfer(ln.datasets.food_trade_by_year(), 2019, sources=[2019])
