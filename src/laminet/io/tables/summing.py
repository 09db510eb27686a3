"""Rows of one pair and layer are summed. That must not mix units, or add a total to its parts."""

import re

import numpy as np
import pandas as pd

from laminet.io.options import Options, option
from laminet.io.tables import headings
from laminet.io.tables.filters import conditions
from laminet.io.tables.roles import Roles, find_column
from laminet.io.tables.sample import Sample
from laminet.network.names import listed

_TOTAL = re.compile(
    r"_T$|(grand |sub)?totals?\b|all\b|world$|both sexes$|(ins)?gesamt$|ensemble$|tota(le|al)$",
    re.IGNORECASE,
)
_FLOW = re.compile(r"(re-?)?(imp|exp)(orts?\b.*)?", re.IGNORECASE)
# The codes of totals in the downloads of Comtrade and Eurostat.
_CODES = {"motcode": "0", "partner2code": "0", "customscode": "C00", "sex": "T"}
_PRODUCTS = re.compile(r"cmd|commodity|product|hs|sitc")
_MOST_COLUMNS = 60


def check_sums(sample: Sample, roles: Roles, options: Options) -> None:
    columns = sample.columns
    # A filter that lists a column's values says that they are meant to be summed.
    listed_in = [own.column for own in conditions(options.where) if own.sign == "="]
    keys = list(roles.used - set(roles.weights) | {find_column(columns, at) for at in listed_in})
    free = [at for at in range(len(columns)) if at not in (*keys, *roles.weights)][:_MOST_COLUMNS]
    if not roles.weights or not free:
        return
    for at in headings.named(columns, ("unitmult", "unitmultiplier", "powercode")):
        if at in free and sample.n_distinct(at) > 1:
            raise sample.question(
                f"Column {columns[at]!r} holds {listed(sample.distinct(at))}, so the weights are "
                "in different powers of ten. Bring them to one, and delete that column."
            )
    rows = sample.by_pair(roles.ends)
    repeats = rows.repeats(keys)
    varying = [at for at in free if repeats and rows.repeats([*keys, at]) < repeats]
    for at in sorted(varying, key=rows.is_numeric):  # words make the clearer question
        values, name = rows.distinct(at), sample.columns[at]
        is_flows = len({own[2].lower() for own in map(_FLOW.fullmatch, values) if own}) > 1
        # Comtrade writes its flows as M and X, and Comext as 1 and 2.
        is_coded = not rows.is_numeric(at) or headings.is_code(name) or {*values} == {"1", "2"}
        if is_flows or {*values} == {"M", "X"} or (headings.is_measure(name) and is_coded):
            layers = [columns[own] for own in (*roles.layers, at)]
            raise sample.question(
                f"Column {name!r} holds {listed(values)}, whose weights would be summed. Keep "
                f"what you mean with {option('where')}, or add it to {option('layer_column')}.",
                *(_keeping(options, name, "=", [value]) for value in values[:4]),
                *[{"layer_column": layers}] * (len(roles.weights) == 1),
            )
        if totals := _totals(rows, at, keys, roles.weights[0]):
            raise _totals_question(sample, rows, at, keys, totals, options)


def _totals(rows: Sample, position: int, keys: list[int], weight: int) -> list[str]:
    """The values of a column that stand for the sum of its others: by name, code or arithmetic."""
    values, heading = rows.distinct(position), headings.squashed(rows.columns[position])
    if found := [own for own in values if _TOTAL.match(own) or own == _CODES.get(heading)]:
        return found
    if _PRODUCTS.match(heading):  # chapter 01 holds heading 0101, which holds 010121
        parents = {own[:-cut] for own in values if own.isdecimal() for cut in (2, 4)}
        if found := [own for own in values if own in parents and len(own) > 1]:
            return found
    weights = rows.values(weight)
    frame = pd.DataFrame({"group": rows.groups(keys), "value": rows.cells(position), "w": weights})
    sums = frame[np.isfinite(weights) & (weights > 0)].groupby(["group", "value"])["w"].sum()
    groups = sums.groupby("group")
    # Among small counts, one is often the sum of two others by chance.
    sums, whole = (own[(groups.transform("size") > 2)] for own in (sums, groups.transform("sum")))
    hits = (((2 * sums - whole).abs() <= 0.002 * whole) & (sums > 5)).groupby("value")
    return [value for value, own in hits if own.mean() > 0.9 and len(own) > 1]


def _totals_question(
    sample: Sample,
    rows: Sample,
    position: int,
    keys: list[int],
    totals: list[str],
    options: Options,
) -> Exception:
    """Offer only the filters that leave every pair a row."""
    name, groups = sample.columns[position], rows.groups(keys)
    is_total, n_groups = np.isin(rows.cells(position), totals), groups.max() + 1
    readings = [
        _keeping(options, name, sign, totals)
        for sign, kept in (("=", is_total), ("!=", ~is_total))
        if len(set(groups[kept])) == n_groups and (sign == "!=" or len(totals) == 1)
    ]
    return sample.question(
        f"Column {name!r} holds {listed(totals)} beside its parts, so a total would be added to "
        f"them. Keep one or the other with {option('where')}"
        + ("." if readings else "; some pairs have only one of them, and would be lost.")
        + f" To sum them all the same, list every value of {name!r} there.",
        *readings,
    )


def _keeping(options: Options, column: object, sign: str, values: list[str]) -> dict:
    """The filters so far, and one more."""
    quoted = (
        '"' + own.replace('"', '""') + '"' if re.search('[,"]', own) else own for own in values
    )
    more = f"{column}{sign}{','.join(quoted)}"
    return {"where": [*options.where, more] if isinstance(options.where, list) else more}
