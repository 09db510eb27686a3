"""The default layer clustering, against planted truth and real networks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import laminet as ln
from laminet.metrics import adjusted_rand, community_error, misassigned

SPARSEST = {"low": 0, "high": 0.006}


def dense_layers(truth):
    return [matrix.toarray() for matrix in truth.network.to_matrices()]


def assert_recovered(fit, truth, layers=0.04, nodes=0.04):
    assert misassigned(fit.groups, truth.groups) <= layers
    assert community_error(fit.communities, truth.communities) <= nodes


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ((40, 50, 3, 3), {}),
        ((1000, 60, 3, 4), SPARSEST),
        ((1000, 60, 3, 4), {**SPARSEST, "degree_spread": 10}),
        ((300, 45, 3, 3), {"low": 0.02, "high": 0.06, "omega": 2}),
    ],
)
def test_groups_and_communities_are_found_where_ssc_fails_or_layers_are_sparse(sizes, options):
    truth = ln.simulate.dimple(*sizes, seed=11, **options)
    assert_recovered(ln.cluster_layers(truth.network, *sizes[2:]), truth)


def custom(block, activity, groups, n=300, k=3, seed=0):
    """Layers with block matrices `block(rng)` and node activities `activity(rng)`."""
    rng = np.random.default_rng(seed)
    labels, layers = rng.integers(k, size=(n, max(groups) + 1)), []
    for group in groups:
        z, theta = labels[:, group], activity(rng) * np.ones(n)
        P = np.outer(theta, theta) * block(rng)[np.ix_(z, z)]
        A = np.triu(rng.random((n, n)) < P, 1)
        layers.append(A | A.T)
    return ln.Multiplex.from_matrices(layers), labels


def random_block(rng):
    half = rng.uniform(0.01, 0.08, (3, 3))
    return half + half.T


@pytest.mark.parametrize(
    ("block", "activity", "counts"),
    [
        pytest.param(
            lambda r: 0.04 + r.choice([-0.035, 0.05]) * np.eye(3),
            lambda r: 1,
            (12, 12, 12),
            id="equal degrees and either sign",
        ),
        pytest.param(
            lambda r: 0.05 + 0.07 * np.eye(3),
            lambda r: 10 ** r.random(300) / 4,
            (12, 12, 12),
            id="degrees drawn afresh in each layer",
        ),
        pytest.param(
            lambda r: random_block(r) * 8 ** r.random() / 2,
            lambda r: 1,
            (30, 12, 6),
            id="unequal densities and groups",
        ),
    ],
)
def test_other_generators(block, activity, counts):
    groups = np.repeat(range(3), counts)
    net, labels = custom(block, activity, groups)
    fit = ln.cluster_layers(net)
    assert fit.n_communities.tolist() == [3, 3, 3]
    assert misassigned(fit.groups, groups) <= 0.05
    assert community_error(fit.communities, labels) <= 0.03


@pytest.mark.parametrize(
    "counts", [[1], [2], [6], [2, 2], [2, 4, 6], [5, 5, 5, 5], [3] * 10], ids=str
)
def test_sizes_are_chosen(counts):
    truth = ln.simulate.dimple(150, 14 * len(counts), len(counts), counts, low=0.1, high=0.6)
    fit = ln.cluster_layers(truth.network)
    assert sorted(fit.n_communities) == counts
    assert fit.evidence["n_groups"].iloc[:, 0].idxmax() == fit.settings["n_groups"] == len(counts)
    assert fit.evidence["n_communities"].idxmax().tolist() == fit.n_communities.tolist()


@pytest.mark.parametrize(("n", "n_layers", "density"), [(10, 50, 0.5), (20, 200, 0.3)])
def test_noise_in_many_small_layers_has_no_groups_or_communities(n, n_layers, density):
    noise = ln.simulate.dimple(n, n_layers, 1, 1, low=density, high=density).network
    assert ln.cluster_layers(noise).n_communities.tolist() == [1]


def test_small_counts_in_many_layers_do_not_add_up_to_communities():
    noise = ln.simulate.dimple(40, 600, 1, 1, low=0.1, high=0.1).network
    assert ln.cluster_layers(noise, 1).n_communities.tolist() == [1]


def test_sizes_are_chosen_from_many_layers_with_few_edges():
    truth = ln.simulate.dimple(60, 300, low=0, high=0.1)
    fit = ln.cluster_layers(truth.network)
    assert fit.n_communities.tolist() == [3, 3, 3]
    assert_recovered(fit, truth, layers=0.12)


@pytest.mark.parametrize("seed", range(3))
def test_groups_of_few_layers_are_not_taken_for_one_with_crossed_communities(seed):
    groups = np.arange(8) % 3
    net, _ = custom(lambda r: 0.1 + np.diag(r.uniform(0.1, 0.4, 3)), lambda r: 1, groups, seed=seed)
    fit = ln.cluster_layers(net)
    assert fit.n_communities.tolist() == [3, 3, 3]
    assert misassigned(fit.groups, groups) == 0


@pytest.mark.parametrize("seed", range(3))
def test_groups_with_degrees_of_their_own_are_kept_apart(seed):
    options = {**SPARSEST, "degree_spread": 10}
    parts = [ln.simulate.dimple(1000, 20, 1, 3, seed=3 * seed + g, **options) for g in range(3)]
    layers = [matrix for part in parts for matrix in part.network.to_matrices()]
    fit = ln.cluster_layers(ln.Multiplex.from_matrices(layers))
    assert fit.n_communities.tolist() == [3, 3, 3]
    assert misassigned(fit.groups, np.repeat(range(3), 20)) <= 0.04


@pytest.mark.parametrize("seed", range(3))
def test_groups_that_differ_in_a_fifth_of_their_nodes_are_kept_apart(seed):
    truth, rng = ln.simulate.dimple(80, 60, 1, seed=seed), np.random.default_rng(seed)
    orders, groups = np.tile(np.arange(80), (3, 1)), np.arange(60) % 3
    for order in orders[1:]:
        moved = rng.choice(80, 24, replace=False)
        order[moved] = np.roll(moved, 1)
    layers = [A[orders[g]][:, orders[g]] for A, g in zip(dense_layers(truth), groups, strict=True)]
    assert misassigned(ln.cluster_layers(ln.Multiplex.from_matrices(layers)).groups, groups) <= 0.04


@pytest.mark.parametrize("method", ["auto", "ssc", "spectral"])
@pytest.mark.parametrize(("n", "density"), [(40, 0.5), (1000, 0.003)])
def test_sizes_forced_on_noise_get_even_odds(method, n, density):
    noise = ln.simulate.dimple(n, 45, 1, 1, low=density, high=density).network
    fit = ln.cluster_layers(noise, 3, 3, method)
    for placements in (fit.placements, fit.assign(noise)):
        assert placements["confidence"].dropna().to_numpy() == pytest.approx(1 / 3)
        assert "assigned" not in set(placements["status"])
    assert fit.community_confidence.max().tolist() == pytest.approx([1 / 3] * 3, abs=1e-5)


@pytest.mark.parametrize("method", ["ssc", "spectral"])
def test_the_papers_methods_take_the_chosen_sizes_and_keep_their_own_labels(method):
    truth = ln.simulate.dimple(150, 24, 2, 3, low=0.1, high=0.6, omega=0.4)
    chosen = ln.cluster_layers(truth.network, method=method)
    given = ln.cluster_layers(truth.network, 2, 3, method)
    assert chosen.groups.equals(given.groups)
    assert chosen.communities.equals(given.communities)
    assert set(chosen.evidence) == {"n_groups", "n_communities"}
    assert given.evidence == {}


def test_a_group_takes_the_number_of_communities_given_for_its_layers():
    truth = ln.simulate.dimple(150, 24, 2, [3, 5], low=0.1, high=0.6)
    by_layer = {layer: [3, 5][group] for layer, group in enumerate(truth.groups)}
    assert_recovered(ln.cluster_layers(truth.network, None, by_layer), truth, 0, 0)


@pytest.mark.parametrize("gap", ["pairs", "nodes", "the same nodes", "heavy weights"])
def test_unobserved_parts_and_weights(gap):
    truth, rng = ln.simulate.dimple(150, 36, low=0.1, high=0.5), np.random.default_rng(0)
    layers = dense_layers(truth)
    for number, A in enumerate(layers):
        noise = np.triu(rng.random(A.shape), 1)
        noise += noise.T
        if gap == "pairs":
            A[noise > 0.6] = np.nan
        elif gap == "heavy weights":
            A /= noise**2 + 1e-9
        else:
            gone = noise[0] < 0.3 if gap == "nodes" else np.arange(150) < 60 * (number % 2)
            A[gone] = A[:, gone] = np.nan
    fit = ln.cluster_layers(ln.Multiplex.from_matrices(layers))
    assert fit.n_communities.tolist() == [3, 3, 3]
    assert_recovered(fit, truth)


def test_communities_that_show_only_in_the_weights():
    truth, rng = ln.simulate.dimple(90, 24, 2), np.random.default_rng(0)
    labels = np.asarray(truth.communities).T[truth.groups]
    means = [10 * B[np.ix_(z, z)] for B, z in zip(truth.block_matrices, labels, strict=True)]
    upper = [np.triu(1 + rng.poisson(mean), 1) for mean in means]
    assert_recovered(ln.cluster_layers(ln.Multiplex.from_matrices(upper)), truth, 0, 0)


@pytest.mark.parametrize("seed", range(2))
def test_structure_that_only_the_plain_sum_shows_is_found_among_many_nodes(seed):
    truth = ln.simulate.dimple(10_000, 16, 2, 2, low=2e-4, high=2e-4, omega=0.25, seed=seed)
    assert_recovered(ln.cluster_layers(truth.network, 2, 2), truth, 0, 0.05)


def test_communities_are_found_where_the_subspace_is_faint():
    truths = [ln.simulate.dimple(10_000, 8, 1, 3, low=0, high=4e-4, seed=s) for s in (1, 3)]
    fits = [ln.cluster_layers(truth.network, 1, 3) for truth in truths]
    errors = [
        community_error(f.communities, t.communities) for f, t in zip(fits, truths, strict=True)
    ]
    assert np.mean(errors) < 0.1  # chance is 2/3


@pytest.mark.parametrize("sizes", [(), (3, 3)])
def test_copies_of_a_layer_change_nothing(sizes):
    layers = ln.simulate.dimple(300, 45, low=0.02, high=0.08).network.to_matrices()
    rows = [*range(45), *[0] * 5, 7]
    fit = ln.cluster_layers(ln.Multiplex.from_matrices(layers), *sizes)
    copied = ln.cluster_layers(ln.Multiplex.from_matrices([layers[at] for at in rows]), *sizes)
    assert copied.placements.equals(fit.placements.iloc[rows].set_axis(copied.groups.index))
    assert copied.communities.equals(fit.communities)


def test_copies_form_groups_where_they_are_all_there_is():
    layers = ln.simulate.dimple(90, 2, 2, low=0.6, omega=0.1).network.to_matrices()
    assert ln.cluster_layers(ln.Multiplex.from_matrices(layers * 3)).groups.tolist() == [0, 1] * 3


def test_nodes_without_evidence_get_no_label():
    truth = ln.simulate.dimple(80, 10, 1, omega=0.3)
    layers = [np.pad(A, (0, 3)) for A in dense_layers(truth)]
    for A in layers:
        A[80, 81] = A[81, 80] = 1
    fit = ln.cluster_layers(ln.Multiplex.from_matrices(layers))
    assert misassigned(fit.communities[0][:80], np.asarray(truth.communities)[:, 0]) == 0
    for table in (fit.communities, fit.community_confidence, fit.memberships(0)):
        assert table.iloc[80:].isna().all(axis=None)


def test_the_order_of_nodes_and_layers_changes_nothing():
    truth, rng = ln.simulate.dimple(50, 30, seed=3), np.random.default_rng(0)
    nodes, layers = rng.permutation(50), dense_layers(truth)
    shuffled = {int(at): layers[at][np.ix_(nodes, nodes)] for at in rng.permutation(30)}
    fit = ln.cluster_layers(truth.network)
    other = ln.cluster_layers(ln.Multiplex.from_matrices(shuffled, nodes))
    assert misassigned(other.groups.sort_index(), fit.groups) == 0
    assert community_error(other.communities.sort_index(), fit.communities) == 0
    assert other.confidence.sort_index().tolist() == pytest.approx(fit.confidence.tolist())
    assert other.assign(truth.network)["group"].equals(other.groups.sort_index())


@given(st.integers(0, 10_000), st.sampled_from([None, 1, 2]), st.sampled_from([None, 1, 3]))
def test_any_small_network_gets_a_coherent_result(seed, n_groups, n_communities):
    rng = np.random.default_rng(seed)
    n, n_layers = rng.integers(4, 15), rng.integers(2, 8)
    layers = (rng.random((n_layers, n, n)) < rng.choice([0, 0.1, 0.5, 1], (n_layers, 1, 1))) * 1.0
    layers[rng.random(layers.shape) < 0.1] = np.nan
    layers[:2, 0, 1] = 1
    fit = ln.cluster_layers(ln.Multiplex.from_matrices(list(layers)), n_groups, n_communities)
    assert fit.groups.dropna().unique().tolist() == list(range(n_groups or fit.n_groups))
    assert fit.confidence.between(0, 1 + 1e-9).equals(fit.groups.notna())
    assert fit.community_confidence.notna().equals(fit.communities.notna())
    assert fit.communities.nunique().tolist() == fit.n_communities.tolist()
    assert f"in {fit.n_groups} group" in str(fit)


def test_the_mice_fall_into_their_genotypes(data):
    weighted = ln.read(data / "mice" / "edgelists")
    genotypes = pd.read_csv(data / "mice" / "participants.csv", index_col=0)["genotype"]
    truth = genotypes[[name.split("_")[0] for name in weighted.layers]]
    for net in (weighted, weighted.binarize(density=0.2), weighted.binarize(density=0.1)):
        assert misassigned(ln.cluster_layers(net, 4).groups, truth) == 0
    assert misassigned(ln.cluster_layers(weighted).groups, truth) == 0
    fit = ln.cluster_layers(weighted.select(layers=weighted.layers[::2]), 4)
    found = fit.groups.reindex(weighted.layers).fillna(fit.assign(weighted)["group"])
    assert misassigned(found, truth) == 0


def test_food_products_of_one_kind_stay_together(data):
    groups = ln.cluster_layers(ln.read(data / "fao" / "fao_trade_multiplex.edges.gz"), 4).groups
    kinds = [
        ["Pastry", "Sugar_confectionery", "Beverages,_non_alcoholic", "Cereals,_breakfast"],
        ["Tomatoes", "Apricots", "Watermelons", "Peaches_and_nectarines"],
        ["Maize", "Sorghum", "Cottonseed", "Cake,_soybeans"],
        ["Rye", "Triticale", "Lard", "Currants"],
    ]
    assert all(groups[kind].nunique() == 1 for kind in kinds)
    assert groups[np.ravel(kinds)].nunique() >= 3


def test_colleagues_fall_into_their_research_groups(data):
    net = ln.read(data / "aucs" / "aucs.mpx")
    fit, known = ln.cluster_layers(net), net.node_attributes["group"].dropna()
    assert fit.n_groups == 1
    assert adjusted_rand(fit.communities[0][known.index], known) > 0.65


def test_airlines_are_not_passed_off_as_stable_groups(data):
    net = ln.read(data / "eu_air" / "EUAirTransportation_multiplex.edges")
    fit = ln.cluster_layers(net)
    assert ln.cluster_layers(net, seed=1).groups.equals(fit.groups)
    assert fit.n_groups == 1 or "does not survive resampling" in str(fit)
    assert "rest on little" in str(ln.cluster_layers(net, 6))
