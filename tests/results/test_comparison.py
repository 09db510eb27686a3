from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import laminet as ln
from laminet.api.comparison import compare


@pytest.fixture(scope="module")
def fit():
    return ln.fit_memberships(
        ln.simulate.dcmm(150, 3, between=0.05).network, None, 3, n_resamples=5
    )


def table(**rows):
    return pd.DataFrame.from_dict(rows, "index", float)


def sure(memberships):
    return pd.Series(1.0, memberships.index)


def test_moves_are_by_name_and_largest_first():
    before = table(a=[1, 0], b=[1, 0], c=[0, 1], d=[0, 1], e=[0.9, 0.1], f=[1, 0], g=[0, 1])
    after = table(
        e=[0.8, 0.2], d=[1, 0], c=[0.75, 0.25], b=[0, 1], a=[0, 1], f=[np.nan] * 2, z=[1, 0]
    )
    found = compare(before, after, sure(before), sure(after))
    assert found.matches["own"].tolist() == [1, 0]
    assert found.moves.index.tolist() == ["e", "c", "a", "b", "d"]
    assert found.moves["moved"].tolist() == pytest.approx([0.7, 0.25, 0, 0, 0])
    assert found.flows.to_numpy().tolist() == [[2, 1], [0, 2]]
    assert "1 of 5 nodes changed community." in repr(found)
    assert "e: 70% of its membership, from 0 to 1" in repr(found)


def test_a_community_can_appear_or_vanish():
    two = table(a=[1, 0], b=[1, 0], c=[1, 0], d=[0, 1])
    three = table(a=[0, 0, 1], b=[0, 0, 1], c=[1, 0, 0], d=[0, 1, 0])
    split, merged = (compare(a, b, sure(a), sure(b)) for a, b in [(two, three), (three, two)])
    assert split.matches["own"].to_dict() == {0: 2, 1: 1, 2: 0}
    assert split.moves.loc["c"].tolist() == [0, 2, 1, False]
    assert "Community 2 (numbered 0 in the later fit) is new" in repr(split)
    assert merged.matches["own"].to_dict() == {1: 1, 2: 0}
    assert merged.moves.loc["c"].tolist() == [0, 2, 1, False]
    assert "Community 0 has no match" in repr(merged)


@given(st.permutations(range(3)))
def test_matching_undoes_any_renumbering(fit, order):
    parts = {
        name: getattr(fit, name)[order].set_axis(fit.memberships.columns, axis=1)
        for name in ("memberships", "lower", "upper", "connectivity")
    }
    parts["connectivity"] = parts["connectivity"].loc[order].set_axis(fit.connectivity.index)
    matched = replace(fit, **parts).matched_to(fit)
    for name in parts:
        assert getattr(matched, name).to_numpy().tolist() == getattr(fit, name).to_numpy().tolist()


def test_a_fit_with_fewer_communities_takes_the_reference_numbers(fit):
    kept = fit.memberships[[2, 1]].set_axis([0, 1], axis=1)
    fewer = replace(
        fit, memberships=kept, connectivity=pd.DataFrame(np.eye(2)), lower=None, upper=None
    )
    matched = fewer.matched_to(fit)
    assert set(matched.communities[fit.communities == 2]) == {2}
    assert matched.probabilities() == pytest.approx(fewer.probabilities())
    assert "Community 2" in repr(matched)


def test_what_cannot_be_compared_is_refused(fit):
    with pytest.raises(ln.LaminetError, match="no node in common"):
        compare(table(a=[1]), table(b=[1]))
    with pytest.raises(ln.LaminetError, match="A DataFrame has no memberships"):
        fit.compare(fit.memberships)


def test_a_journal_is_named_in_full():
    name = "Journal of the Royal Statistical Society Series B: Statistical Methodology"
    before = table(**{name: [1, 0]}, a=[1, 0], b=[0, 1])
    assert name in repr(compare(before, table(**{name: [0.3, 0.7]}, a=[1, 0], b=[0, 1])))


def test_a_change_needs_both_fits_to_be_sure():
    labels = np.arange(40) % 2
    before, after = (
        pd.DataFrame(np.eye(2)[each]) for each in (labels, labels ^ (np.arange(40) < 3))
    )
    first, second = sure(before), sure(after)
    first[0] = second[1] = 0.8
    found = compare(before, after, first, second.iloc[::-1])
    assert found.moves.index[found.moves["changed"]].tolist() == [2]
    assert "1 of 40 nodes changed" in repr(found)
    assert "Not counted: 2 nodes" in repr(found)


def test_a_fit_without_confidence_claims_no_change(fit):
    swapped = fit.memberships.copy()
    swapped.iloc[:5] = np.roll(swapped.iloc[:5], 1, axis=1)
    found = fit.compare(replace(fit, memberships=swapped, confidence=None, stability=None))
    assert found.moves["changed"].isna().sum() == 5
    assert not found.moves["changed"].any()
    assert "Labels differ for 5 of 150 nodes" in repr(found)


def test_another_way_to_split_the_same_nodes_is_no_change():
    """Of four clusters, one fit merges the first two and the other fit the last two."""
    clusters = np.repeat(np.arange(4), [30, 20, 30, 20])
    before, after = (
        pd.DataFrame(np.eye(3)[each][clusters]) for each in ([0, 0, 1, 2], [0, 1, 2, 2])
    )
    found = compare(before, after, sure(before), sure(after))
    assert found.matches["recurs"].sum() == 2
    assert not found.moves["changed"].any()
    assert "split or merge" in repr(found)
