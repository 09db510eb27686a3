"""Whether numbers that no heading calls weights can be weights."""

import re

import numpy as np
import pandas as pd

from laminet.io.options import option
from laminet.io.tables import headings
from laminet.io.tables.numbers import numbers
from laminet.io.tables.roles import MOST_TIME_STEPS, Roles
from laminet.io.tables.sample import ENOUGH_ROWS, Sample
from laminet.io.tables.times import EPOCH_UNITS, compact_format

_INSTANT = re.compile(r"minute|hour|day|week|month|quarter|period|frame|step|tick|date|timestamp")
_DURATIONS = ("time", "duration", "tripduration", "seconds", "sec", "secs", "minutes")
# What stands beside an edge's weight, and is no other layer of it.
_ASIDE = re.compile(r"[pq](val(ue)?|adj)?|fdr|se|sd|std(err(or)?)?|distance|duration|price")
_ID = re.compile(r"(?!p?aid|bid)\w+id")


def check_weights(sample: Sample, roles: Roles) -> None:
    columns = sample.columns
    unnamed = [at for at in roles.weights if not headings.is_period(columns[at])]
    for at in unnamed if sample.n_rows > 1 else ():
        others = [own for own in roles.weights if own != at]
        if not headings.is_weight(columns[at]) and (sign := _sign_of_time(sample, roles, at)):
            names = [columns[own] for own in others if not _sign_of_time(sample, roles, own)]
            weights = {"weight_column": names[0] if names else False}
            raise sample.question(
                f"Column {columns[at]!r} {sign}, as times do and weights seldom do. Does it hold "
                f"times, to leave out or to make layers of with {option('time_bin')}, or weights?",
                {"weight_column": names} if len(names) > 1 else weights,
                {"layer_column": columns[at], **weights},
                {"weight_column": [*names, columns[at]] if names else columns[at]},
            )
        if others and _is_aside(sample, roles, at):
            names = [columns[own] for own in roles.weights if not _is_aside(sample, roles, own)]
            raise sample.question(
                f"Column {columns[at]!r} does not look like a layer of weights. Give one column as "
                f"{option('weight_column')}, or several for a layer each.",
                *({"weight_column": name} for name in (*names[:4], False)),
            )
        if (
            not others
            and not headings.is_weight(columns[at])
            and _describes_rows(sample, roles, at)
        ):
            words = f"Are rows to be counted, or weighed by {columns[at]!r}?"
            raise sample.question(words, {"weight_column": False}, {"weight_column": columns[at]})


def _is_aside(sample: Sample, roles: Roles, position: int) -> bool:
    """Whether one of several columns is a statistic, or describes a node as its age does."""
    is_varied = sample.n_distinct(position) > 2 and sample.n_rows >= ENOUGH_ROWS
    return bool(_ASIDE.fullmatch(headings.squashed(sample.columns[position]))) or any(
        is_varied and sample.repeats([end]) == sample.repeats([end, position]) > 0.5
        for end in roles.ends
    )


def _describes_rows(sample: Sample, roles: Roles, position: int) -> bool:
    """Whether a lone column is a trip's length, a record's id, or a flag among other columns."""
    name = sample.columns[position]
    is_length = sample.is_log and (sample.n_clocks > 1 or headings.containing([name], _DURATIONS))
    is_id = _ID.fullmatch(headings.squashed(name)) and sample.is_whole_numbers(position, 1000)
    is_flag = {*map(str.casefold, sample.examples(position))} == {"true", "false"}
    has_others = len(sample.columns) > len(roles.used)
    return sample.table.has_header and bool(is_length or is_id or (is_flag and has_others))


def _sign_of_time(sample: Sample, roles: Roles, position: int) -> str | None:
    is_dates = sample.is_years(position) or compact_format(sample.examples(position))
    if is_dates or (
        sample.is_instants(position, EPOCH_UNITS) and not sample.has_fractions(position)
    ):
        return "looks like years or dates"
    if _INSTANT.fullmatch(headings.squashed(sample.columns[position])):
        return "names a moment"
    keys, is_whole = [*roles.ends, *roles.layers], sample.is_whole_numbers(position)
    repeats = sample.repeats(keys)
    if (repeats or is_whole) and _is_rising(sample, keys, position):
        return "only rises"
    if not is_whole or repeats < 0.2 or sample.n_rows < ENOUGH_ROWS:
        return None
    # Of r repeats with one of k weights each, all differ with a probability under exp(-r / k).
    is_beyond_chance = repeats * sample.n_rows > 4 * sample.n_distinct(position)
    if is_beyond_chance and not sample.repeats([*keys, position]):
        return "tells apart the rows of each pair"
    # Times fill their range. Most weights lie near the bottom of theirs, or are small counts.
    low, middle, high = np.quantile(numbers(sample.examples(position), "."), [0, 0.5, 1])
    is_even = high - low > MOST_TIME_STEPS and 0.3 < (middle - low) / (high - low) < 0.7
    is_even = is_even and sample.n_distinct(position) > min(MOST_TIME_STEPS, sample.n_rows / 2)
    return "is spread evenly over rows that repeat their pairs" if is_even else None


def _is_rising(sample: Sample, keys: list[int], position: int) -> bool:
    """Whether a column never falls, down the table or among the rows of each pair."""
    steps = np.diff(numbers(sample.examples(position), "."))
    if len(steps) >= 4 and (steps >= 0).all() and np.count_nonzero(steps) >= 2:
        return len(steps) >= 7 or sample.repeats(keys) > 0
    if sample.repeats(keys) < 0.3:
        return False
    rises = pd.Series(sample.values(position)).groupby(sample.groups(keys)).diff().dropna()
    return bool((rises >= 0).all() and (rises > 0).sum() >= 7)
