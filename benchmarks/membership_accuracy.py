"""The accuracy of `fit_memberships`: planted and labelled networks, the choice of K, confidence.

Real networks are read from the folder that `LAMINET_DATA` names, and left out where it is unset.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu
from sklearn.metrics import adjusted_mutual_info_score

import laminet as ln
from benchmarks.harness import table
from benchmarks.trials import planted, real
from laminet.core.dcmm import Dcmm
from laminet.core.match import match_communities
from laminet.core.presence import SURE
from laminet.metrics import membership_error, misassigned, probability_error
from laminet.simulate.sampling import sample_layer

METHODS = ("auto", "mixed-score")
SEEDS = range(9000, 9005)
# A community's eigenvalue over the noise's spread. Below 1 no spectral method can see it.
DETECTABLE = 1.5

Row = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    """`between` is P off its diagonal, within 30%. Mixed nodes are Dirichlet(`alpha`)."""

    n_nodes: int = 2000
    count: int = 3
    degree: float = 60
    between: float = 0.15
    pure: float = 0.5
    alpha: float = 1
    theta: str = "threefold"
    imbalance: float = 1

    def draw(self, seed: int) -> tuple[ln.Multiplex, Dcmm]:
        rng, n, count = np.random.default_rng(seed), self.n_nodes, self.count
        sizes = np.geomspace(1, self.imbalance, count)
        memberships = rng.dirichlet(self.alpha * sizes / sizes.mean(), n)
        pure = rng.random(n) < self.pure
        memberships[pure] = np.eye(count)[rng.choice(count, pure.sum(), p=sizes / sizes.sum())]
        upper = np.triu(self.between * rng.uniform(0.7, 1.3, (count, count)), 1)
        connectivity = upper + upper.T + np.eye(count)
        theta = {
            "equal": np.ones(n),
            "threefold": 3 ** rng.random(n),
            "tenfold": 10 ** rng.random(n),
            "Pareto": np.minimum(1 + rng.pareto(2, n), 10),
        }[self.theta]
        masses = theta @ memberships
        theta = theta * np.sqrt(self.degree * n / (masses @ connectivity @ masses))
        model = Dcmm(memberships, theta, connectivity)
        return ln.Multiplex.assemble(range(n), [0], [sample_layer(model, rng)]), model


CHANGES: dict[str, dict[str, Any]] = {
    "base": {},
    "degree 300": {"degree": 300},
    "degree 10, 90% pure, P 0.03": {"degree": 10, "pure": 0.9, "between": 0.03},
    "equal θ": {"theta": "equal"},
    "tenfold θ": {"theta": "tenfold"},
    "Pareto θ": {"theta": "Pareto"},
    "weak: P 0.35, degree 150": {"between": 0.35, "degree": 150},
    "disassortative: P 3, degree 300": {"between": 3, "degree": 300},
    "all pure": {"pure": 1},
    "10% pure, degree 200": {"pure": 0.1, "degree": 200},
    "none pure, α 0.2": {"pure": 0, "alpha": 0.2},
    "central mixtures: α 5": {"alpha": 5},
    "sizes 1 to 5": {"imbalance": 5, "degree": 120},
}


def fit(net: ln.Multiplex, count: int | None, method: str = "auto", **more: Any) -> Any:
    return ln.fit_memberships(net, None, count, method, **more)


def errors(setting: Setting, seed: int) -> list[list[float]]:
    """For each method, the errors of Π and H."""
    net, truth = setting.draw(seed)
    exact = truth.dense()
    return [
        [
            membership_error(each.memberships, truth.memberships),
            probability_error(each.probabilities(), exact),
        ]
        for each in (fit(net, setting.count, method) for method in METHODS)
    ]


def planted_rows() -> Iterator[Row]:
    ratios: dict[int, list[np.ndarray]] = {3: [], 5: []}
    for name, changes in CHANGES.items():
        row: Row = {"Setting": name}
        for count in ratios:
            setting = Setting(count=count, **changes)
            ours, paper = np.mean([errors(setting, seed) for seed in SEEDS], axis=0)
            ratios[count].append(ours / paper)
            row[f"K = {count}: Π error"] = f"{ours[0]:.3f}"
            row |= _ratio_cells(count, ours / paper)
        yield row
    for name, summary in {"Geometric mean": _geometric_mean, "Worst": np.max}.items():
        row = {"Setting": f"**{name}**"}
        for count, each in ratios.items():
            row |= {f"K = {count}: Π error": "", **_ratio_cells(count, summary(each, axis=0))}
        yield row


def _ratio_cells(count: int, ratios: np.ndarray) -> Row:
    return {f"Π ratio ({count})": f"{ratios[0]:.2f}", f"H ratio ({count})": f"{ratios[1]:.2f}"}


def _geometric_mean(values: Any, axis: int) -> np.ndarray:
    return np.exp(np.mean(np.log(values), axis=axis))


def random_setting(seed: int) -> Setting:
    rng = np.random.default_rng([seed, 1])
    n_nodes, pure = int(rng.choice([100, 300, 1000, 2000])), rng.choice([0, 0.2, 0.5, 0.8, 1])
    return Setting(
        n_nodes=n_nodes,
        count=int(rng.integers(1, 5 if n_nodes < 1000 else 9)),
        degree=10 * (n_nodes / 50) ** rng.random(),
        between=rng.choice([0.02, 0.1, 0.2, 0.3, 3]),
        pure=pure,
        alpha=rng.choice([0.2, 1, 3]) if pure else 0.2,
        theta=str(rng.choice(["equal", "threefold", "tenfold", "Pareto"])),
        imbalance=rng.choice([1, 3]),
    )


def strength(model: Dcmm) -> float:
    """The least eigenvalue of the degree-normalised H, over the noise's spread."""
    exact = model.dense()
    weights = 1 / exact.sum(axis=1)
    core = model.connectivity @ (model.loadings.T * weights) @ model.loadings
    noise = np.sqrt(weights @ (exact * (1 - exact)) @ weights / len(exact))
    return float(np.abs(np.linalg.eigvals(core)).min() / noise)


