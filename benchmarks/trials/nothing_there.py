"""Section A: data with nothing to find, where any finding is false.

A method that never finds anything would pass most of these, so rows marked "control" plant the
same kind of finding and ask for it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

import laminet as ln
from benchmarks.trials import planted, real
from benchmarks.trials.rows import Context, Figure, Run, Section, counted, measured, tally
from benchmarks.trials.scores import ari, flags, matching_columns, relabelled

SECTION = Section("A", "Nothing is there")
Figures = Iterator[Figure]
network = ln.Multiplex.from_matrices
SURE = 0.9


def one_group(runs: Iterable[Run], draw: Callable[[Run], tuple[Any, int]], name: str) -> Figures:
    """`draw` gives layers of one group, and their K. Neither may gain anything false."""
    groups, sizes = [], []
    for run in runs:
        layers, k = draw(run)
        fit = ln.cluster_layers(network(layers), seed=run.seed)
        found = fit.n_communities.tolist()
        groups.append(run.check(fit.n_groups == 1, f"{name}: {fit.n_groups} groups"))
        sizes.append(run.check(set(found) == {k}, f"{name}: K of {found} for {k}"))
    both = np.logical_and(groups, sizes)
    figure = counted(f"{name}: one group, right K", both)
    shown = f"{figure.ours}; one group in {sum(groups)}" if not both.all() else figure.ours
    yield Figure(figure.name, shown, figure.target, figure.met)


def joining(run: Run, context: Context) -> np.ndarray:
    sizes = run.integer("nodes", 120, 240), run.integer("layers", 20, 28)
    return planted.joining_roster(run.rng, *sizes, at_once=bool(run.integer("at once", 0, 1)))


def united_nations(run: Run, context: Context) -> np.ndarray:
    step = run.integer("years a layer", 3 if context.quick else 1, 3)
    return real.un_votes(context.data)[1].to_numpy()[run.rng.integers(step) :: step]


def alternating(run: Run, context: Context) -> np.ndarray:
    sizes = run.integer("nodes", 120, 300), run.integer("layers", 12, 28)
    return planted.alternating_roster(run.rng, *sizes, run.uniform("share absent", 0.1, 0.3))


@SECTION.row("rosters/joining", "cluster", roster=joining)
@SECTION.row("rosters/un", "cluster", roster=united_nations)
@SECTION.row("rosters/alternating", "cluster", roster=alternating)
def rosters(context: Context, roster: Callable[[Run, Context], np.ndarray]) -> Figures:
    """Three blocs that never change, among nodes that come and go."""

    def draw(run: Run, sample: Any, declared: bool) -> tuple[Any, int]:
        present = roster(run, context)
        n_nodes = present.shape[1]
        means = planted.expected_edges(
            planted.pure_memberships(planted.balanced_labels(run.rng, n_nodes, 3)),
            planted.assortative_blocks(3, run.uniform("between", 0.1, 0.4)),
            planted.activities(run.rng, n_nodes, run.uniform("degree spread", 1, 2)),
            run.uniform("density", 0.12, 0.3) * n_nodes,
        )
        return [planted.without_nodes(sample(run.rng, means), row, declared) for row in present], 3

    for kind, sample in {"binary": planted.binary_layer, "weights": planted.weighted_layer}.items():
        for absence, declared in {"isolated": False, "declared absent": True}.items():
            yield from one_group(
                context.runs(3, 20),
                lambda run, sample=sample, declared=declared: draw(run, sample, declared),
                f"{kind}, {absence}",
            )


def thinned_graph(run: Run) -> list[np.ndarray]:
    n_nodes = run.integer("nodes", 150, 400)
    means = np.full((n_nodes, n_nodes), run.uniform("degree", 6, 25) / n_nodes)
    copies = run.integer("layers", 6, 20), run.uniform("share kept", 0.4, 0.9)
    return planted.thinned_copies(run.rng, planted.binary_layer(run.rng, means), *copies)


def copied_tree(run: Run) -> list[np.ndarray]:
    tree = planted.random_tree(run.rng, run.integer("nodes", 100, 400))
    return [tree] * run.integer("layers", 4, 8)


REPEATS = {"thinned copies of a random graph": thinned_graph, "copies of a tree": copied_tree}


@SECTION.row("repeats/cluster", "cluster")
def repeats_in_a_group(context: Context) -> Figures:
    for name, draw in REPEATS.items():
        yield from one_group(context.runs(4, 20), lambda run, draw=draw: (draw(run), 1), name)


@SECTION.row("repeats/transfer", "transfer")
def repeats_in_the_sources(context: Context) -> Figures:
    for name, draw in REPEATS.items():
        sizes = [chosen_sizes(run, network(draw(run)), 1) for run in context.runs(4, 20)]
        ours, alone = np.transpose(sizes)
        yield counted(f"{name}: K = 1", ours, rival=f"target alone {tally(alone)}")


def chosen_sizes(run: Run, net: ln.Multiplex, k: int) -> tuple[bool, bool]:
    """Whether K is right for the first layer with its sources, and alone."""
    found = ln.transfer(net, net.layers[0], seed=run.seed).n_communities
    alone = ln.fit_memberships(net, net.layers[0], seed=run.seed).n_communities
    return run.check(found == k, f"K of {found} for {k}"), alone == k


@SECTION.row("hubs", "cluster")
def fresh_hubs(context: Context) -> Figures:
    def draw(run: Run) -> tuple[Any, int]:
        n_nodes, n_layers = run.integer("nodes", 150, 400), run.integer("layers", 10, 30)
        shape = run.uniform("degree", 5, 20), run.uniform("Pareto tail", 1.2, 2.5)
        return [planted.hub_layer(run.rng, n_nodes, *shape) for _ in range(n_layers)], 1

    yield from one_group(context.runs(6, 40), draw, "hubs drawn afresh in each layer")


def mixed_model(run: Run, n_nodes: int, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Π, P and θ, with about half of the nodes mixed."""
    return (
        planted.mixed_memberships(run.rng, n_nodes, k, run.uniform("pure share", 0.4, 0.7)),
        planted.assortative_blocks(k, run.uniform("between", 0.08, 0.2)),
        planted.activities(run.rng, n_nodes, run.uniform("degree spread", 1.5, 3)),
    )


