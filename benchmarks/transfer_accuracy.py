"""The accuracy of `transfer`, beside the paper's methods and the target alone.

Real networks are read from the folder named by LAMINET_DATA, and are left out where it is unset.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import laminet as ln
from benchmarks.harness import table
from laminet.core.match import match_communities
from laminet.metrics import adjusted_rand, brier_score, membership_error, probability_error
from laminet.network.prepared import prepare

Row = dict[str, Any]
FIRST_SEED = 2_000

# Nodes, sources, K, shared dimension, and further arguments of `planted`.
SETTINGS: dict[str, tuple[int, int, int, int, Row]] = {
    "clean": (75, 4, 3, 2, {}),
    "clean, all shared": (75, 40, 3, 3, {}),
    "drifted": (75, 20, 3, 2, {"scenario": "S2", "mean_degree": 25}),
    "mostly harmful": (75, 12, 3, 3, {"scenario": "S3", "mean_degree": 25}),
    "all harmful": (75, 8, 3, 2, {"scenario": "S3", "n_harmful": 8}),
    "unrelated degrees too": (75, 8, 3, 2, {"unrelated": True}),
    "clean, few pure": (300, 4, 3, 2, {"pure_share": 0.15, "between": 0.1}),
    "clean, mostly pure": (300, 40, 3, 3, {"pure_share": 0.9}),
    "clean, K = 2": (300, 10, 2, 2, {"between": 0.4}),
    "drifted, K = 4": (300, 20, 4, 3, {"scenario": "S2"}),
    "mostly harmful, equal degrees": (300, 12, 3, 2, {"scenario": "S3", "degree_spread": 1}),
    "2 useful": (300, 20, 3, 3, {"scenario": "S3", "n_harmful": 18}),
    "all harmful, K = 4": (300, 8, 4, 3, {"scenario": "S3", "n_harmful": 8}),
    "unrelated, heavy tails": (300, 8, 3, 2, {"unrelated": True, "degree_spread": 10}),
    "heavy tails": (500, 10, 3, 3, {"degree_spread": 30, "mean_degree": 20}),
    "sparse": (500, 20, 3, 3, {"mean_degree": 6}),
    "sparse, mostly harmful": (1_000, 20, 3, 3, {"scenario": "S3", "mean_degree": 10}),
    "clean, K = 5": (1_000, 8, 5, 3, {"mean_degree": 100}),
    "dense": (1_000, 4, 3, 3, {"mean_degree": 200, "degree_spread": 2}),
    "sparse, a private part": (2_000, 20, 3, 2, {"mean_degree": 15}),
    "drifted, large": (2_000, 10, 3, 2, {"scenario": "S2"}),
    "clean, large": (2_000, 40, 3, 3, {}),
}
DRAWN = {
    "scenario": ["S1", "S2", "S3"],
    "degree_spread": [1, 2, 3, 10, 30],
    "pure_share": [0.1, 0.3, 0.6, 1],
    "between": [0.05, 0.2, 0.4],
}


def planted(n_nodes: int, *sizes: int, seed: int, unrelated: bool = False, **options: Any) -> Any:
    """The truth, the network and the useful sources. Unrelated ones share not even θ."""
    truth = ln.simulate.tdcmm(n_nodes, *sizes, seed=seed, **options)
    if not unrelated:
        return truth, truth.network, truth.useful
    other = ln.simulate.tdcmm(n_nodes, *sizes, seed=seed + 500, **options).network
    layers = {name: other.matrix(name) for name in other.layers}
    layers["target"] = truth.network.matrix("target")
    return truth, ln.Multiplex.from_matrices(layers), ()


def seeds(n_nodes: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + (10 if n_nodes < 100 else 4 if n_nodes < 1_000 else 2))


def error(fit: ln.MembershipFit, truth: Any) -> float:
    return probability_error(fit.probabilities(), truth.probabilities())


def rivals(net: ln.Multiplex, useful: Any, rank: int, n_shared: int) -> list[ln.MembershipFit]:
    """The default is told only K. The oracle also knows the shared dimension and useful sources."""
    return [
        ln.transfer(net, "target", n_communities=rank),
        ln.transfer(net, "target", useful, rank, n_shared, "oracle"),
        *(ln.fit_memberships(net, "target", rank, method) for method in ("mixed-score", "auto")),
    ]


def against_the_oracle() -> Iterator[Row]:
    ratios = []
    for name, (n_nodes, n_sources, rank, n_shared, options) in SETTINGS.items():
        runs = []
        for seed in seeds(n_nodes):
            truth, net, useful = planted(n_nodes, n_sources, rank, n_shared, seed=seed, **options)
            fits = rivals(net, useful, rank, n_shared)
            mixes = [membership_error(fit.memberships, truth.memberships) for fit in fits[:2]]
            runs.append([error(fit, truth) for fit in fits] + mixes)
        ours, oracle, score, auto, our_mix, oracle_mix = np.mean(runs, axis=0)
        ratios.append([ours / oracle, ours / score, ours / auto, our_mix / oracle_mix])
        yield _ratio_row(name, n_nodes, n_sources, ours, ratios[-1])
    yield _ratio_row("geometric mean", "", "", "", np.exp(np.log(ratios).mean(axis=0)))
    yield _ratio_row("worst", "", "", "", np.max(ratios, axis=0))


def _ratio_row(name: str, n_nodes: Any, n_sources: Any, ours: Any, ratios: Any) -> Row:
    labels = ("/ oracle", "/ Mixed-SCORE", "/ default alone", "error of Π / oracle")
    start = {"setting": name, "nodes": n_nodes, "sources": n_sources, "error of H": ours}
    return start | {label: f"{ratio:.2f}" for label, ratio in zip(labels, ratios, strict=True)}


def random_settings() -> Iterator[Row]:
    """One network from each of 200 settings drawn at random, to find the cases that are lost."""
    errors = []
    for seed in range(FIRST_SEED, FIRST_SEED + 200):
        rng = np.random.default_rng(seed)
        n_nodes, n_sources = np.exp(rng.uniform(np.log([75, 4]), np.log([1_500, 41]))).astype(int)
        rank = rng.integers(2, 6)
        n_shared, options = rng.integers(1, rank + 1), {k: rng.choice(v) for k, v in DRAWN.items()}
        options["mean_degree"] = np.exp(rng.uniform(np.log(5), np.log(n_nodes / 3)))
        truth, net, useful = planted(n_nodes, n_sources, rank, n_shared, seed=seed, **options)
        errors.append([error(fit, truth) for fit in rivals(net, useful, rank, n_shared)])
    ours, *others = np.transpose(errors)
    for name, theirs in zip(("oracle", "Mixed-SCORE", "default alone"), others, strict=True):
        ratios = ours / theirs
        yield {
            "against": name,
            "geometric mean": np.exp(np.log(ratios).mean()),
            "worst": ratios.max(),
            "over 1.05": f"{np.sum(ratios > 1.05)} of {len(ratios)}",
        }


def the_papers_methods() -> Iterator[Row]:
    """300 nodes, K = 3 and 2 shared dimensions."""
    for scenario, n_sources in [("S1", 4), ("S1", 20), ("S2", 4), ("S2", 20), ("S3", 12)]:
        runs = []
        for seed in range(FIRST_SEED, FIRST_SEED + 6):
            truth, net, useful = planted(300, n_sources, 3, 2, seed=seed, scenario=scenario)
            fits = [
                ln.fit_memberships(net, "target", 3, "mixed-score"),
                ln.transfer(net, "target", useful, 3, 2, "oracle"),
                ln.transfer(net, "target", None, 3, 2, "non-oracle"),
                ln.transfer(net, "target", None, 3, None, "non-oracle"),
                ln.transfer(net, "target", None, 3),
            ]
            runs.append([error(fit, truth) for fit in fits])
        labels = ("target alone", "oracle", "non-oracle", "non-oracle, choosing", "default")
        means = dict(zip(labels, np.mean(runs, axis=0), strict=True))
        yield {"scenario": scenario, "sources": n_sources, **means}


def sizes_chosen() -> Iterator[Row]:
    """Networks whose communities can be told apart; in the last, only with the sources."""
    cases = [(300, 2, 2, 60), (300, 3, 3, 60), (600, 3, 1, 90), (600, 4, 2, 120)]
    for n_nodes, rank, n_shared, degree in [*cases, (1_000, 5, 4, 150), (1_000, 3, 3, 12)]:
        right = []
        for seed in range(FIRST_SEED, FIRST_SEED + 8):
            _, net, _ = planted(n_nodes, 8, rank, n_shared, seed=seed, mean_degree=degree)
            chosen = ln.transfer(net, "target", method="oracle")
            right.append([chosen.n_communities == rank, chosen.n_shared == n_shared])
        counts = [f"{count} of {len(right)}" for count in np.sum(right, axis=0)]
        sizes = {"nodes": n_nodes, "mean degree": degree, "K": rank, "shared": n_shared}
        yield sizes | {"K right": counts[0], "shared right": counts[1]}


def calibration() -> Iterator[Row]:
    """How often the verdict says "helped", and how often a 90% interval holds the truth."""
    for name in ("unrelated degrees too", "unrelated, heavy tails", "clean", "drifted, K = 4"):
        n_nodes, n_sources, rank, n_shared, options = SETTINGS[name]
        helped, covered = [], []
        for run, seed in enumerate(range(FIRST_SEED, FIRST_SEED + 25)):
            truth, net, _ = planted(n_nodes, n_sources, rank, n_shared, seed=seed, **options)
            fit = ln.transfer(net, "target", n_communities=rank, n_resamples=20 * (run < 4))
            helped.append(fit.verdict.helped)
            if fit.lower is not None:
                covered.append(coverage(fit, truth.memberships))
        summary = {"helped": f"{sum(helped)} of {len(helped)}", "coverage": np.mean(covered)}
        yield {"setting": name, "nodes": n_nodes, **summary}


def coverage(fit: ln.MembershipFit, truth: np.ndarray) -> float:
    order = match_communities(truth, fit.memberships.to_numpy())[1]
    lower, upper = fit.lower.to_numpy()[:, order], fit.upper.to_numpy()[:, order]
    return float(np.mean((lower <= truth) & (truth <= upper)))


def summaries() -> Iterator[Row]:
    """Sources given as their top K eigenpairs, beside the same sources given whole."""
    for name in ("clean, few pure", "drifted, K = 4", "2 useful", "sparse"):
        n_nodes, n_sources, rank, n_shared, options = SETTINGS[name]
        runs = []
        for seed in seeds(n_nodes):
            truth, net, _ = planted(n_nodes, n_sources, rank, n_shared, seed=seed, **options)
            short = [ln.summarize(net, layer, rank) for layer in net.layers.drop("target")]
            runs.append([error(ln.transfer(net, "target", s, rank), truth) for s in (None, short)])
        whole, summarised = np.mean(runs, axis=0)
        yield {"setting": name, "whole sources": whole, "summaries": summarised}


def hidden_pairs(name: str, net: ln.Multiplex, targets: list[str]) -> Row:
    """Each fifth of each target's pairs is marked unobserved in turn, and predicted."""
    runs, rows, columns = [], *np.triu_indices(len(net.nodes), 1)
    values = {layer: prepared(net, layer)[rows, columns] for layer in net.layers}
    for target in targets:
        folds = np.random.default_rng(FIRST_SEED).permutation(len(rows)) % 5
        mean = np.mean([value for layer, value in values.items() if layer != target], axis=0)
        for held in (folds == fold for fold in range(5)):
            pairs = list(zip(net.nodes[rows[held]], net.nodes[columns[held]], strict=True))
            hidden = net.mark_unobserved(target, pairs=pairs)
            fits = [
                ln.fit_memberships(hidden, target, 3),
                ln.transfer(hidden, target, n_communities=3, method="non-oracle"),
                ln.transfer(hidden, target),
            ]
            alone, paper, default = (fit.predict(pairs) for fit in fits)
            predictions = (alone, paper, mean[held], default)
            runs.append([brier_score(each, values[target][held]) for each in predictions])
    labels = ("target alone", "non-oracle", "mean of sources", "default")
    scores = dict(zip(labels, np.mean(runs, axis=0), strict=True))
    return {"network": name, **scores, "/ non-oracle": scores["default"] / scores["non-oracle"]}


