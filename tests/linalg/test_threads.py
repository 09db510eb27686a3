import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import laminet as ln
from laminet.core.dcmm import Dcmm
from laminet.linalg.threads import parallel_map, serial_blas, thread_count


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_budget_bounds_nested_work_too():
    ln.set_threads(2)

    def inner(_):
        return set(parallel_map(lambda _: threading.get_ident(), range(20)))

    assert len(set().union(*parallel_map(inner, range(20)))) <= 2


def test_the_environment_sets_the_budget_unless_it_was_set_in_python(monkeypatch):
    monkeypatch.setenv("LAMINET_THREADS", "5")
    assert thread_count() == 5
    ln.set_threads(3)
    assert thread_count() == 3
    ln.set_threads(None)
    monkeypatch.setenv("LAMINET_THREADS", "many")
    with pytest.raises(ln.LaminetError, match="LAMINET_THREADS is 'many'"):
        thread_count()


def test_blas_is_held_to_one_thread_only_during_a_fit():
    with serial_blas():
        pass
    with threadpool_limits(2, "blas"):
        with serial_blas():
            with serial_blas():
                pass
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_simulating_and_predicting_hold_blas_too(monkeypatch):
    seen, loadings = [], Dcmm.loadings.fget
    spy = property(lambda model: seen.append(blas_threads()) or loadings(model))
    with serial_blas():
        monkeypatch.setattr(Dcmm, "loadings", spy)
    with threadpool_limits(2, "blas"):
        ln.simulate.dimple(30, 3)
        planted = ln.simulate.dcmm(60)
        fit = ln.fit_memberships(planted.network, n_communities=3)
        planted.probabilities()
        fit.probabilities()
        fit.predict([(0, 1)])
        fit.missing_links()
    assert set().union(*seen) == {1}


def test_a_fit_on_one_thread_leaves_blas_to_a_later_fit_on_another():
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        for pool in (first, second):
            assert pool.submit(serial_blas()(blas_threads)).result() == {1}
