"""Whether a table, with its columns understood in one way, can be a network at all."""

from itertools import combinations

import numpy as np
import pandas as pd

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
        if fault := _fault_of_layout(sample, roles, options):
            raise ends_question(sample, fault)
    if options.layer_column is None and roles.layers:
        _check_layers(sample, roles.layers[0])
    if options.weight_column is None:
        _check_weights(sample, roles)


def fault_of_ends(sample: Sample, ends: tuple[int, int]) -> str | None:
    """Why two columns cannot hold nodes, if they cannot."""
    if any(map(sample.is_dated, ends)) or _is_span(sample, ends):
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


def _is_span(sample: Sample, ends: tuple[int, int]) -> bool:
    """Whether two columns of numbers are when each row starts and ends."""
    if len(sample.columns) < 4 or sample.n_rows < 2:
        return False
    if not all(map(sample.is_instants, ends)):
        # Nodes may have numbers that look like years, if no other columns could name them.
        words = (not sample.is_numeric(at) for at in range(len(sample.columns)))
        if not all(map(sample.is_years, ends)) or sum(words) < 2:
            return False
    start, end = (numbers(sample.cells(at).tolist(), ".") for at in ends)
    return not (end < start).any()


def _fault_of_layout(sample: Sample, roles: Roles, options: Options) -> str | None:
    """Why the rows are unlikely to be edges, where no heading says that they are."""
    if headings.named_ends([sample.columns[at] for at in roles.ends]) or sample.n_rows < 3:
        return None
    layers = roles.layers if options.layer_column is None else ()
    is_bare = not sample.table.has_header and (sample.n_rows > 5 or len(sample.columns) > 4)
    if layers and is_bare and not sample.overlap(*roles.ends):
        return "The columns that would be the ends share no name."
    egos = [0] * (0 not in roles.used and sample.n_distinct(0) == sample.n_rows)
    for at in (*egos, *layers):
        if not sample.is_numeric(at) and min(sample.overlap(at, end) for end in roles.ends) > 0.3:
            return "More than two columns draw on one set of names."
    return None


def ends_question(sample: Sample, reason: str = "") -> LaminetError:
    columns = range(min(len(sample.columns), 16))
    pairs = [pair for pair in combinations(columns, 2) if not fault_of_ends(sample, pair)]
    pairs.sort(
        key=lambda pair: (
            sample.is_numeric(pair[0]),
            -sample.overlap(*pair) * sample.n_distinct(pair[0]),
        )
    )
    likely = [pair for pair in pairs if sample.overlap(*pair) and sample.n_distinct(pair[0]) > 1]
    words_only = (pair for pair in pairs if not any(map(sample.is_numeric, pair)))
    likely = likely or [pair for pair in words_only if min(map(sample.n_distinct, pair)) > 1][:1]
    words = (
        f"{reason} Which columns hold an edge's ends? Give {option('from_column')} and "
        f"{option('to_column')}."
    )
    if sum(map(sample.has_fractions, columns)) >= max(len(columns) - 1, 2) and (
        sample.is_numeric(0) or sample.is_dated(0)
    ):
        words, likely = f"{words} {TIME_SERIES}", []
    elif len(columns) > 2 and sample.n_distinct(0) == sample.n_rows > 2:
        words += " If each row lists one node's ties, save a row for each edge instead."
    names = ([sample.columns[at] for at in pair] for pair in likely[:3])
    return sample.question(words.strip(), *({"from_column": a, "to_column": b} for a, b in names))


def _check_layers(sample: Sample, position: int) -> None:
    name, is_named = sample.columns[position], headings.named([sample.columns[position]], ["layer"])
    if not is_named and any(cell.startswith("{'") for cell in sample.examples(position)):
        raise sample.question(f"Column {name!r} holds dicts, which must come last, after the ends.")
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


def _check_weights(sample: Sample, roles: Roles) -> None:
    """Numbers under a heading that does not call them weights may be years or times."""
    faults = {at: _fault_of_weights(sample, roles, at) for at in roles.weights}
    others = [sample.columns[at] for at in roles.weights if not faults[at]]
    for position in filter(faults.get, roles.weights):
        name = sample.columns[position]
        weights = {"weight_column": others[0] if others else False}
        raise sample.question(
            f"Column {name!r} {faults[position]}, as times do and weights seldom do. Does it hold "
            f"times, to leave out or to make layers of with {option('time_bin')}, or weights?",
            {"weight_column": others if len(others) > 1 else weights["weight_column"]},
            {"layer_column": name, **weights},
            {"weight_column": [*others, name] if others else name},
        )


def _fault_of_weights(sample: Sample, roles: Roles, position: int) -> str | None:
    name = sample.columns[position]
    if headings.is_weight(name) or headings.is_period(name) or sample.n_rows < 2:
        return None
    is_dates = sample.is_years(position) or compact_format(sample.examples(position))
    if is_dates or (sample.is_instants(position) and not sample.has_fractions(position)):
        return "looks like years or dates"
    is_rising = sample.is_whole_numbers(position) and _is_rising(sample, roles, position)
    return "only rises" if is_rising else None


def _is_rising(sample: Sample, roles: Roles, position: int) -> bool:
    """Whether a column never falls, down the table or among the rows of each pair."""
    steps = np.diff(numbers(sample.examples(position), "."))
    if len(steps) >= 4 and (steps >= 0).all() and np.count_nonzero(steps) >= 2:
        return len(steps) >= 7 or sample.repeats([*roles.ends, *roles.layers]) > 0
    if sample.repeats([*roles.ends, *roles.layers]) < 0.3:
        return False
    values = pd.Series(numbers(sample.cells(position).tolist(), "."))
    rises = values.groupby(sample.groups([*roles.ends, *roles.layers])).diff().dropna()
    return bool((rises >= 0).all() and (rises > 0).sum() >= 7)