def prepared(net: ln.Multiplex, layer: str) -> np.ndarray:
    """The layer as the methods see it: undirected, with weights as ranks."""
    found = prepare(net, [net.layers.get_loc(layer)])
    return found.stack.fetch(0).matrix().toarray()[np.ix_(found.node_rows, found.node_rows)]


def real_networks(data: Path | None) -> Iterator[Row]:
    trade, years = ln.datasets.food_trade_by_year(), ["2001", "2007", "2016", "2021"]
    yield hidden_pairs("food trade, top 5 partners", trade.binarize(top_k=5), years)
    yield hidden_pairs("food trade, ranked tonnes", trade, years)
    if data is not None:
        journals = ln.read(data / "journals/journal_citations.csv.gz")
        years = ["2009", "2013", "2017", "2021"]
        yield hidden_pairs("journals, top 5 partners", journals.binarize(top_k=5), years)
        yield hidden_pairs("journals, ranked citations", journals, years)


def school(data: Path) -> Iterator[Row]:
    """The adjusted Rand index with the ten classes, for pupils, with each slice as the target."""
    names = ["time", "from", "to", "from class", "to class"]
    contacts = pd.read_csv(data / "school/Primary_School.csv.gz", sep="\t", names=names)
    contacts["layer"] = (contacts["time"] - contacts["time"].min()) // 1_200
    net = ln.read(contacts[["layer", "from", "to"]])
    classes = pd.concat([contacts.groupby(end)[f"{end} class"].first() for end in ("from", "to")])
    pupils = classes[~classes.index.duplicated() & (classes != "Teachers")]
    methods = {
        "target alone, K = 10": lambda layer: ln.fit_memberships(net, layer, 10),
        "default, K = 10": lambda layer: ln.transfer(net, layer, n_communities=10),
        "default, nothing given": lambda layer: ln.transfer(net, layer),
    }
    for name, method in methods.items():
        fits = [method(each) for each in net.layers]
        scores = [adjusted_rand(fit.communities[pupils.index], pupils) for fit in fits]
        there = [pupils[fit.present[pupils.index].fillna(False).to_numpy(bool)] for fit in fits]
        among = [adjusted_rand(f.communities[p.index], p) for f, p in zip(fits, there, strict=True)]
        low = f"{np.sum(np.less(scores, 0.9))} of {len(scores)}"
        yield {
            "fit": name,
            "median": np.median(scores),
            "worst": min(scores),
            "under 0.9": low,
            "median among those present": np.median(among),
        }


def main() -> None:
    data = Path(folder) if (folder := os.environ.get("LAMINET_DATA")) else None
    table("The default transfer on planted networks", against_the_oracle())
    table("The default's error of H on random settings, as a ratio", random_settings())
    table("The error of H for the paper's methods", the_papers_methods())
    table("Sizes chosen from the data", sizes_chosen())
    table("Verdicts and intervals", calibration())
    table("The error of H from summaries", summaries())
    table("Brier scores on hidden pairs", real_networks(data))
    if data is not None:
        table("School classes from a 20-minute slice", school(data))
