"""Planted mixed memberships: one DCMM network, and a target with its sources."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from laminet.core.dcmm import Dcmm
from laminet.errors import LaminetError, check_choice, check_count
from laminet.linalg.threads import parallel_map, serial_blas
from laminet.network.building import Tally
from laminet.network.layer import Layer
from laminet.network.limits import MAX_COMMUNITIES, check_dense, check_size
from laminet.network.multiplex import Multiplex
from laminet.network.names import plural
from laminet.simulate.sampling import check_range, describe, sample_layer, spread_degrees

SCENARIOS = ("S1", "S2", "S3")
_DRIFT = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class PlantedMemberships(Dcmm):
    """A network, with the `memberships`, `degrees` and `connectivity` that made it."""

    network: Multiplex

    @serial_blas()
    def probabilities(self) -> np.ndarray:
        """The true H."""
        check_dense(len(self.degrees), "entries(rows, columns)")
        return self.dense()

    def tables(self) -> dict[str, pd.DataFrame]:
        """The truth, by name."""
        memberships = pd.DataFrame(self.memberships, self.network.nodes)
        connectivity = pd.DataFrame(self.connectivity).rename_axis("community")
        return {
            "memberships": memberships.assign(degree=self.degrees),
            "connectivity": connectivity,
        }

    def __repr__(self) -> str:
        return (
            f"{describe(self.network)}, with {plural(len(self.connectivity), 'mixed community')}."
        )


@dataclass(frozen=True, eq=False, repr=False)
class PlantedTransfer(PlantedMemberships):
    """Layers named "target", "source-1"..., with the target's truth and its related sources."""

    useful: tuple[str, ...]
    n_shared: int
    target: str = "target"

    def tables(self) -> dict[str, pd.DataFrame]:
        sources = self.network.layers[1:].rename("source")
        return {
            **super().tables(),
            "sources": pd.DataFrame({"useful": sources.isin(self.useful)}, sources),
        }

    def __repr__(self) -> str:
        return (
            f"{super().__repr__()}\nOf its sources, {len(self.useful):,} share "
            f"{plural(self.n_shared, 'dimension')} with the layer {self.target!r}."
        )


@serial_blas()
def dcmm(
    n_nodes: int,
    n_communities: int = 3,
    *,
    mean_degree: float | None = None,
    pure_share: float = 0.5,
    between: float = 0.2,
    degree_spread: float = 3,
    seed: int = 0,
) -> PlantedMemberships:
    """One network whose pair (i, j) is an edge with probability θ_i θ_j π_iᵀ P π_j.

    A `pure_share` of the nodes are in one community, and the rest are uniform on the simplex. P has
    a unit diagonal, and is uniform on (between / 2, 3 between / 2) off it. θ is log-uniform over a
    range of `degree_spread`, scaled to give `mean_degree`: by default n / 5, and at most 60.
    """
    rng = np.random.default_rng(check_count(seed, "seed", 0))
    model = _Recipe(n_nodes, n_communities, mean_degree, pure_share, between, degree_spread).model(
        rng
    )
    network = Multiplex.assemble(range(n_nodes), [0], [sample_layer(model, rng)])
    return PlantedMemberships(model.memberships, model.degrees, model.connectivity, network)


