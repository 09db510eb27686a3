"""Summaries, tables and pages of fits with absent nodes, subgroups and very many communities."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import laminet as ln


@pytest.fixture(scope="module")
def net():
    return ln.simulate.dimple(300, 6, 1, 3, omega=0.2).network


@pytest.fixture(scope="module")
def fit(net):
    return ln.fit_memberships(net, 0, 3)


@pytest.fixture(scope="module")
def clustering(net):
    return ln.cluster_layers(net, 1, 3)


def test_absent_nodes_are_counted_apart_and_not_drawn(fit, tmp_path):
    present = pd.Series(fit.communities.to_numpy(int) != 1, fit.degrees.index, name="present")
    confidence = pd.Series(np.where(np.arange(300) < 30, 0.5, 1), present.index)
    fit = replace(fit, present=present, confidence=confidence)
    text = repr(fit)
    assert f"{present.sum()} nodes in 3 communities" in text and "Community 1 (0 nodes)" in text
    assert f"Not present in this layer ({(~present).sum()} more nodes)" in text
    assert f"Under 90% sure of {present[:30].sum()} nodes" in text
    assert fit.plot_memberships(ax=Figure()).get_ylabel() == f"{present.sum()} nodes"
    fit.save(tmp_path)
    table = pd.read_csv(tmp_path / "communities.csv", index_col="node")
    assert table["present"].tolist() == present.tolist()
    assert table["confidence"].tolist() == confidence.tolist()
    assert ln.load(tmp_path).present.equals(present)


def test_a_clustering_shows_who_is_present_and_its_subgroups(clustering, tmp_path):
    present = pd.DataFrame(True, clustering.communities.index, clustering.groups.index)
    present.iloc[:10], present.iloc[10:30, 0] = False, False
    subgroups = pd.Series([0, 0, 0, 0, 1, 1], present.columns, "Int64", "subgroup")
    fit = replace(clustering, present=present, subgroups=subgroups)
    text = repr(fit)
    assert "270 to 290 of 300 are present" in text and "Subgroup 1 (2 layers): 4, 5" in text
    assert "Not present in any of these layers: 10 nodes" in text
    fit.save(tmp_path)
    groups = pd.read_csv(tmp_path / "groups.csv")
    assert groups["subgroup"].tolist() == subgroups.tolist()
    assert groups["n_present"].tolist() == [270] + [290] * 5
    written = pd.read_csv(tmp_path / "present.csv", index_col="node")
    np.testing.assert_array_equal(written, present)


def test_a_hundred_communities_make_a_short_summary_and_a_whole_page(fit, tmp_path):
    labels = pd.RangeIndex(100, name="community")
    shares = pd.DataFrame(np.eye(100)[np.arange(300) % 100], fit.degrees.index, labels)
    fit = replace(fit, memberships=shares, connectivity=pd.DataFrame(np.eye(100), labels, labels))
    assert "And 88 more communities, of 3 nodes." in repr(fit)
    assert max(repr(each).count("\n") for each in (fit, fit.compare(fit))) < 25
    fit.save(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<svg") >= 4 and "could not be drawn" not in page
