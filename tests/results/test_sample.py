"""Results saved by earlier releases still load, and give the same answers."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from exactness import assert_identical

import laminet as ln

SAMPLE = Path(__file__).with_name("sample")
MAKER = runpy.run_path(str(SAMPLE / "make.py"))


@pytest.mark.parametrize("version", sorted(path.name for path in SAMPLE.glob("version-*")))
@pytest.mark.parametrize("name", ["memberships", "transfer", "clustering"])
def test_a_sample_loads(version, name):
    path = SAMPLE / version / f"{name}.npz"
    fit, expected = (
        ln.load(path, net=MAKER["network"]()),
        json.loads(path.with_suffix(".json").read_text()),
    )
    answers = MAKER["answers"](fit)
    for question, answer in expected.items():
        np.testing.assert_allclose(answers[question], answer, rtol=1e-6, atol=1e-12)
    assert_identical(fit.node_attributes.index.tolist(), MAKER["NODES"])
    assert fit.node_attributes.dtypes.astype(str).tolist() == ["Int64", "category"]
    assert fit.layer_attributes.index[0] == MAKER["LAYERS"][0]
    assert "16 nodes" in repr(fit) and "<table>" in fit._repr_html_()


OLD = SAMPLE / "version-1"
EXPECTED = json.loads((OLD / "network.json").read_text())


def test_a_converted_network_and_a_summary_of_format_1():
    net, summary = ln.read(OLD / "network"), ln.SourceSummary.load(OLD / "summary.npz")
    assert [each.sum() for each in net.to_matrices()] == EXPECTED["totals"]
    assert (net.weighting, list(net.node_attributes)) == ("log", ["bloc"])
    assert [len(part) for part in net.unobserved(2022)] == [3, 2]
    assert summary.eigenvalues.tolist() == EXPECTED["eigenvalues"]
    assert summary.eigenvectors.loc["n7"].tolist() == EXPECTED["eigenvector"]
    assert "theirs" in ln.transfer(net, 2020, [OLD / "summary.npz"], 3).sources.index


def test_a_transfer_of_format_1_predicts_with_no_network_and_invents_no_field():
    fit = ln.load(OLD / "persisting.npz")
    np.testing.assert_allclose(fit.probabilities()[[0, 4]], EXPECTED["predictions"], atol=1e-8)
    assert fit.missing_links(5)[["from", "to"]].to_numpy().tolist() == EXPECTED["missing_links"]
    assert fit.present.tolist() == [True] * 73 + [False] * 2
    assert (fit.weighting, fit.confidence) == ("log", None)
    with pytest.raises(ln.LaminetError, match="net=net"):
        fit.probabilities(units="weights")


def test_a_clustering_of_format_1_assigns_as_it_did():
    fit, net = ln.load(OLD / "weighted-clustering.npz"), ln.read(OLD / "network")
    placed = fit.assign(net.drop(nodes=net.nodes[::7]), absent="unobserved")
    assert placed.iloc[:, :3].to_numpy().tolist() == [row[:3] for row in EXPECTED["assigned"]]
    assert fit.subgroups.equals(fit.groups) and fit.present is None
    with pytest.raises(ln.LaminetError, match="net=net"):
        fit.block_weights.keys()


def test_with_their_network_fits_of_format_1_gain_what_rests_on_it():
    net = ln.read(OLD / "network")
    transfer, clustering = (OLD / f"{name}.npz" for name in ("persisting", "weighted-clustering"))
    weights = ln.load(transfer, net=net).probabilities(units="weights")[:73, :73]
    assert np.triu(weights, 1).sum() == pytest.approx(EXPECTED["totals"][0] / 2, rel=0.1)
    fit = ln.load(clustering, net=net)
    assert fit.present.sum().tolist() == [73, 75, 72, 75]
    np.testing.assert_allclose(np.diag(fit.block_weights[2021]), 0.35 * 6.5, rtol=0.25)
    for path in (transfer, clustering):
        with pytest.raises(ln.LaminetError, match="not the network that was fitted"):
            ln.load(path, net=net.binarize(top_k=5))