def changes(run: Run, degree: float, share: float, told: bool) -> tuple[np.ndarray, np.ndarray]:
    """Who is said to change between two layers, and who did move."""
    n_nodes, k = run.integer("nodes", 300, 800), run.integer("K", 2, 4)
    before, *model = mixed_model(run, n_nodes, k)
    after, moved = planted.move_pure_nodes(run.rng, before, share)
    means = (planted.expected_edges(each, *model, degree) for each in (before, after))
    net = network([planted.binary_layer(run.rng, each) for each in means])
    first, second = (
        ln.fit_memberships(net, layer, k if told else None, seed=run.seed) for layer in net.layers
    )
    said = flags(first.compare(second).moves["changed"], net.nodes)
    run.check(said[~moved].mean() <= 0.01, f"{said[~moved].mean():.1%} falsely changed")
    return said, moved


@SECTION.row("compare/same", "memberships")
def two_draws(context: Context) -> Figures:
    for name, told in {"nothing given": False, "K given": True}.items():
        runs = context.runs(6, 30)
        said = [changes(run, run.stratified("degree", 15, 45), 0, told)[0] for run in runs]
        yield counted(f"two draws, {name}: nodes changed", np.concatenate(said), "≤", 0.01)


@SECTION.row("compare/moved", "memberships")
def real_moves(context: Context) -> Figures:
    outcomes = []
    for run in context.runs(6, 30):
        said, moved = changes(run, 40, run.uniform("share moved", 0.03, 0.15), told=False)
        run.check(said[moved].mean() >= 0.8, f"{said[moved].mean():.0%} of moves caught")
        outcomes.append((said, moved))
    said, moved = np.hstack(outcomes)
    yield counted("degree 40: moves caught", said[moved], "≥", 0.8)
    yield counted("degree 40: other nodes changed", said[~moved], "≤", 0.01)


def two_groups(run: Run, share: float) -> tuple[np.ndarray, np.ndarray, bool]:
    """Who is said to differ between two groups, who does, and whether it says that none does."""
    n_nodes, k = run.integer("nodes", 100, 250), run.integer("K", 3, 5)
    first, *model = mixed_model(run, n_nodes, k)
    second, moved = planted.move_pure_nodes(run.rng, first, share)
    degree, n_layers = run.uniform("degree", 8, 25), run.integer("layers a group", 8, 15)
    means = [planted.expected_edges(each, *model, degree) for each in (first, second)]
    net = network([planted.binary_layer(run.rng, each) for each in means * n_layers])
    found = ln.cluster_layers(net, n_groups=2, seed=run.seed).differences(0, 1)
    said = flags(found.nodes["moved"], net.nodes)
    run.check(said[~moved].mean() <= 0.01, f"{said[~moved].mean():.1%} falsely moved")
    return said, moved, "do not differ" in str(found)