@serial_blas()
def tdcmm(
    n_nodes: int,
    n_sources: int,
    n_communities: int = 3,
    n_shared: int | None = None,
    *,
    scenario: str = "S1",
    n_harmful: int | None = None,
    mean_degree: float | None = None,
    pure_share: float = 0.5,
    between: float = 0.2,
    degree_spread: float = 3,
    seed: int = 0,
) -> PlantedTransfer:
    """A target made as by `dcmm`, and sources that share `n_shared` (by default K - 1) dimensions.

    In "S1" each source has the target's θ and first `n_shared - 1` columns of Π, deals the rest of
    each membership out afresh, and has its own P. "S2" also redraws a fifth of each source's nodes.
    In "S3" `n_harmful` sources, by default two thirds, derive from one unrelated Π instead.
    """
    recipe = _Recipe(n_nodes, n_communities, mean_degree, pure_share, between, degree_spread)
    check_size(n_nodes, check_count(n_sources, "n_sources", 0) + 1)
    n_shared = max(n_communities - 1, 1) if n_shared is None else n_shared
    check_count(n_shared, "n_shared", 1, n_communities, "the number of communities")
    if check_choice(scenario, "scenario", SCENARIOS) != "S3" and n_harmful:
        raise LaminetError(f"n_harmful is for scenario 'S3', not {scenario!r}.")
    if n_harmful is None:
        n_harmful = round(2 * n_sources / 3) if scenario == "S3" else 0
    check_count(n_harmful, "n_harmful", 0, n_sources, "the number of sources")

    rng = np.random.default_rng(check_count(seed, "seed", 0))
    target = recipe.model(rng)
    unrelated = replace(target, memberships=recipe.memberships(n_communities, rng))
    harmful = np.random.default_rng([seed, 1]).permutation(n_sources) < n_harmful

    def source(job: tuple[bool, np.random.Generator]) -> tuple[Layer, Tally]:
        is_harmful, own = job
        drift = _DRIFT if scenario == "S2" else 0
        return sample_layer(
            recipe.relative(unrelated if is_harmful else target, n_shared, drift, own), own
        )

    jobs = list(zip(harmful, rng.spawn(n_sources), strict=True))
    names = [f"source-{number + 1}" for number in range(n_sources)]
    layers = [sample_layer(target, rng), *parallel_map(source, jobs)]
    network = Multiplex.assemble(range(n_nodes), ["target", *names], layers)
    useful = tuple(name for name, bad in zip(names, harmful, strict=True) if not bad)
    truth = target.memberships, target.degrees, target.connectivity
    return PlantedTransfer(*truth, network, useful, n_shared)


@dataclass(frozen=True)
class _Recipe:
    n_nodes: int
    n_communities: int
    mean_degree: float | None
    pure_share: float
    between: float
    degree_spread: float

    def __post_init__(self) -> None:
        check_size(check_count(self.n_nodes, "n_nodes", 2), 1)
        check_count(self.n_communities, "n_communities", 1, min(self.n_nodes, MAX_COMMUNITIES))
        if self.mean_degree is not None:
            check_range(self.mean_degree, "mean_degree", 0, self.n_nodes - 1)
        check_range(self.pure_share, "pure_share", 0, 1)
        check_range(self.between, "between", 0)

    def memberships(self, count: int, rng: np.random.Generator) -> np.ndarray:
        memberships = rng.dirichlet(np.ones(count), self.n_nodes)
        pure = rng.random(self.n_nodes) < self.pure_share
        memberships[pure] = np.eye(count)[rng.integers(count, size=pure.sum())]
        return memberships

    def connectivity(self, rng: np.random.Generator) -> np.ndarray:
        shape = (self.n_communities, self.n_communities)
        upper = np.triu(rng.uniform(0.5 * self.between, 1.5 * self.between, shape), 1)
        return upper + upper.T + np.eye(self.n_communities)

    def model(self, rng: np.random.Generator) -> Dcmm:
        memberships, connectivity = (
            self.memberships(self.n_communities, rng),
            self.connectivity(rng),
        )
        degrees = spread_degrees(self.n_nodes, self.degree_spread, rng)
        masses = degrees @ memberships
        wanted = min(self.n_nodes / 5, 60) if self.mean_degree is None else self.mean_degree
        scale = np.sqrt(wanted * self.n_nodes / (masses @ connectivity @ masses))
        return Dcmm(memberships, scale * degrees, connectivity)

    def relative(self, model: Dcmm, n_shared: int, drift: float, rng: np.random.Generator) -> Dcmm:
        """Keeping c columns of Π keeps c + 1 dimensions, since rows sum to 1."""
        kept = model.memberships[:, : n_shared - 1]
        rest = np.maximum(1 - kept.sum(axis=1, keepdims=True), 0)
        dealt = rest * self.memberships(self.n_communities - kept.shape[1], rng)
        memberships = np.hstack([kept, dealt])
        if drift:
            redrawn = rng.permutation(self.n_nodes) < drift * self.n_nodes
            memberships[redrawn] = self.memberships(self.n_communities, rng)[redrawn]
        return Dcmm(memberships, model.degrees, self.connectivity(rng))
