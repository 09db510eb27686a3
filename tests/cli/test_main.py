"""What holds for every command."""

import subprocess
import sys

import pandas as pd
import pytest

import laminet as ln
from laminet.metrics import community_error, membership_error, misassigned

YEARS = ln.datasets.BY_YEAR


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


@pytest.mark.parametrize("arguments", [["--help"], ["transfer", "--help"]])
def test_help_loads_no_numerical_library(arguments):
    loaded = modules_after(f"from laminet.cli import main; main({arguments})")
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "rich"}


def test_the_demo_compiles_nothing():
    loaded = modules_after("from laminet.cli import main; main(['demo'])")
    assert "sklearn" in loaded
    assert "numba" not in loaded


def test_the_demo_names_blocs_that_make_sense(command, tmp_path):
    status, out, _ = command("demo", "--out", tmp_path)
    assert status == 0
    assert "FAO" in out
    assert "United States" in out
    blocs = ln.load(tmp_path / "by-year").communities
    known = ["AUS BRA CAN USA", "CHN IDN JPN KOR MEX", "CHE DEU ESP FRA GBR ITA NLD"]
    assert [set(blocs[names.split()]) for names in known] == [{0}, {2}, {1}]
    groups = ln.load(tmp_path / "by-product").groups
    assert set(groups[["beans_dry", "tea_leaves", "unmanufactured_tobacco"]]) == {0}
    assert set(groups[["bread", "pastry", "sugar_confectionery", "wine"]]) == {1}


def test_a_simulated_truth_is_found_again(command, tmp_path):
    def table(name):
        return pd.read_csv(tmp_path / f"{name}.csv", index_col=0)

    network = tmp_path / "network.csv"
    assert (
        command("simulate", "--nodes=120", "--groups=2", "--omega=0.5", "--out", tmp_path)[0] == 0
    )
    assert command("cluster", network, "--groups=2", "--communities=3", "--out", tmp_path)[0] == 0
    assert misassigned(table("groups")["group"], table("true_groups")["group"]) == 0
    assert community_error(table("communities"), table("true_communities")) == 0
    assert command("simulate", "tdcmm", "--shared=3", "--out", tmp_path)[0] == 0
    assert (
        command("transfer", network, "--target=target", "--communities=3", "--out", tmp_path)[0]
        == 0
    )
    assert (
        membership_error(table("memberships").iloc[:, :3], table("true_memberships").iloc[:, :3])
        < 0.2
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("transfer", YEARS, "--target=2201"), "no layer named '2201'. Did you mean"),
        (("transfer", YEARS, "--target=2021", "--communities=25"), "25, but can be at most 19"),
        (("transfer", YEARS, "--target=2021", "--communities=2", "--shared=3"), "at most 2"),
        (("transfer", YEARS, "--target=2021", "--method=best"), "one of 'auto'"),
        (("transfer", YEARS), "--target"),
        (("memberships", YEARS), "Choose a layer"),
        (("memberships", YEARS, "--layer=2021", "--communities=three"), "whole number"),
        (("cluster", YEARS, "--groups=39"), "at most 38"),
        (("cluster", YEARS, "--groups=many"), "--groups"),
        (("cluster", YEARS, "--seed=-1"), "at least 0"),
        (("cluster", "bad.csv"), "'heavy'"),
        (("cluster", "absent.csv"), "absent.csv"),
        (("simulate", "dcmm", "--groups=2"), "--groups is not a setting"),
        (("convert", "bad.csv"), "'heavy'"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(
    command, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.csv").write_text("layer,from,to,weight\n1,a,b,2\n1,b,c,heavy\n")
    status, out, err = command(*arguments, "--out=out")
    assert status != 0
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert not (tmp_path / "out").exists()


def test_a_long_stage_is_logged_when_there_is_no_terminal(command, monkeypatch):
    monkeypatch.setattr("laminet.cli.console._QUIET_SECONDS", -1)
    _, _, err = command("cluster", YEARS, "--groups=2", "--communities=2", "--method=ssc")
    assert "Decomposing layers..." in err


def test_help_describes_each_command_in_full(command):
    status, out, _ = command("-h")
    assert status == 0
    assert "merged or dropped." in " ".join(out.split())


@pytest.mark.parametrize("model", ["dimple", "tdcmm"])
def test_a_folder_reads_the_same_whatever_laminet_wrote_there(command, tmp_path, model):
    command("simulate", model, "--nodes=40", "--out", tmp_path)
    truth = getattr(ln.simulate, model)(40, 30 if model == "dimple" else 10).network
    command("memberships", tmp_path, "--layer", truth.layers[0], "--out", tmp_path)
    assert (
        "None of 40 nodes changed" in command("compare", tmp_path, tmp_path, "--out", tmp_path)[1]
    )
    net = ln.read(tmp_path).symmetrize("max")
    assert len(net.layers) == len(truth.layers)
    assert all((net.matrix(name) != truth.matrix(name)).nnz == 0 for name in truth.layers)


def test_out_may_start_with_a_tilde(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert command("simulate", "dcmm", "--out=~/made")[0] == 0
    assert (tmp_path / "home" / "made" / "network.csv").is_file()


def test_a_summary_gets_the_ending_that_sources_need(command, tmp_path):
    out = command("summarize", YEARS, "--layer=2020", "--name=other", "--out", tmp_path / "s")[1]
    assert "s.npz" in out
    assert ln.SourceSummary.load(tmp_path / "s.npz").name == "other"


@pytest.mark.parametrize("word", ["none", "None", "False"])
def test_no_column_may_be_spelled_as_the_messages_spell_it(command, word):
    assert "1 layer," in command("inspect", YEARS, "--layer-column", word)[1]


def test_the_verdict_of_a_transfer_comes_before_its_missing_links(command):
    out = command("transfer", YEARS, "--target=2021", "--communities=3", "--missing-links=1")[1]
    assert out.index("Transfer helped") < out.index("missing links")