@SECTION.row("differences/forced", "cluster")
def forced_groups(context: Context) -> Figures:
    said, denials = [], []
    for run in context.runs(5, 20):
        flagged, _, denied = two_groups(run, 0)
        said.extend(flagged)
        denials.append(run.check(denied, "does not say that the groups do not differ"))
    yield counted("one population: nodes moved", said, "≤", 0.01)
    yield counted('one population: says "do not differ"', denials)


@SECTION.row("differences/control", "cluster")
def distinct_groups(context: Context) -> Figures:
    caught, denials = [], []
    for run in context.runs(3, 20):
        said, moved, denied = two_groups(run, run.uniform("share moved", 0.15, 0.25))
        caught.extend(said[moved])
        denials.append(not run.check(not denied, "says that distinct groups do not differ"))
    yield counted("two populations: moves caught", caught, "≥", 0.8)
    yield counted('two populations: says "do not differ"', denials, "≤", 0.05)


def half_unobserved(run: Run, k: int) -> list[np.ndarray]:
    n_nodes = run.integer("nodes", 300, 500)
    memberships, blocks, theta = mixed_model(run, n_nodes, k)
    degree = run.uniform("density", 0.2, 0.3) * n_nodes
    means = planted.expected_edges(memberships, blocks, theta, degree)
    layers = [planted.binary_layer(run.rng, means) for _ in range(run.integer("layers", 5, 10))]
    layers[0][planted.binary_layer(run.rng, np.full(means.shape, 0.5)) > 0] = np.nan
    return layers


def half_unrelated(run: Run, k: int) -> list[np.ndarray]:
    n_nodes, n_related = run.integer("nodes", 120, 300), run.integer("related sources", 3, 5)
    memberships, blocks, theta = mixed_model(run, n_nodes, k)
    related, unrelated = (
        planted.expected_edges(each, blocks, theta, n_nodes)
        for each in (memberships, run.rng.permutation(memberships))
    )
    means = [related] * (1 + n_related) + [unrelated] * n_related
    return [planted.weighted_layer(run.rng, each) for each in means]


@SECTION.row("extra-k/unobserved", "transfer", draw=half_unobserved)
@SECTION.row("extra-k/unrelated", "transfer", draw=half_unrelated)
def extra_communities(context: Context, draw: Callable[[Run, int], Any]) -> Figures:
    sizes = []
    for run in context.runs(5, 20):
        k = run.integer("K", 4, 5)
        sizes.append(chosen_sizes(run, network(draw(run, k)), k))
    ours, alone = np.transpose(sizes)
    yield counted("K of 4 or 5 is right", ours, "≥", 0.9, f"target alone {tally(alone)}")


@SECTION.row("present", "transfer")
def member_states(context: Context) -> Figures:
    """The fit should be that of a user who had first dropped every state that was no member."""
    net, roster = real.un_votes(context.data)
    fits = {}
    for year in context.items(*real.UN_TARGETS):
        seed, members = context.run().seed, roster.columns[roster.loc[year]]
        fits[year] = fit = ln.transfer(net, year, seed=seed)
        dropped = ln.transfer(net.select(nodes=members), year, seed=seed)
        rival, k = f"members only: K = {dropped.n_communities}", fit.n_communities
        name, n_pairs = f"UN votes, {year}", len(members) * (len(members) - 1) // 2
        empty = k - fit.communities[members].nunique()
        yield measured(f"{name}: communities with no member, of {k}", empty, "≤", 0)
        agreement = ari(fit.communities[members], dropped.communities[members])
        yield measured(f"{name}: ARI with a fit to members only", agreement, "≥", 0.9, rival)
        judged = fit.verdict.n_pairs
        yield Figure(
            f"{name}: pairs in the verdict", f"{judged}", f"≤ {n_pairs}", judged <= n_pairs
        )
    for year, fit in fits.items():
        wrong = np.sum(flags(fit.present, roster.columns) != roster.loc[year])
        yield measured(f"UN votes, {year}: states wrong in `present`", wrong, "≤", 0)


