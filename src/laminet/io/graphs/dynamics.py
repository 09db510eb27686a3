"""Gephi's edges and weights that change in time, as a layer for each time at which any does."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.graphs.graph import Attributes, Graph
from laminet.io.options import Options, option, spelled
from laminet.io.tables.numbers import numbers
from laminet.io.tables.times import as_seconds, binned
from laminet.network.limits import FREE_ROWS

_TIME = "(time)"
_MOST_TIMES = 1000
_ENTRY = re.compile(r"([\[(])([^\])]*)([\])])")


class Spell(NamedTuple):
    """From `start` to `end`, where "" is for ever, with the `weight` that holds meanwhile."""

    start: str = ""
    end: str = ""
    weight: str | None = None
    is_open: tuple[bool, bool] = (False, False)


# An edge's ends and attributes, the spells in which it exists, and those of its weights.
TimedEdge = tuple[Hashable, Hashable, Attributes, list[Spell], list[Spell]]


def parse_timeset(text: str, has_values: bool, are_instants: bool) -> list[Spell]:
    """Gephi lists intervals as `<[1, 2]; [4, 6]>`, and instants as `<[1, 2, 5]>`."""
    spells = []
    for left, inner, right in _ENTRY.findall(text):
        times = [re.sub(r"(?i)^[-+]?infinity$", "", own.strip(' "')) for own in inner.split(",")]
        weight = times.pop() if has_values else None
        if len(times) == 2 and not are_instants:
            spells.append(Spell(times[0], times[1], weight, (left == "(", right == ")")))
        else:
            spells += [Spell(time, time, weight) for time in times]
    return spells


def add_timed_edges(
    graph: Graph,
    edges: Sequence[TimedEdge],
    options: Options,
    lives: Mapping[Any, list[Spell]] | None = None,
) -> Options:
    """Add each edge once for each time or bin in which it, and both its nodes, exist.

    Returns the options that make layers of those times.
    """
    every = [spell for *_, spells, weights in edges for spell in spells + weights]
    if not every or (options.time_column is not None and not any(own[4] for own in edges)):
        for first, second, attributes, _, _ in edges:
            graph.add_edge(first, second, attributes)
        return options
    clock = _Clock(every, [spell for own in (lives or {}).values() for spell in own])
    names = _layer_names(clock.names, options)
    for first, second, attributes, spells, weights in edges:
        exists = clock.during(spells)
        for node in (first, second):
            exists &= clock.during((lives or {}).get(node, []))
        for spell, steps in clock.spells_of(weights or spells or [Spell()], exists):
            weight = {} if spell.weight is None else {"weight": spell.weight}
            for name in dict.fromkeys(names[step] for step in steps):
                graph.add_edge(
                    first,
                    second,
                    attributes | weight | {_TIME: name} if name else attributes | weight,
                )
        if len(graph.edges) > FREE_ROWS:
            raise LaminetError(
                f"With a layer for each time, it is past the limit of {FREE_ROWS:,} edges; give "
                f"{option('time_bin')}."
            )
    if not names[0]:
        return options
    chosen = options.layer_column or ["layer"] * ("layer" in edges[0][2])
    layers = [*(chosen if isinstance(chosen, list | tuple) else [chosen]), _TIME]
    return replace(options, layer_column=layers, time_column=None, time_bin=None, date_format=None)


def _layer_names(times: list[str], options: Options) -> list[str]:
    """The layer of each time, or "" for all if the options name the layers otherwise."""
    if options.time_bin is not None:
        return binned(pd.Index(times), options.time_bin, options.date_format).tolist()
    if options.layer_column is not None:
        return [""] * len(times)
    if len(times) > _MOST_TIMES:
        raise LaminetError(
            f"Its edges change at {len(times):,} times. Give {option('time_bin')} for a layer "
            f"from each bin, or {spelled(layer_column=False)} for one layer."
        )
    return times


class _Clock:
    """The times that the spells of edges name, in order."""

    def __init__(self, spells: list[Spell], others: list[Spell]) -> None:
        texts = sorted({time for spell in spells + others for time in spell[:2] if time})
        values = numbers(texts, ".")
        values = values if np.isfinite(values).all() else as_seconds(texts, None)
        self._values = dict(zip(texts, values.tolist(), strict=True))
        named = {self._values[time]: time for spell in spells for time in spell[:2] if time}
        self._steps = sorted(named)
        self.names = [named[step].removesuffix(".0") for step in self._steps] or [""]

    def span(self, spell: Spell) -> slice:
        start, end = self._values.get(spell.start, -np.inf), self._values.get(spell.end, np.inf)
        return slice(
            (bisect_right if spell.is_open[0] else bisect_left)(self._steps, start),
            (bisect_left if spell.is_open[1] else bisect_right)(self._steps, end)
            if spell.end
            else None,
        )

    def during(self, spells: list[Spell]) -> np.ndarray:
        """Whether each time is in a spell. What has no spells is always there."""
        inside = np.full(len(self.names), not spells)
        for spell in spells:
            inside[self.span(spell)] = True
        return inside

    def spells_of(self, spells: list[Spell], exists: np.ndarray) -> list[tuple[Spell, np.ndarray]]:
        """Each spell with its times. Where one ends as the next starts, the next holds."""
        free, found = exists.copy(), []
        for spell in sorted(spells, key=lambda own: -self._values.get(own.start, -np.inf)):
            span = self.span(spell)
            found.append((spell, np.flatnonzero(free[span]) + span.start))
            free[span] = False
        return found
