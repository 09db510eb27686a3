"""Memory, disk and Dask give the same results. The cluster is real, and on loopback."""

import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import laminet as ln
from laminet import progress
from laminet.network.disk import Disk
from laminet.network.layer import Layer
from laminet.network.stack import Stack


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as own,
    ):
        yield own


@pytest.fixture(scope="module")
def net():
    # Weak enough for some labels to hang on rounding.
    return ln.simulate.dimple(300, 12, 2, 3, low=0.03, high=0.15, degree_spread=3, seed=1).network


FITS = {
    "cluster": lambda net: ln.cluster_layers(net),
    "ssc": lambda net: ln.cluster_layers(net.binarize(top_k=50), 2, 3, "ssc"),
    "transfer": lambda net: ln.transfer(net, 0),
    "non-oracle": lambda net: ln.transfer(net, 0, None, 3, 2, "non-oracle"),
    "memberships": lambda net: ln.fit_memberships(net, 1),
}


def assert_same(found, expected):
    for name, table in expected.tables().items():
        pd.testing.assert_frame_equal(found.tables()[name], table, atol=1e-8)


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
def test_every_place_and_thread_count_gives_the_same_fit(net, client, fit):
    ln.set_threads(1)
    expected = fit(net)
    assert_same(fit(net.distribute(client)), expected)
    ln.set_threads(3)
    assert_same(fit(replace(net, stack=net.stack.moved(Disk()))), expected)


def test_every_place_gives_the_same_predictions_from_paths(net, client):
    first, second, *others = net.to_matrices()
    near = ln.Multiplex.from_matrices([first, first.maximum(second), *others[:2]])
    places = near, near.distribute(client), replace(near, stack=near.stack.moved(Disk()))
    expected, *fits = (ln.transfer(each, 0, n_communities=3) for each in places)
    assert expected.blend.regression is not None
    for fit in fits:
        assert fit.probabilities() == pytest.approx(expected.probabilities(), abs=1e-6)


def test_both_workers_hold_layers_and_do_the_work(net, client):
    processes = net.distribute(client).stack.map(lambda _: os.getpid())
    assert set(processes) == set(client.run(os.getpid).values())


def test_an_error_on_a_worker_reaches_the_caller_as_it_is(client):
    signed = ln.Multiplex.from_matrices([[[0, -1], [-1, 0]]]).distribute(client)
    with pytest.raises(ln.LaminetError, match="negative weights"):
        ln.fit_memberships(signed)


def test_a_worker_killed_during_the_fit_changes_nothing(net, client):
    expected = ln.cluster_layers(net.binarize(top_k=50), 2, 3)
    remote = net.distribute(client).binarize(top_k=50)
    victims = [min(client.run(os.getpid).values())]

    def kill_once_fitting(stage, *_):
        if stage not in (None, "Preparing layers") and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    with progress.listening(kill_once_fitting):
        found = ln.cluster_layers(remote, 2, 3)
    assert not victims
    assert_same(found, expected)


def test_sums_do_not_depend_on_the_order_of_layers():
    rng = np.random.default_rng(0)
    stack = Stack.of(rng.standard_normal((50, 1000)).astype(np.float32))
    forward, backward = stack.sum(np.copy), stack.select(range(49, -1, -1)).sum(np.copy)
    assert forward.dtype == np.float32
    assert np.array_equal(forward, backward)


def test_one_pass_gathers_and_sums_with_own_and_shared_arguments():
    def visit(item, own, shared):
        return item * own, (np.array([item + shared]), 1)

    gathered, (total, count) = Stack.of([1, 2, 3]).map_and_sum(visit, [10, 20, 30], shared=5)
    assert (gathered, total.tolist(), count) == ([10, 40, 90], [21], 3)


@pytest.fixture
def scratch_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda: sum(file.stat().st_size for file in tmp_path.glob("*/*"))


def test_layers_on_disk_are_mapped_and_their_files_go_with_them(net, scratch_bytes):
    place = Disk()
    stack = net.stack.moved(place)
    assert not stack.fetch(0).indices.flags.writeable
    assert np.array_equal(stack.sum(Layer.degrees), net.stack.sum(Layer.degrees))
    assert scratch_bytes() > net.stack.sum(lambda layer: layer.indices.nbytes)
    del stack
    gc.collect()
    assert scratch_bytes() == 0


def test_what_is_derived_on_disk_keeps_its_layer_without_writing_it_again(net, scratch_bytes):
    stack = net.stack.moved(Disk())
    before = scratch_bytes()
    derived = stack.derive(lambda layer: (layer, layer.degrees()))
    del stack
    gc.collect()
    assert before < scratch_bytes() < 1.2 * before
    assert all(derived.map(lambda pair: np.array_equal(pair[0].degrees(), pair[1])))


def test_a_pickle_outlives_the_scratch_files_of_its_network(net):
    pickled = pickle.dumps(replace(net, stack=net.stack.moved(Disk())))
    gc.collect()
    pd.testing.assert_frame_equal(pickle.loads(pickled).to_frame(), net.to_frame())


def test_a_closed_client_is_named_as_the_cause(net, client):
    with Client(client.scheduler.address, set_as_default=False) as brief:
        remote = net.distribute(brief)
    for use in (lambda: remote.matrix(0), lambda: net.distribute(brief)):
        with pytest.raises(ln.LaminetError, match="client is closed"):
            use()


def test_workers_read_their_own_files(net, client, tmp_path, monkeypatch):
    edges = net.to_frame()
    for name, rows in edges.groupby("layer"):
        rows[["from", "to"]].to_csv(tmp_path / f"{name}.csv", index=False)
    local = ln.read(tmp_path)
    ln.convert(local, tmp_path / "store")
    # The caller may no longer make a layer.
    monkeypatch.setattr(Layer, "__init__", None)
    fits = [FITS["ssc"](ln.read(tmp_path / each, client=client)) for each in ("*.csv", "store")]
    monkeypatch.undo()
    for fit in fits:
        assert_same(fit, FITS["ssc"](local))


def test_the_command_takes_a_scheduler(client, command):
    arguments = ("cluster", ln.datasets.BY_YEAR, "--groups=2", "--communities=3")
    remote = [sys.executable, "-m", "laminet", *arguments, "--scheduler", client.scheduler.address]
    done = subprocess.run(remote, capture_output=True, text=True, check=True)
    assert done.stdout == command(*arguments)[1]
