import pandas as pd
import pytest

import laminet as ln
from laminet.cli import main
from laminet.metrics import misassigned


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Sixteen fitted layers and four new ones."""
    folder, truth = tmp_path_factory.mktemp("cluster"), ln.simulate.dimple(60, 20, 2, omega=0.4)
    table = truth.network.to_frame()
    table[table["layer"] < 16].to_csv(folder / "old.csv", index=False)
    table[table["layer"] >= 16].to_csv(folder / "new.csv", index=False)
    pd.Series(truth.groups, name="group").to_csv(folder / "truth.csv")
    assert run("cluster", folder / "old.csv", "--out", folder / "fit") == 0
    return folder


def test_new_layers_join_the_groups_of_a_saved_fit(folder, capsys):
    assert run("assign", folder / "fit", folder / "new.csv", "--out", folder / "fit") == 0
    assert "Group " in capsys.readouterr().out
    found = pd.concat(pd.read_csv(folder / "fit" / f"{x}.csv") for x in ("groups", "assigned"))
    assert misassigned(found["group"], pd.read_csv(folder / "truth.csv")["group"]) == 0
    assert found["confidence"].min() > 0.9


def test_differences_of_a_saved_fit(folder, capsys):
    assert run("differences", folder / "fit", 0, 1, "--out", folder / "apart") == 0
    n_moved = pd.read_csv(folder / "apart" / "node_differences.csv")["moved"].sum()
    assert f"{n_moved} of 60 nodes change community" in capsys.readouterr().out
    assert "at most 1" in run("differences", folder / "fit", 0, 2)


def test_another_kind_of_fit_is_refused(folder):
    assert run("memberships", folder / "new.csv", "--layer", 16, "--out", folder / "one") == 0
    assert "holds no groups" in run("assign", folder / "one", folder / "new.csv")


def test_assign_names_the_nodes_that_it_could_not_match(folder, command):
    pd.read_csv(folder / "new.csv").replace({"from": {7: 700}, "to": {7: 700}}).to_csv(
        folder / "renamed.csv", index=False
    )
    out = command("assign", folder / "fit", folder / "renamed.csv")[1]
    assert "Left out 1 node that the fit does not know: '700'." in out
    assert "Took as isolated 1 node of the fit that the new layers lack: '7'." in out


def test_differences_count_only_the_nodes_that_both_groups_place(folder):
    fit = ln.load(folder / "fit")
    fit.communities.iloc[:10, 1] = pd.NA
    assert " of 50 nodes placed in both change" in repr(fit.differences(0, 1))


def test_results_are_not_mistaken_for_networks_or_the_archive(folder, command):
    assert "laminet.load opens a fit" in command("inspect", folder / "fit" / "fit.npz")[2]
    assert "It holds results" in command("inspect", folder / "fit")[2]
    assert "no saved result" in command("differences", folder / "fit" / "report.html", 0, 1)[2]


def test_tables_made_from_a_fit_go_when_it_is_replaced(folder, tmp_path):
    def made():
        return {path.name for path in tmp_path.glob("*")} & {"assigned.csv", *differences}

    differences = ["node_differences.csv", "block_differences.csv"]
    fit = ["cluster", folder / "old.csv", "--out", tmp_path, "--groups", 2]
    assert run(*fit) == 0
    assert run("assign", tmp_path, folder / "new.csv", "--out", tmp_path) == 0
    assert run("differences", tmp_path / "fit.npz", 0, 1, "--out", tmp_path) == 0
    assert run(*fit) == 0
    assert len(made()) == 3  # the same fit again
    (tmp_path / differences[0]).write_text("my notes")
    assert run(*fit, "--seed", 1) == 0
    assert made() == {differences[0]}
    assert (tmp_path / differences[0]).read_text() == "my notes"


def test_tables_made_from_another_fit_stay(folder, tmp_path):
    assert run("cluster", folder / "old.csv", "--out", tmp_path) == 0
    assert run("assign", folder / "fit", folder / "new.csv", "--out", tmp_path) == 0
    assert run("cluster", folder / "old.csv", "--out", tmp_path, "--seed", 1) == 0
    assert (tmp_path / "assigned.csv").exists()