def pooled_labels(context: Context, subjects: Any, seed: int) -> tuple[Any, np.ndarray]:
    fit = ln.cluster_layers(real.cobre(context.data, list(subjects)), n_groups=1, seed=seed)
    return fit.communities[0], fit.community_confidence[0].fillna(0).to_numpy() >= SURE


@SECTION.row("confidence/seeds", "cluster")
def two_seeds(context: Context) -> Figures:
    for part, subjects in context.parts(*real.COBRE_SUBJECTS).items():
        fits = [pooled_labels(context, subjects, run.seed)[0] for run in context.runs(2, 4)]
        least = min(ari(fits[0], other) for other in fits[1:])
        sizes = ", ".join(str(labels.nunique()) for labels in fits)
        yield measured(f"COBRE, {part}: least ARI between seeds (K = {sizes})", least, "≥", 0.95)


@SECTION.row("confidence/halves", "cluster")
def two_halves(context: Context) -> Figures:
    for part, subjects in context.parts(*real.COBRE_SUBJECTS).items():
        outcomes = []
        for run in context.runs(1, 4):
            halves = np.array_split(run.rng.permutation(subjects), 2)
            labels, sure = zip(*(pooled_labels(context, h, run.seed) for h in halves), strict=True)
            # One community would never move, and would say nothing.
            informative = run.check(min(each.nunique() for each in labels) > 1, "K = 1")
            outcomes.append((relabelled(*labels), sure[0] & sure[1] & informative))
        moved, sure = np.hstack(outcomes)
        yield counted(f"COBRE, {part}: sure in both halves, yet moved", moved[sure], "≤", 0.1)
        yield counted(f"COBRE, {part}: sure in both halves", sure, "≥", 1 / 3)


@SECTION.row("intervals", "transfer")
def intervals_of_changed_nodes(context: Context) -> Figures:
    """A tenth of the target's nodes have memberships that no source shares."""
    covered, widths = [], []
    for run in context.runs(3, 12):
        n_nodes, k = run.integer("nodes", 200, 400), run.integer("K", 3, 4)
        shared, *model = mixed_model(run, n_nodes, k)
        changed = run.rng.permutation(n_nodes) < n_nodes // 10
        own = np.where(
            changed[:, None], planted.mixed_memberships(run.rng, n_nodes, k, 0.5), shared
        )
        degree = run.uniform("degree", 25, 60)
        target, source = (planted.expected_edges(each, *model, degree) for each in (own, shared))
        means = [target] + [source] * run.integer("sources", 6, 15)
        net = network([planted.binary_layer(run.rng, each) for each in means])
        fit = ln.transfer(net, net.layers[0], n_communities=k, seed=run.seed, n_resamples=20)
        order = matching_columns(fit.memberships.to_numpy(), own)
        lower, upper = (each.to_numpy()[changed][:, order] for each in (fit.lower, fit.upper))
        inside = (lower <= own[changed]) & (own[changed] <= upper)
        run.check(inside.mean() >= 0.85, f"covers {inside.mean():.0%}")
        covered.extend(inside.ravel())
        widths.extend((upper - lower).ravel())
    name = f"changed nodes' memberships covered (mean width {np.mean(widths):.2f})"
    yield counted(name, covered, "≥", 0.85)


@SECTION.row("chosen-size/memberships", "memberships", estimate=ln.fit_memberships)
@SECTION.row("chosen-size/transfer", "transfer", estimate=ln.transfer)
def chosen_or_given(context: Context, estimate: Any) -> Figures:
    trade = ln.datasets.food_trade_by_year()
    for name, net in {"tonnes": trade, "top 5": trade.binarize(top_k=5)}.items():
        same = []
        for year in context.items(*real.EXAMPLE_YEARS):
            run = context.run()
            chosen = estimate(net, year, seed=run.seed)
            given = estimate(net, year, n_communities=chosen.n_communities, seed=run.seed)
            gap = (chosen.memberships.fillna(0) - given.memberships.fillna(0)).abs().max(axis=None)
            same.append(run.check(gap < 1e-6, f"{name}, {year}: memberships differ by {gap:.2g}"))
        yield counted(f"example years, {name}: K given is K chosen", same, "≥", 1)