def random_rows(n_networks: int = 400) -> Iterator[Row]:
    trials = []
    for seed in range(SEEDS[0], SEEDS[0] + n_networks):
        setting = random_setting(seed)
        net, truth = setting.draw(seed)
        excess = fit(net, None).n_communities - setting.count
        if setting.count == 1:
            trials.append(("One community", excess, np.nan, np.nan))
            continue
        kind = ["Under 1", f"1 to {DETECTABLE}", f"Over {DETECTABLE}"]
        ours, paper = np.array(errors(setting, seed))
        trials.append((kind[np.digitize(strength(truth), [1, DETECTABLE])], excess, *ours / paper))
    for name, group in pd.DataFrame(trials, columns=["kind", "excess", "Π", "H"]).groupby("kind"):
        row = {
            "Strength": name,
            "Networks": len(group),
            "K right": f"{(group.excess == 0).mean():.0%}",
        }
        row |= {"Too few": (group.excess < 0).sum(), "Too many": (group.excess > 0).sum()}
        for part in "ΠH":
            ratios = group[part].dropna()
            lost = f"{ratios.median():.2f} ({(ratios > 1).sum()} lost, worst {ratios.max():.2f})"
            row[f"Median {part} ratio"] = lost if len(ratios) else ""
        yield row


def calibration_rows(n_networks: int = 30) -> Iterator[Row]:
    drawn = (
        (each.count, *each.draw(seed))
        for seed in range(8000, 9000)
        for each in [random_setting(seed)]
    )
    clear = (each for each in drawn if each[0] > 1 and strength(each[2]) > DETECTABLE)
    cases = [next(clear) for _ in range(n_networks)]
    for method in METHODS:
        scores = pd.DataFrame(_calibration(*case, method) for case in cases)
        means = {name: f"{value:.0%}" for name, value in scores.mean().items()}
        yield {"Method": method, **means, "Least covered": f"{scores['Covered'].min():.0%}"}


