import numpy as np
import pandas as pd
import pytest
from exactness import assert_identical

import laminet as ln


@pytest.fixture(scope="module")
def net():
    return ln.simulate.dcmm(240, 3, between=0.1).network


@pytest.mark.parametrize("method", ["auto", "mixed-score"])
def test_a_chosen_size_keeps_its_evidence_and_gives_the_same_fit(net, method):
    chosen, given = (ln.fit_memberships(net, None, count, method) for count in (None, 3))
    evidence = chosen.evidence["n_communities"]
    assert evidence.index[evidence["eigenvalue"].abs() > evidence["noise"]].tolist() == [1, 2, 3]
    assert chosen.settings["n_communities"] == 3
    assert "The data chose 3 communities; the rest looks like noise." in repr(chosen)
    assert given.evidence == {}
    pd.testing.assert_frame_equal(chosen.memberships, given.memberships)


def test_the_order_of_nodes_changes_nothing(net):
    order = np.random.default_rng(0).permutation(240)
    shuffled = ln.Multiplex.from_matrices([net.matrix(0)[order][:, order]], nodes=order)
    first, second = (ln.fit_memberships(each, n_resamples=5) for each in (net, shuffled))
    second = second.matched_to(first)
    assert second.memberships.index.tolist() == order.tolist()
    for name in ("memberships", "degrees", "lower", "upper", "stability"):
        assert getattr(second, name).sort_index().to_numpy() == pytest.approx(
            getattr(first, name).to_numpy()
        )


def test_threads_change_nothing():
    large = ln.simulate.dcmm(9000, 3, mean_degree=3, pure_share=1, between=0.02).network
    fits = []
    try:
        for threads in (1, 3):
            ln.set_threads(threads)
            fits.append(ln.fit_memberships(large))
    finally:
        ln.set_threads(None)
    assert_identical(*fits)


def test_resamples_add_intervals_and_leave_the_estimate_alone(net, tmp_path):
    plain, resampled = (ln.fit_memberships(net, n_resamples=count) for count in (0, 5))
    assert plain.stability is plain.lower is plain.upper is None
    pd.testing.assert_frame_equal(plain.memberships, resampled.memberships)
    inside = (resampled.lower <= plain.memberships) & (plain.memberships <= resampled.upper)
    assert inside.all(axis=None)
    assert f"{(resampled.stability >= 0.9).sum()} of 240 nodes kept their" in repr(resampled)
    resampled.save(tmp_path)
    assert_identical(ln.load(tmp_path), resampled)


def test_predictions_are_the_probabilities(net):
    fit = ln.fit_memberships(net)
    assert fit.predict([(0, 5), (7, 3)]) == pytest.approx(fit.probabilities()[[0, 7], [5, 3]])
    assert np.diag(fit.connectivity) == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n_communities": 0}, "must be at least 1"),
        ({"n_communities": 2.5}, "must be a whole number"),
        ({"n_communities": 5}, "is 5, but can be at most 4"),
        ({"n_resamples": 2}, "resamples is 2, but must be at least 5"),
        ({"n_resamples": -1}, "resamples is -1"),
        ({"method": "score"}, "must be one of 'auto', 'mixed-score'"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    net = ln.Multiplex.from_matrices([np.pad(1 - np.eye(4), (0, 4))])
    with pytest.raises(ln.LaminetError, match=message):
        ln.fit_memberships(net, **arguments)
