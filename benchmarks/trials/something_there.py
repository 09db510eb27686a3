"""Section B: structure that a short rival finds, and that the defaults should find too."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from sklearn.metrics import average_precision_score

import laminet as ln
from benchmarks.trials import planted, real, rivals
from benchmarks.trials.rows import Context, Figure, Run, Section, counted, measured
from benchmarks.trials.scores import ami, ari, log_loss

SECTION = Section("B", "Something is there")
Figures = Iterator[Figure]
network = ln.Multiplex.from_matrices


def communities(layers: list[Any], seed: int) -> tuple[pd.Series, int, int]:
    """Labels, K and the number of groups: of one layer, or of the largest group of several."""
    if len(layers) == 1:
        fit = ln.fit_memberships(network(layers), seed=seed)
        return fit.communities, fit.n_communities, 1
    fit = ln.cluster_layers(network(layers), seed=seed)
    largest = fit.groups.mode()[0]
    return fit.communities[largest], int(fit.n_communities[largest]), fit.n_groups


@SECTION.row("many-k/memberships", "memberships", n_layers=1, inside=(13, 18), outside=(3, 6))
@SECTION.row("many-k/cluster", "cluster", n_layers=10, inside=(4, 9), outside=(2, 4))
def many_communities(context: Context, n_layers: int, inside: Any, outside: Any) -> Figures:
    for run in context.runs(3, 8):
        k = run.stratified("K", 15, 70 if context.quick and n_layers > 1 else 120)
        truth = planted.balanced_labels(run.rng, 30 * k, k)
        degrees = run.uniform("degree inside", *inside), run.uniform("degree outside", *outside)
        layers = [planted.sparse_block_layer(run.rng, truth, *degrees) for _ in range(n_layers)]
        labels, found, n_groups = communities(layers, run.seed)
        rival = rivals.infomap(sum(layers), run.seed)
        ours = f"{found} (AMI {ami(labels, truth):.2f}){f', {n_groups} groups' * (n_groups > 1)}"
        met = run.check(abs(found - k) <= 0.05 * k and n_groups == 1, f"K of {ours}")
        theirs = f"Infomap {rival.max() + 1} (AMI {ami(rival, truth):.2f})"
        yield Figure(f"{k} blocks of 30 nodes: K", ours, "within 5%", met, theirs)


@SECTION.row("lfr/mixed", "memberships", nodes=1_000, k=19, degree=18, mixing=0.6, least=0.95)
@SECTION.row("lfr/many", "memberships", nodes=5_000, k=109, degree=7.5, mixing=0.3, least=0.99)
def lfr(
    context: Context, nodes: int, k: int, degree: float, mixing: float, least: float
) -> Figures:
    scores = []
    for run in context.runs(1 if nodes > 2_000 else 3, 6):
        scale = run.uniform("scale", 0.9, 1.1)
        sizes = round(scale * nodes), round(scale * k), degree * run.uniform("density", 0.95, 1.05)
        layer, truth = planted.lfr(run.rng, *sizes, mixing)
        labels, found, _ = communities([layer], run.seed)
        theirs = rivals.leiden(layer, run.seed), rivals.infomap(layer, run.seed)
        scores.append([ami(each, truth) for each in (labels, *theirs)])
        run.check(scores[-1][0] >= least, f"AMI {scores[-1][0]:.3f}, K of {found} for {sizes[1]}")
    ours, leiden, infomap = np.mean(scores, axis=0)
    name = f"about {k} communities at mixing {mixing}: AMI"
    yield measured(name, ours, "≥", least, f"Leiden {leiden:.3f}, Infomap {infomap:.3f}")


@SECTION.row("labelled", "memberships")
def labelled_graphs(context: Context) -> Figures:
    scores = {}
    for name in context.items(*real.LABELLED):
        (layer, truth), seed = real.labelled_graph(context.data, name), context.run().seed
        labels, k, _ = communities([layer], seed)
        leiden = np.mean([ami(rivals.leiden(layer, seed + start), truth) for start in range(5)])
        scores[name] = ami(labels, truth), leiden
        title = f"{name}: AMI (K = {k}, {len(set(truth))} labels)"
        yield measured(title, scores[name][0], "≥", leiden - 0.06, f"Leiden {leiden:.3f}")
    for part, names in context.parts(*real.LABELLED).items():
        ours, leiden = np.mean([scores[name] for name in names], axis=0)
        # The target for all ten is 0.05 above Leiden, and a part is held to the same lead.
        least = 0.59 if part == "whole" else leiden + 0.05
        yield measured(f"{part}: mean AMI", ours, "≥", least, f"Leiden {leiden:.3f}")


@SECTION.row("rescans/subjects", "cluster")
def rescanned_subjects(context: Context) -> Figures:
    for part, subjects in context.parts(*real.HNU_SUBJECTS).items():
        scans, owners = real.rescans(context.data, subjects)
        fit = ln.cluster_layers(network(list(scans)), seed=context.run().seed)
        rival = f"Ward and silhouette {ari(rivals.ward_and_silhouette(scans), owners):.3f}"
        name = f"HNU1, {part}: ARI of `subgroups` with {len(subjects)} subjects"
        yield measured(name, ari(fit.subgroups, owners), "≥", 0.95, rival)


@SECTION.row("rescans/mice", "cluster")
def genotypes(context: Context) -> Figures:
    net, truth = real.mice(context.data)
    fit = ln.cluster_layers(net, seed=context.run().seed)
    layers = [(layer + layer.T).toarray() for layer in net.to_matrices()]
    rival = f"Ward and silhouette {ari(rivals.ward_and_silhouette(layers), truth):.3f}"
    yield measured("ARI of `groups` with four genotypes", ari(fit.groups, truth), "≥", 1, rival)


@SECTION.row("strengths/three", "cluster", n_sets=3)
@SECTION.row("strengths/control", "cluster", n_sets=1)
def block_strengths(context: Context, n_sets: int) -> Figures:
    """The same communities throughout. In each set of layers, a different one is tighter."""
    right, scores = [], []
    for run in context.runs(4, 20):
        n_nodes, k = run.integer("nodes", 100, 200), run.integer("K", 3, 4)
        memberships = planted.pure_memberships(planted.balanced_labels(run.rng, n_nodes, k))
        blocks = planted.assortative_blocks(k, run.uniform("between", 0.15, 0.3))
        theta = planted.activities(run.rng, n_nodes, run.uniform("degree spread", 1, 3))
        degree, boost = run.uniform("degree", 15, 25), run.uniform("boost", 0.6, 1)
        means = [
            planted.expected_edges(memberships, blocks + np.diag(boost * tighter), theta, degree)
            for tighter in np.eye(n_sets, k)
        ]
        truth = planted.balanced_labels(run.rng, run.integer("layers", 24, 36), n_sets)
        layers = [planted.binary_layer(run.rng, means[each]) for each in truth]
        fit = ln.cluster_layers(network(layers), seed=run.seed)
        found, score = (fit.n_groups, fit.subgroups.nunique()), ari(fit.subgroups, truth)
        fault = f"{found[0]} groups, {found[1]} subgroups, ARI {score:.2f}"
        right.append(run.check(found == (1, n_sets) and score >= 0.9, fault))
        scores.append((score, ari(rivals.k_means(layers, n_sets, run.seed), truth)))
    ours, theirs = np.mean(scores, axis=0)
    if n_sets == 1:
        yield counted("equal strengths: one group, one subgroup", right)
    else:
        name = f"one group, three subgroups (mean ARI {ours:.2f})"
        yield counted(name, right, "≥", 0.9, f"k-means told 3: ARI {theirs:.2f}")


@SECTION.row("regions", "cluster")
def trade_regions(context: Context) -> Figures:
    for part, years in context.parts(*real.MANUFACTURING_YEARS).items():
        (net, regions), seed = real.manufacturing(context.data, years), context.run().seed
        found = ln.cluster_layers(net, 1, 3, seed=seed).communities[0]
        flows = sum(layer + layer.T for layer in net.to_matrices())
        theirs = [
            pd.Series(rivals.leiden(each, seed), net.nodes) for each in (flows, flows.log1p())
        ]
        ours, linear, logs = (ari(labels[regions.index], regions) for labels in (found, *theirs))
        name = f"manufacturing, {part}, K = 3: ARI with model-labelled regions"
        yield measured(name, ours, "≥", 0.9, f"Leiden on weights {linear:.3f}, on logs {logs:.3f}")


def pacts_apart(labels: pd.Series) -> tuple[bool, str]:
    """Whether most of each pact is one community, and no community holds members of both."""
    west, east = (labels[list(pact)].value_counts() for pact in (real.NATO, real.WARSAW_PACT))
    if len(west.index.intersection(east.index)):
        return False, "together"
    whole = any(west > len(real.NATO) / 2) and any(east > len(real.WARSAW_PACT) / 2)
    return (True, "apart") if whole else (False, "scattered")


@SECTION.row("alliances", "cluster")
def cold_war(context: Context) -> Figures:
    net = real.alliances(context.data, context.items(*real.ALLIANCE_YEARS))
    seed = context.run().seed
    fit = ln.cluster_layers(net, seed=seed)
    groups = fit.groups.dropna().sort_index()
    pooled = sum(net.matrix(year) for year in range(1956, 1989))
    _, theirs = pacts_apart(pd.Series(rivals.leiden(pooled + pooled.T, seed), net.nodes))
    met, ours = pacts_apart(fit.communities[groups.loc[1956:1988].mode()[0]])
    name = "NATO and the Warsaw Pact, 1956 to 1988"
    yield Figure(name, ours, "apart", met, f"Leiden, told the years: {theirs}")
    last = int(groups.index[groups == groups.loc[1984:1988].mode()[0]].max())
    yield Figure("last year of the era of 1986", str(last), "1988 to 1992", 1988 <= last <= 1992)


def heavy_counts(run: Run, labels: np.ndarray, n_layers: int) -> list[np.ndarray]:
    return [planted.heavy_tie_layer(run.rng, labels) for _ in range(n_layers)]


def log_normal(run: Run, labels: np.ndarray, n_layers: int) -> list[np.ndarray]:
    sigma = run.uniform("sigma", 2.5, 3.5)
    return [planted.log_normal_layer(run.rng, labels, sigma) for _ in range(n_layers)]


@SECTION.row("heavy-ties/memberships", "memberships", layers=(1, 1))
@SECTION.row("heavy-ties/cluster", "cluster", layers=(4, 8))
def heavy_ties(context: Context, layers: tuple[int, int]) -> Figures:
    for name, draw in {"heavy ties in counts": heavy_counts, "log-normal": log_normal}.items():
        scores = []
        for run in context.runs(3, 12):
            truth = planted.balanced_labels(run.rng, run.integer("nodes", 240, 480), 3)
            drawn = draw(run, truth, run.integer("layers", *layers))
            labels, k, n_groups = communities(drawn, run.seed)
            ours = ari(labels, truth) if n_groups == 1 else 0
            run.check(ours >= 0.95, f"{name}: ARI {ours:.2f}, K = {k}, {n_groups} groups")
            scaled = sum(drawn), sum(np.log1p(layer) for layer in drawn)
            scores.append([ours, *(ari(rivals.leiden(each, run.seed), truth) for each in scaled)])
        ours, linear, logs = np.mean(scores, axis=0)
        rival = f"Leiden on weights {linear:.3f}, on logs {logs:.3f}"
        yield measured(f"{name}: ARI", ours, "≥", 0.95, rival)


def edge_vectors(net: ln.Multiplex) -> np.ndarray:
    """Layers by pairs, of an undirected network."""
    return np.array([squareform(layer.toarray(), checks=False) for layer in net.to_matrices()])


def hidden_fifth(run: Run, edges: np.ndarray) -> np.ndarray:
    """A random fifth of the edges and of the other pairs, so that there are edges to score."""
    order = np.lexsort((run.rng.random(len(edges)), edges))
    return np.isin(np.arange(len(edges)), order[run.rng.integers(5) :: 5])


def transfer_to_hidden(net: ln.Multiplex, layer: int, hidden: np.ndarray, seed: int) -> np.ndarray:
    ends = (net.nodes[end[hidden]] for end in np.triu_indices(len(net.nodes), 1))
    pairs, target = list(zip(*ends, strict=True)), net.layers[layer]
    return ln.transfer(net.mark_unobserved(target, pairs=pairs), target, seed=seed).predict(pairs)


@SECTION.row("links/aucs", "transfer", name="aucs", quick_targets=3)
@SECTION.row("links/eu_air", "transfer", name="eu_air", quick_targets=2)
@SECTION.row("links/fao", "transfer", name="fao", quick_targets=2)
def hidden_links(context: Context, name: str, quick_targets: int) -> Figures:
    net = real.link_network(context.data, name)
    edges, scores = edge_vectors(net), {}
    targets = [each[: quick_targets if context.quick else None] for each in real.LINK_TARGETS[name]]
    for layer in context.items(*targets):
        for run in context.runs(1, 3):
            hidden = hidden_fifth(run, edges[layer])
            truth, sources = edges[layer][hidden], np.delete(edges, layer, axis=0)
            ours = transfer_to_hidden(net, layer, hidden, run.seed)
            theirs = rivals.boosted_links(edges[layer], sources, hidden, run.seed)
            precisions = [average_precision_score(truth, each) for each in (ours, theirs)]
            losses = [log_loss(truth, each) for each in (ours, theirs)]
            zeros = np.sum(ours[truth > 0] <= 0)
            scores.setdefault(layer, []).append([*precisions, *losses, zeros])
            fault = "layer {}: precision {:.3f} to {:.3f}, log loss {:.4f} to {:.4f}"
            won = precisions[0] > precisions[1] and losses[0] < losses[1]
            run.check(won, fault.format(layer, *precisions, *losses))
    for part, layers in context.parts(*targets).items():
        runs = np.concatenate([scores[layer] for layer in layers])
        precision, its_precision, loss, its_loss, _ = runs.mean(axis=0)
        rival = f"boosting {its_precision:.3g}"
        yield measured(f"{part}: average precision", precision, ">", its_precision, rival)
        yield measured(f"{part}: log loss", loss, "<", its_loss, f"boosting {its_loss:.3g}")
        yield measured(f"{part}: hidden edges given probability 0", runs[:, -1].sum(), "≤", 0)


@SECTION.row("links/years", "transfer")
def hidden_trade(context: Context) -> Figures:
    net = ln.datasets.food_trade_by_year().binarize(top_k=5)
    edges, errors = dict(zip(map(int, net.layers), edge_vectors(net), strict=True)), {}
    for year in context.items(*real.EXAMPLE_YEARS):
        run = context.run()
        folds, ours = planted.balanced_labels(run.rng, len(edges[year]), 5), np.nan * edges[year]
        for hidden in (folds == fold for fold in range(5)):
            ours[hidden] = transfer_to_hidden(net, list(edges).index(year), hidden, run.seed)
        guesses = ours, rivals.nearby_mean(edges, year)
        errors[year] = [np.mean((each - edges[year]) ** 2) for each in guesses]
        run.check(np.less(*errors[year]), "{}: Brier {:.4f} to {:.4f}".format(year, *errors[year]))
    for part, years in context.parts(*real.EXAMPLE_YEARS).items():
        ours, theirs = np.mean([errors[year] for year in years], axis=0)
        rival = f"mean of the years within two {theirs:.3g}"
        yield measured(f"top 5 partners, {part}: Brier", ours, "<", theirs, rival)
