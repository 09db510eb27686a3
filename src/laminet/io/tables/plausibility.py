"""Whether a table, with its columns understood in one way, can be a network at all."""

import re
from itertools import combinations

import numpy as np

from laminet.errors import LaminetError
from laminet.io.options import Options, option
from laminet.io.tables import headings
from laminet.io.tables.numbers import numbers
from laminet.io.tables.roles import Roles
from laminet.io.tables.sample import Sample
from laminet.io.tables.times import compact_format

TIME_SERIES = (
    "If its columns are time series, one for each node, correlate them first, as with "
    "numpy.corrcoef(series.T), and read the square matrix."
)
# With fewer rows, chance could make any two columns look alike.
ENOUGH_ROWS = 12


def check_plausible(sample: Sample, roles: Roles, options: Options) -> None:
    """Ask about any role that was inferred and that no user could mean."""
    if options.from_column is None or options.to_column is None:
        first, second = (sample.columns[at] for at in roles.ends)
        if fault := fault_of_ends(sample, roles.ends):
            raise ends_question(sample, f"Columns {first!r} and {second!r} {fault}.")
    if options.layer_column is None and roles.layers:
        _check_layers(sample, roles.layers[0])
    for position in roles.weights if options.weight_column is None else ():
        _check_weights(sample, roles, position)


def fault_of_ends(sample: Sample, ends: tuple[int, int]) -> str | None:
    """Why two columns cannot hold nodes, if they cannot."""
    if any(map(sample.is_dated, ends)):
        return "hold times"
    if headings.named_ends([sample.columns[at] for at in ends]):
        return None
    fractions = [sample.has_fractions(at) for at in ends]
    if any(fractions) and sample.overlap(*ends) < (0.5 if all(fractions) else 0.1):
        return "hold measurements"
    names = {cell for at in ends for cell in sample.examples(at)}
    if names <= {"0", "1"} and sample.repeats(ends) > 0 and len(sample.columns) < sample.n_rows:
        return "hold only 0 and 1"
    is_mixed = sample.is_numeric(ends[0]) != sample.is_numeric(ends[1])
    is_marked = headings.marked_ends([sample.columns[at] for at in ends])
    if is_mixed and sample.n_rows > 2 and not is_marked and not sample.overlap(*ends):
        return "hold names and numbers, with nothing in common"
    return None


def ends_question(sample: Sample, reason: str = "") -> LaminetError:
    columns = range(min(len(sample.columns), 16))
    pairs = [pair for pair in combinations(columns, 2) if not fault_of_ends(sample, pair)]
    pairs.sort(key=lambda pair: (sample.is_numeric(pair[0]), -sample.overlap(*pair)))
    likely = [pair for pair in pairs if sample.overlap(*pair) and sample.n_distinct(pair[0]) > 1]
    words = (
        f"{reason} Which columns hold an edge's ends? Give {option('from_column')} and "
        f"{option('to_column')}."
    )
    if sum(map(sample.has_fractions, columns)) >= max(len(columns) - 1, 2):
        words, likely = f"{words} {TIME_SERIES}", []
    elif len(columns) > 2 and sample.n_distinct(0) == sample.n_rows > 2:
        words += " If each row lists one node's ties, save a row for each edge instead."
    names = ([sample.columns[at] for at in pair] for pair in likely[:3])
    return sample.question(words.strip(), *({"from_column": a, "to_column": b} for a, b in names))


def _check_layers(sample: Sample, position: int) -> None:
    name, is_named = sample.columns[position], headings.named([sample.columns[position]], ["layer"])
    fewest = ENOUGH_ROWS if sample.table.has_header else 5
    if (
        not is_named
        and sample.n_rows >= fewest
        and sample.n_distinct(position) > 0.8 * sample.n_rows
    ):
        raise sample.question(
            f"Column {name!r} would give nearly every row a layer of its own.",
            *[{"time_column": name, "time_bin": "month"}] * sample.is_dated(position),
            {"layer_column": False},
            {"layer_column": name},
        )


def _check_weights(sample: Sample, roles: Roles, position: int) -> None:
    """Numbers under a heading that does not call them weights may be years or times."""
    name, cells = sample.columns[position], sample.examples(position)
    if headings.is_weight(name) or (sample.table.has_header and headings.is_period(name)):
        return
    if sample.n_rows < 2:
        return
    steps = np.diff(numbers(cells, ".")) if sample.is_whole_numbers(position) else np.zeros(0)
    is_rising = len(steps) >= 7 and (steps >= 0).all() and np.count_nonzero(steps) >= 2
    is_dates = sample.is_years(position) or compact_format(cells)
    is_decimal = any(re.search(r"[.,]\d*[1-9]", cell) for cell in cells)
    if is_dates or is_rising or (sample.is_instants(position) and not is_decimal):
        others = [sample.columns[at] for at in roles.weights if at != position]
        weights = {"weight_column": (others[0] if len(others) == 1 else others) or False}
        raise sample.question(
            f"Column {name!r} {'only rises' if is_rising else 'looks like years or dates'}, as "
            "times do and weights seldom do. Does it hold times, to leave out or to make layers of "
            f"(see also {option('time_bin')}), or weights?",
            weights,
            {"layer_column": name, **weights},
            {"weight_column": [*others, name] if others else name},
        )
