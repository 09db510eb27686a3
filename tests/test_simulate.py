import numpy as np
import pytest

import laminet as ln
from laminet.core.dcmm import Dcmm
from laminet.simulate.sampling import sample_layer


@pytest.mark.parametrize("scale", [0.02, 0.3], ids=["sparse", "dense"])
def test_each_pair_is_an_edge_with_its_probability(scale):
    rng = np.random.default_rng(0)
    degrees = np.append([0.95, 0.9], np.full(38, np.sqrt(scale)))
    model = Dcmm(rng.dirichlet([0.2, 0.2], 40), degrees, np.array([[1, 0.2], [0.2, 0.7]]))
    mean = sum(sample_layer(model, rng)[0].matrix() for _ in range(1000)).toarray() / 1000
    H, upper = model.dense(), np.triu_indices(40, 1)
    scores = ((mean - H) / np.sqrt(H * (1 - H) / 1000))[upper]
    assert abs(scores.mean()) < 0.15
    assert scores.std() == pytest.approx(1, abs=0.1)
    assert abs(scores[0]) < 3.5
    assert np.array_equal(mean, mean.T)
    assert not mean.diagonal().any()


def test_a_large_network_has_the_mean_degree_asked_for():
    assert ln.simulate.dcmm(100_000, mean_degree=4).network.matrix(0).nnz == pytest.approx(
        4e5, rel=0.01
    )


@pytest.mark.parametrize("n_shared", [1, 2, 4])
def test_sources_share_as_many_dimensions_as_asked(n_shared):
    truth = ln.simulate.tdcmm(
        600, 1, 4, n_shared, mean_degree=150, pure_share=1, between=0.1, degree_spread=1
    )
    bases = [np.linalg.eigh(each.toarray())[1][:, -4:] for each in truth.network.to_matrices()]
    cosines = np.linalg.svd(bases[0].T @ bases[1], compute_uv=False)
    assert (cosines > 0.7).sum() == n_shared


def test_two_thirds_of_the_sources_are_harmful_in_s3():
    assert len(ln.simulate.tdcmm(30, 12, scenario="S3").useful) == 4
    assert len(ln.simulate.tdcmm(30, 12, scenario="S2").useful) == 12


def test_dimple_layers_follow_their_block_matrices():
    truth = ln.simulate.dimple(400, 4, 2, [2, 3], low=0.2, high=0.6, omega=0.5)
    for matrix, group, B in zip(
        truth.network.to_matrices(), truth.groups, truth.block_matrices, strict=True
    ):
        members = np.eye(len(B))[truth.communities[:, group]]
        members /= members.sum(axis=0)
        assert members.T @ matrix @ members == pytest.approx(B, abs=0.025)
        assert 0.1 <= B[0, 1] <= 0.3


def test_a_seed_gives_one_network_at_any_thread_count():
    frames = []
    for count in (1, 3):
        ln.set_threads(count)
        frames.append(ln.simulate.dimple(50, 6, seed=4).network.to_frame())
    assert frames[0].equals(frames[1])
    assert not frames[0].equals(ln.simulate.dimple(50, 6, seed=5).network.to_frame())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ln.simulate.dcmm(5, 9), "at most 5"),
        (lambda: ln.simulate.tdcmm(50, 3, scenario="S4"), "one of 'S1'"),
        (lambda: ln.simulate.tdcmm(50, 3, n_harmful=1), "for scenario 'S3'"),
        (lambda: ln.simulate.dimple(50, 2, 3), "number of layers"),
        (lambda: ln.simulate.dimple(50, 5, low=0.5, high=0.1), "high is 0.1"),
        (lambda: ln.simulate.dimple(1_000_000, 5), "limit"),
    ],
)
def test_bad_settings(make, message):
    with pytest.raises(ln.LaminetError, match=message):
        make()