def _calibration(count: int, net: ln.Multiplex, model: Dcmm, method: str) -> dict[str, float]:
    found = fit(net, count, method, n_resamples=20)
    placed = found.communities.notna().to_numpy()
    order = match_communities(found.memberships.to_numpy(), model.memberships)[1]
    truth, lower, upper = (
        model.memberships[placed][:, order],
        found.lower[placed],
        found.upper[placed],
    )
    covered = ((lower <= truth) & (truth <= upper)).mean(axis=1)
    right, stable = (
        found.communities[placed] == truth.argmax(axis=1),
        found.stability[placed] >= 0.9,
    )
    return {
        "Covered": covered.mean(),
        "Covered, mixed nodes": covered[truth.max(axis=1) < 1].mean(),
        "Mean width": (upper - lower).mean(axis=None),
        "Stable nodes right": right[stable].astype(float).mean(),
        "Other nodes right": right[~stable].astype(float).mean(),
    }


def change_rows(n_networks: int = 18) -> Iterator[Row]:
    """Two draws of 500 nodes in 2 to 4 communities, between which 40 pure nodes move."""
    for method, degree in product(METHODS, (15, 25, 40)):
        nodes = []
        for seed in range(SEEDS[0], SEEDS[0] + n_networks):
            rng, count = np.random.default_rng([seed, 2]), 2 + seed % 3
            net, truth = Setting(500, count, degree).draw(seed)
            memberships, moved = planted.move_pure_nodes(rng, truth.memberships, 0.08)
            layer = sample_layer(replace(truth, memberships=memberships), rng)
            later = ln.Multiplex.assemble(range(500), [0], [layer])
            first = fit(net, count, method)
            order = match_communities(first.memberships.to_numpy(), truth.memberships)[1]
            right = first.communities == truth.memberships[:, order].argmax(axis=1)
            moves = first.compare(fit(later, count, method)).moves
            nodes.append(_judged(moves, first).assign(right=right, moved=pd.Series(moved)))
        found = pd.concat(nodes)
        yield {
            "Method": method,
            "Degree": degree,
            "Sure": f"{found.sure.mean():.0%}",
            "Sure and right": f"{found.right[found.sure].mean():.0%}",
            "Labels differ": f"{found.differs[~found.moved].mean():.0%}",
            "Falsely changed": f"{found.changed[~found.moved].mean():.1%}",
            "Moves caught": f"{found.changed[found.moved].mean():.0%}",
        }


def halves_rows(data: Path) -> Iterator[Row]:
    """A real network's edges, dealt at random into two layers, five times over."""
    for name, (edges, labels) in _labelled(data, more=True).items():
        nodes, count = [], min(len(set(labels)), 12)
        for seed in SEEDS:
            half = np.random.default_rng(seed).random(len(edges)) < 0.5
            first, second = (fit(_network(edges[each]), count) for each in (half, ~half))
            nodes.append(_judged(first.compare(second).moves, first))
        found = pd.concat(nodes)
        recurring = f"{1 - found.differs[found.sure].mean():.0%}" if found.sure.any() else ""
        yield {
            "Network": name,
            "K": count,
            "Sure": f"{found.sure.mean():.0%}",
            "Sure and recurs": recurring,
            "Labels differ": f"{found.differs.mean():.0%}",
            "Falsely changed": f"{found.changed.mean():.1%}",
        }


def _judged(moves: pd.DataFrame, first: ln.MembershipFit) -> pd.DataFrame:
    return moves.assign(differs=moves.before != moves.after, sure=first.confidence >= SURE)


def many_rows() -> Iterator[Row]:
    def blocks(rng: np.random.Generator, count: int) -> tuple[csr_array, np.ndarray]:
        labels = np.repeat(np.arange(count), 30)
        return planted.sparse_block_layer(rng, labels, inside=13, outside=6), labels

    cases = {
        "LFR, 1,000 nodes, degree 18, mixing 0.6": (20, planted.lfr, 1000, 19, 18, 0.6),
        "LFR, 5,000 nodes, degree 7.5, mixing 0.3": (3, planted.lfr, 5000, 109, 7.5, 0.3),
        "120 blocks of 30 nodes, degree 13 + 6": (3, blocks, 120),
        "200 such blocks": (1, blocks, 200),
    }
    for name, (n_networks, draw, *sizes) in cases.items():
        runs = []
        for seed in range(SEEDS[0], SEEDS[0] + n_networks):
            layer, labels = draw(np.random.default_rng(seed), *sizes)
            net, start = ln.Multiplex.from_matrices([layer]), time.process_time()
            found = fit(net, labels.max() + 1).communities.fillna(-1)
            runs.append([time.process_time() - start, adjusted_mutual_info_score(labels, found)])
        seconds, scores = np.transpose(runs)
        row = {"Networks": name, "Count": n_networks, "K": labels.max() + 1}
        ami = {"Mean AMI": f"{scores.mean():.3f}", "Least": f"{scores.min():.3f}"}
        yield {**row, **ami, "Seconds": seconds.mean()}


