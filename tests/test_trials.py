"""The scoreboard's own logic: generators give what they claim, and verdicts can fail."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from sklearn.metrics import roc_auc_score

from benchmarks.trials import planted, real, rivals, runner, scores
from benchmarks.trials.rows import Context, Row, Section, counted, measured


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def outside_share(layer, labels):
    rows, columns = layer.nonzero()
    return np.mean(labels[rows] != labels[columns])


def judged(figures):
    faults = []
    return list(runner.judge(Row("row", "cluster", figures), Context("row", 0), faults)), faults


@pytest.mark.parametrize("mixing", [0.3, 0.6])
def test_lfr_has_its_mixing_degree_and_unequal_sizes(rng, mixing):
    layer, labels = planted.lfr(rng, 1_000, 19, 18, mixing)
    sizes, degrees = np.bincount(labels), layer.sum(axis=1)
    assert outside_share(layer, labels) == pytest.approx(mixing, abs=0.02)
    assert degrees.mean() == pytest.approx(18, rel=0.03)
    assert degrees.max() > 4 * degrees.min()
    assert len(sizes) == 19
    assert sizes.max() > 2 * sizes.min() > 0
    assert not layer.diagonal().any()


def test_block_layers_have_their_degrees(rng):
    labels = planted.balanced_labels(rng, 900, 30)
    layer = planted.sparse_block_layer(rng, labels, inside=12, outside=4)
    assert layer.sum() / 900 == pytest.approx(16, rel=0.05)
    assert outside_share(layer, labels) == pytest.approx(0.25, abs=0.02)


def test_rosters_lack_the_nodes_that_they_claim(rng):
    joining = planted.joining_roster(rng, 100, 24, at_once=False)
    assert joining[[0, -1]].sum(axis=1).tolist() == [50, 100]
    odd, even = ~planted.alternating_roster(rng, 100, 2, 0.3)
    assert (odd.sum(), even.sum(), (odd & even).sum()) == (30, 30, 0)


def test_repeats_add_no_edge_and_a_tree_is_a_tree(rng):
    tree = planted.random_tree(rng, 200)
    assert (tree.sum(), connected_components(tree)[0]) == (2 * 199, 1)
    copies = np.array(planted.thinned_copies(rng, tree, 10, 0.6))
    assert np.all(copies <= tree)
    assert copies.mean() / tree.mean() == pytest.approx(0.6, abs=0.05)


def test_exactly_the_movers_change_community(rng):
    before = planted.mixed_memberships(rng, 200, 3, 0.5)
    after, moved = planted.move_pure_nodes(rng, before, 0.1)
    assert moved.sum() == 20
    assert np.array_equal(before.argmax(axis=1) != after.argmax(axis=1), moved)


def test_a_figure_can_miss():
    assert measured("", 0.96, "≥", 0.95).met
    assert not measured("", 0.94, "≥", 0.95).met
    assert not measured("", 0.5, ">", 0.5).met
    assert not measured("", np.nan, "≤", 1).met
    assert counted("", [True] * 19 + [False]).met
    assert not counted("", [True] * 18 + [False] * 2).met
    assert not counted("", [], "≤", 0.1).met


def test_a_new_name_is_no_move_and_a_missing_label_is_no_match():
    second = pd.array([5, 5, 3, 3, 3, 3, None], "Int64")
    moved = scores.relabelled([0, 0, 0, 1, 1, 1, 1], second)
    assert np.flatnonzero(moved).tolist() == [2, 6]


def test_an_error_is_a_miss_that_keeps_earlier_figures_and_names_its_run():
    def figures(context):
        yield measured("first", 1, "≥", 1)
        context.run().integer("nodes", 7, 7)
        raise ValueError("no | good")

    lines, faults = judged(figures)
    assert [line["result"] for line in lines] == ["met", "missed"]
    assert lines[1]["laminet"] == "ValueError: no / good"
    assert "nodes 7" in faults[0]


def test_a_row_without_its_data_is_skipped():
    (line,), _ = judged(lambda context: real.mice(context.data))
    assert line["result"] == "skipped"
    assert "LAMINET_DATA" in line["laminet"]


def test_draws_follow_the_seed_and_the_row():
    def seeds(*arguments):
        return [run.seed for run in Context(*arguments).runs(3, 3)]

    assert seeds("hubs", 1) == seeds("hubs", 1)
    assert len({*seeds("hubs", 1), *seeds("hubs", 2), *seeds("lfr", 1)}) == 9


def test_data_set_aside_is_used_only_on_request():
    pairs = [real.LABELLED, real.HNU_SUBJECTS, real.COBRE_SUBJECTS, real.MANUFACTURING_YEARS]
    pairs += [real.UN_TARGETS, real.ALLIANCE_YEARS, real.EXAMPLE_YEARS, *real.LINK_TARGETS.values()]
    plain, asked = Context("row", 0), Context("row", 0, set_aside=True)
    for usual, aside in pairs:
        (part,) = plain.parts(usual, aside).values()
        assert set(aside).isdisjoint([*part, *plain.items(usual, aside)])
        assert set(asked.parts(usual, aside)["whole"]) == {*usual, *aside}


def test_rows_are_chosen_by_id_kind_command_or_section():
    section = Section("Z", "")
    section.row("a/x", "cluster")(section.row("a/y", "transfer")(lambda context: ()))
    section.row("b", "cluster")(lambda context: ())
    expected = {"a": "a/x a/y", "*/y,b": "a/y b", "cluster": "a/x b", "Z": "a/x a/y b", "c": ""}
    for only, ids in expected.items():
        assert [row.id for row in runner.select(section, only)] == ids.split()


def test_boosting_learns_from_visible_pairs_and_sees_no_hidden_one(rng):
    labels = planted.balanced_labels(rng, 45, 3)
    means = np.where(labels[:, None] == labels, 0.6, 0.03)
    target, *sources = (squareform(planted.binary_layer(rng, means)) for _ in range(4))
    hidden = rng.random(len(target)) < 0.2
    guesses = [
        rivals.boosted_links(each, np.array(sources), hidden, seed=0)
        for each in (target, np.where(hidden, 1 - target, target))
    ]
    assert np.array_equal(*guesses)
    assert roc_auc_score(target[hidden], guesses[0]) > 0.75


def test_the_nearby_mean_leaves_out_its_own_year():
    assert rivals.nearby_mean({1: 100, 2: 1, 4: 100, 6: 3, 7: 100}, 4) == 2


def test_the_command_prints_a_table_and_its_seed():
    arguments = ["trials", "--quick", "--seed=5", "--only=chosen-size/memberships"]
    output = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-m", "benchmarks", *arguments],
        cwd=Path(__file__).parents[1],
        encoding="utf-8",
    )
    assert "| trial | laminet | rival | target | result | seconds |" in output
    assert output.count("`chosen-size/memberships`") == 2
    assert "--seed 5" in output
