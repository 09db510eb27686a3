"""What a row is made of: the runs that it draws, the figures that it yields, and their targets."""

import operator
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

_RELATIONS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Figure:
    """One line of the scoreboard."""

    name: str
    ours: str
    target: str
    met: bool
    rival: str = ""


def measured(name: str, value: float, relation: str, bound: float, rival: str = "") -> Figure:
    """A number against its bound. NaN misses every target."""
    met = bool(_RELATIONS[relation](value, bound))
    return Figure(name, f"{value:.3g}", f"{relation} {bound:.3g}", met, rival)


def counted(
    name: str, outcomes: Sequence[bool], relation: str = "≥", share: float = 0.95, rival: str = ""
) -> Figure:
    """The share of outcomes that are true against its bound. No outcomes at all is a miss."""
    met = len(outcomes) > 0 and bool(_RELATIONS[relation](np.mean(outcomes), share))
    return Figure(name, tally(outcomes), f"{relation} {share:.0%}", met, rival)


def tally(outcomes: Sequence[bool]) -> str:
    share = f" ({np.mean(outcomes):.1%})" if len(outcomes) >= 50 else ""
    return f"{int(np.sum(outcomes))} of {len(outcomes)}{share}"


class Run:
    """One draw of a row's recipe. It keeps its sizes and faults, so that a miss can be traced."""

    def __init__(self, seed: int, number: int, count: int) -> None:
        self.seed, self.number, self.count = seed, number, count
        self.rng = np.random.default_rng(seed)
        self.sizes: dict[str, float] = {}
        self.faults: list[str] = []

    def integer(self, name: str, low: int, high: int) -> int:
        self.sizes[name] = value = int(self.rng.integers(low, high, endpoint=True))
        return value

    def uniform(self, name: str, low: float, high: float) -> float:
        self.sizes[name] = value = float(self.rng.uniform(low, high))
        return value

    def stratified(self, name: str, low: int, high: int) -> int:
        """Log-uniform in this run's slice of the range, so that a few runs still span all of it."""
        place = (self.number + self.rng.random()) / self.count
        self.sizes[name] = value = round(low * (high / low) ** place)
        return value

    def check(self, passed: Any, fault: str) -> bool:
        if not passed:
            self.faults.append(fault)
        return bool(passed)

    def __str__(self) -> str:
        sizes = "".join(f", {name} {value:.4g}" for name, value in self.sizes.items())
        return f"seed {self.seed}{sizes}: {'; '.join(self.faults)}"


class MissingDataError(Exception):
    """The row needs real networks, and no folder of them was named."""


@dataclass
class Context:
    """What one row is given. Its draws depend on the seed and its own id, and on no other row."""

    row_id: str
    seed: int
    quick: bool = False
    set_aside: bool = False
    folder: Path | None = None
    drawn: list[Run] = field(default_factory=list)

    @property
    def data(self) -> Path:
        if self.folder is None:
            raise MissingDataError("LAMINET_DATA does not name the folder of real networks")
        return self.folder

    def runs(self, quick: int, full: int) -> Iterator[Run]:
        count = quick if self.quick else full
        for number in range(count):
            entropy = [self.seed, zlib.crc32(self.row_id.encode()), len(self.drawn)]
            seed = int(np.random.default_rng(entropy).integers(2**31))
            self.drawn.append(Run(seed, number, count))
            yield self.drawn[-1]

    def run(self) -> Run:
        return next(self.runs(1, 1))

    def parts(self, usual: Sequence[Any], aside: Sequence[Any]) -> dict[str, list[Any]]:
        """The parts of a data set to judge, by name. What is set aside is used only on request."""
        if self.set_aside:
            return {"whole": [*usual, *aside], "set aside": list(aside)}
        return {"open part": list(usual)}

    def items(self, usual: Sequence[Any], aside: Sequence[Any]) -> list[Any]:
        """Everything to judge, where each item is judged on its own."""
        return [*usual, *aside] if self.set_aside else list(usual)


@dataclass(frozen=True)
class Row:
    """`id` is a kind, with an optional "/variant". `command` names the function under test."""

    id: str
    command: str
    figures: Callable[[Context], Iterator[Figure]]


@dataclass
class Section:
    letter: str
    title: str
    rows: list[Row] = field(default_factory=list)

    def row(self, row_id: str, command: str, **variant: Any) -> Callable[[Any], Any]:
        """Register a generator of figures. Stack it for each variant of the recipe."""

        def register(recipe: Any) -> Any:
            # Stacked decorators apply from the bottom up, so each goes ahead of its siblings.
            place = sum(row.figures.func is not recipe for row in self.rows)
            self.rows.insert(place, Row(row_id, command, partial(recipe, **variant)))
            return recipe

        return register