def _labelled(data: Path, more: bool = False) -> dict[str, tuple[np.ndarray, pd.Series]]:
    """Each edge once, and the labels."""
    found = {}
    for name, stem in {"Blogs": "polblog", "Simmons": "simmons", "Caltech": "caltech"}.items():
        edges = pd.read_csv(data / "labelled" / f"{stem}_edges.csv").to_numpy()
        found[name] = edges, pd.read_csv(data / "labelled" / f"{stem}_labels.csv")["label"]
    others = {"Cora": "cora", "E-mail": "eu_core", "Football": "football", "News": "news_5cl1"}
    for name, stem in others.items() if more else ():
        layer, labels = real.labelled_graph(data, stem)
        found[name] = np.transpose(triu(layer, 1).nonzero()), pd.Series(labels)
    return found


def _network(edges: np.ndarray) -> ln.Multiplex:
    shape = (edges.max() + 1,) * 2
    return ln.Multiplex.from_matrices([csr_array((np.ones(len(edges)), tuple(edges.T)), shape)])


def labelled_rows(data: Path) -> Iterator[Row]:
    for name, (edges, labels) in _labelled(data).items():
        net = _network(edges)
        row: Row = {"Network": name, "Nodes": len(labels), "K": labels.nunique()}
        for method in METHODS:
            fits = (fit(net, labels.nunique(), method, seed=seed) for seed in range(10))
            wrong = [round(misassigned(each.communities, labels) * len(labels)) for each in fits]
            row[method] = f"{wrong[0]} ({min(wrong)} to {max(wrong)})"
        yield {**row, "K chosen": fit(net, None).n_communities}


def citee_rows(data: Path) -> Iterator[Row]:
    net = _network(pd.read_csv(data / "citee" / "edges.csv.gz", header=None).to_numpy())
    theirs = pd.read_csv(data / "citee" / "memberships.csv", header=None).to_numpy()
    ours = fit(net, 3, "mixed-score").memberships.to_numpy()
    for own, their in zip(*match_communities(ours, theirs), strict=True):
        yield {
            "Community": own,
            "Correlation": f"{np.corrcoef(ours[:, own], theirs[:, their])[0, 1]:.4f}",
        }


def cost_rows(sizes: tuple[tuple[int, int, int], ...]) -> Iterator[Row]:
    for n_nodes, count, degree in sizes:
        net, _ = Setting(n_nodes, count, degree, between=0.08).draw(SEEDS[0])
        row: Row = {"Nodes": f"{n_nodes:,}", "Edges": f"{n_nodes * degree // 2:,}", "K": count}
        for method in METHODS:
            given, chosen = (min(_seconds(net, k, method) for _ in range(2)) for k in (count, None))
            row |= {f"{method}, seconds": given, f"{method}, K chosen": f"{chosen / given:.1f}×"}
        yield row


def _seconds(net: ln.Multiplex, count: int | None, method: str) -> float:
    start = time.process_time()
    fit(net, count, method)
    return time.process_time() - start


def main() -> None:
    table("Planted DCMM, 2,000 nodes: errors as ratios to mixed-score's", planted_rows())
    table("Random settings: the choice of K, and errors with K given", random_rows())
    table("90% intervals and stability from 20 resamples", calibration_rows())
    table("Confidence, and changes between two draws", change_rows())
    table("Many communities, with K given", many_rows())
    if data := os.environ.get("LAMINET_DATA"):
        table("Confidence on random halves of real networks' edges", halves_rows(Path(data)))
        table("Nodes misclassified: seed 0 (seeds 0 to 9)", labelled_rows(Path(data)))
        table("mixed-score against its authors' output on Citee", citee_rows(Path(data)))
    sizes = (100, 3, 30), (2000, 5, 60), (50_000, 10, 100), (100_000, 3, 20), (1_000_000, 3, 20)
    table("CPU seconds with K given, and the factor for choosing it", cost_rows(sizes))
