"""Whether a table, with its columns understood in one way, can be a network at all."""

import re
from itertools import combinations

import numpy as np

from laminet.errors import LaminetError
from laminet.io.options import Options, option
from laminet.io.tables import headings
from laminet.io.tables.roles import Roles
from laminet.io.tables.sample import ENOUGH_ROWS, Sample
from laminet.io.tables.weights import check_weights

TIME_SERIES = (
    "If its columns are time series, one for each node, correlate them first, as with "
    "numpy.corrcoef(series.T), and read the square matrix."
)
_APART = "The columns that would be the ends share no name."
_SPACES = "If names hold spaces, put quotes around them."
_ATTRIBUTES = re.compile(r"\{'|weight=")


def check_plausible(sample: Sample, roles: Roles, options: Options) -> None:
    """Ask about any role that was inferred and that no user could mean."""
    if options.from_column is None or options.to_column is None:
        if sample.table.is_two_mode or roles.ends == headings.two_modes(sample.columns):
            _check_apart(sample, roles.ends)
        first, second = (sample.columns[at] for at in roles.ends)
        if fault := fault_of_ends(sample, roles.ends):
            raise ends_question(sample, f"Columns {first!r} and {second!r} {fault}.")
        if fault := _fault_of_layout(sample, roles, options):
            raise ends_question(sample, fault)
    if options.layer_column is None and roles.layers:
        _check_layers(sample, roles.layers[0])
    if options.weight_column is None:
        check_weights(sample, roles)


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
        is_start = headings.squashed(sample.columns[ends[0]]) == "start"
        is_time = sample.is_numeric if is_start else sample.is_years
        if not all(map(is_time, ends)) or sum(words) < 2:
            return False
    start, end = map(sample.values, ends)
    return not (end < start).any()


def _fault_of_layout(sample: Sample, roles: Roles, options: Options) -> str | None:
    """Why the rows are unlikely to be edges, where no heading says that they are."""
    if headings.named_ends([sample.columns[at] for at in roles.ends]) or sample.n_rows < 3:
        return None
    layers = roles.layers if options.layer_column is None else ()
    if layers and not sample.table.has_header and not sample.overlap(*roles.ends):
        words = (cell for at in (*layers, *roles.ends) for cell in sample.examples(at))
        if sample.table.is_spaced and all(len(own) > 2 and own.istitle() for own in words):
            return f"{_APART} {_SPACES}"
        # A few edges among many nodes need share none, if each layer has several.
        is_sparse = 2 * sample.n_distinct(layers[0]) <= sample.n_rows and all(
            sample.repeats([end]) < 0.2 for end in roles.ends
        )
        if len(sample.columns) > 4 or (sample.n_rows > 5 and not is_sparse):
            return _APART
    if options.weight_column is None and _are_series(sample, roles):
        return f"Its columns all look like measurements. {TIME_SERIES}"
    egos = [0] * (0 not in roles.used and sample.n_distinct(0) == sample.n_rows)
    for at in (*egos, *layers):
        if not sample.is_numeric(at) and min(sample.overlap(at, end) for end in roles.ends) > 0.3:
            return "More than two columns draw on one set of names."
    return None


def _are_series(sample: Sample, roles: Roles) -> bool:
    """Whether every column stays near a high level, or every one drifts up and down."""
    columns = range(len(sample.columns))
    if sample.n_rows < ENOUGH_ROWS or not all(map(sample.is_whole_numbers, columns)):
        return False
    if not np.isfinite(series := np.array(list(map(sample.values, columns)))).all():
        return False
    steps = np.diff(series)
    is_level = series.min() > max(series.max() / 2, sample.n_rows**0.5)
    is_level = is_level and not any(map(sample.is_years, roles.layers))
    is_drifting = (steps.std(axis=1) < series.std(axis=1) / 2).all()
    is_unsorted = ((steps < 0).mean(axis=1) > 0.2).all()
    return bool(is_unsorted and (is_level or is_drifting))


def _check_apart(sample: Sample, ends: tuple[int, int]) -> None:
    first, second = (sample.columns[at] for at in ends)
    if all(map(sample.is_whole_numbers, ends)) and sample.overlap(*ends):
        raise sample.question(
            f"Columns {first!r} and {second!r} seem to number two kinds of node, as in a bipartite "
            "network, so two nodes with one number would be merged. Put a letter before those "
            f"of one kind. Only if they are one kind, give {option('from_column')} and "
            f"{option('to_column')}."
        )


def ends_question(sample: Sample, reason: str = "") -> LaminetError:
    columns = range(min(len(sample.columns), 16))
    free = [at for at in columns if not headings.is_weight(sample.columns[at])]
    free = [at for at in free if not sample.has_fractions(at)]
    pairs = [pair for pair in combinations(free, 2) if not fault_of_ends(sample, pair)]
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
    if reason.endswith((TIME_SERIES, _SPACES)):  # no two columns are likely
        likely = []
    elif sum(map(sample.has_fractions, columns)) >= max(len(columns) - 1, 2) and (
        sample.is_numeric(0) or sample.is_dated(0)
    ):
        words, likely = f"{words} {TIME_SERIES}", []
    elif len(columns) > 2 and sample.n_distinct(0) == sample.n_rows > 2:
        words += " If each row lists one node's ties, save a row for each edge instead."
    names = ([sample.columns[at] for at in pair] for pair in likely[:3])
    return sample.question(words.strip(), *({"from_column": a, "to_column": b} for a, b in names))


def _check_layers(sample: Sample, position: int) -> None:
    name, is_named = sample.columns[position], headings.named([sample.columns[position]], ["layer"])
    if not is_named and any(map(_ATTRIBUTES.match, sample.examples(position))):
        raise sample.question(
            f"Column {name!r} holds attributes with their names. Leave only the numbers, or write "
            "them as one dict after the two ends."
        )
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
