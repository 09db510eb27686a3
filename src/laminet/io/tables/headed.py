"""Which column holds what in a table with a header: by options, headings and then values."""

import re
from itertools import combinations

from laminet.io.options import Options, option
from laminet.io.tables import headings
from laminet.io.tables.filters import conditions
from laminet.io.tables.numbers import is_number
from laminet.io.tables.plausibility import ends_question, fault_of_ends
from laminet.io.tables.roles import MOST_TIME_STEPS, Roles, find_column, given
from laminet.io.tables.sample import Sample
from laminet.network.names import listed

_MOST_COMPARED = 12


def by_headings(sample: Sample, options: Options, wants_layers: bool) -> Roles:
    """Roles in a table with a header. Unless it `wants_layers`, only plain ones are taken."""
    columns = sample.columns
    layers, weights = given(columns, options.layer_column), given(columns, options.weight_column)
    time = time_column(sample, options)
    ends = _ends(sample, options, {*(layers or ()), *(weights or ()), time}, wants_layers)
    roles = Roles(ends, layers or (), weights or (), time)
    if (pair := headings.layer_pair(columns, ends)) and (layers is None or layers == pair[:1]):
        roles = roles._replace(layers=pair[:1], other_layer=pair[1])
    elif layers is None and time is None and len(roles.weights) < 2:
        roles = roles._replace(layers=layer_columns(sample, roles, options, wants_layers))
    return roles._replace(weights=_weights(sample, roles)) if weights is None else roles


def time_column(sample: Sample, options: Options) -> int | None:
    columns = sample.columns
    if options.time_bin is None:
        return None
    if options.time_column is not None:
        return find_column(columns, options.time_column)
    found = headings.named(columns, headings.TIMES) or headings.named(columns, ("date", "year"))
    found = found or [at for at in range(len(columns)) if sample.is_dated(at)]
    if len(found) != 1:
        words = f"Give {option('time_column')}: one of {listed(list(columns))}."
        raise sample.question(words, *({"time_column": columns[at]} for at in found))
    return found[0]


def which(sample: Sample, words: str, keyword: str, found: list[int], *more: dict) -> Exception:
    """The question of which of several columns has a role."""
    names = [sample.columns[at] for at in found]
    words = f"{words}: {listed(names, 'or')}? Give {option(keyword)}."
    return sample.question(words, *({keyword: name} for name in names[:4]), *more)


def _ends(sample: Sample, options: Options, taken: set, is_alone: bool) -> tuple[int, int]:
    first, second = (given(sample.columns, own) for own in (options.from_column, options.to_column))
    if first and second:
        return first[0], second[0]
    known = {*(first or ()), *(second or ())}

    def possible(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        free = (pair for pair in pairs if known <= {*pair} and taken.isdisjoint(pair))
        return [pair for pair in free if not fault_of_ends(sample, pair)]

    usual = headings.named(sample.columns, headings.LAYERS + headings.WEIGHTS + headings.TIMES)
    others = [at for at, name in enumerate(sample.columns) if name != "" and at not in usual]
    if named := possible(headings.named_ends(sample.columns)):
        found = named[0]
    elif marked := possible(headings.marked_ends(sample.columns)):
        found = _most_varied(sample, marked)
    elif (modes := headings.two_modes(sample.columns)) and possible([modes]):
        found = modes
    else:
        others = sorted({*others[:_MOST_COMPARED], *known} - taken)
        found = _overlapping(sample, possible(list(combinations(others, 2))), len(others), is_alone)
    is_reversed = (first and first[0] != found[0]) or (second and second[0] != found[1])
    return (found[1], found[0]) if is_reversed else found


def _most_varied(sample: Sample, pairs: list[tuple[int, int]]) -> tuple[int, int]:
    """Names tell more nodes apart than their attributes do, as `name1` does beside `sex1`."""

    def variety(pair: tuple[int, int]) -> float:
        n_names = len({*sample.distinct(pair[0]), *sample.distinct(pair[1])})
        return n_names * (1 if sample.is_numeric(pair[0]) else 1.25)

    best = max(pairs, key=variety)
    heading = headings.squashed(sample.columns[best[0]])
    is_named = heading in "iu" or re.search("|".join((*headings.NODES, "code")), heading)
    has_rivals = len(pairs) > 1 or (heading[-1] == "1" and len(sample.columns) > 4)
    if has_rivals and sample.is_numeric(best[0]) and not is_named:
        raise ends_question(sample)
    return best


def _overlapping(
    sample: Sample, pairs: list[tuple[int, int]], n_columns: int, is_alone: bool
) -> tuple[int, int]:
    """The two columns that plainly draw on one set of names."""
    if len(pairs) == 1 and n_columns == 2:
        # Of two kinds of node, each recurs. In a list of nodes with an attribute, one never does.
        is_two_mode = all(sample.n_distinct(at) < sample.n_rows for at in pairs[0])
        if is_two_mode or sample.overlap(*pairs[0]) or sample.n_rows < 4 or not is_alone:
            return pairs[0]
    (best, pair), (rival, _), *_ = [
        *sorted(((sample.overlap(*pair), pair) for pair in pairs), reverse=True),
        *[(0.0, (0, 0))] * 2,
    ]
    # Ratings or counts share their few values, while the column that names the rows goes unused.
    names_rows = not sample.is_numeric(0) and sample.n_distinct(0) == sample.n_rows
    is_small = all(sample.is_whole_numbers(at, 0, 10) for at in pair)
    if best <= 2 * rival or (is_small and (names_rows or len(pairs) > 3)):
        raise ends_question(sample)
    return pair


def layer_columns(
    sample: Sample, roles: Roles, options: Options, is_wanted: bool
) -> tuple[int, ...]:
    names = [None if at in roles.used else column for at, column in enumerate(sample.columns)]
    is_wide = not roles.weights and sum(map(headings.is_period, names)) > 1
    found = headings.named(names, ("layer",))
    if not found and len(_unused_numbers(sample, roles)) <= 6:
        words = (headings.named(names, (word,)) for word in headings.LAYERS)
        found = [at for own in words for at in own if _could_name_layers(sample, at)]
    elif not found:
        found = headings.named(names, headings.LAYERS)
    if not found and is_wanted and not sample.is_log:
        ends = headings.describing_ends(sample.columns, roles.ends)
        found = [at for at in headings.containing(names, ("layer", "year")) if at not in ends]
        found = [at for at in found if len(found) == 1 and _is_label(sample, at)]
    if len(found) > 1 or is_wide:
        found = _varying(sample, found, roles, options) or found[: not is_wide]
    if not found and is_wanted and not is_wide:
        found = _time_steps(names, sample) or _separating(sample, roles)
    if len(found) > 1:
        asked = "Rows that differ only in other columns are summed. Which column names the layer"
        together = {"layer_column": [sample.columns[at] for at in found]}
        raise which(sample, asked, "layer_column", found, together)
    return tuple(found)


def _is_label(sample: Sample, position: int) -> bool:
    return sample.is_years(position) or not sample.is_numeric(position)


def _could_name_layers(sample: Sample, position: int) -> bool:
    cells = {cell.casefold() for cell in sample.examples(position)}
    return not cells <= {"directed", "undirected", "mixed"} and not sample.is_instants(position)


def _varying(sample: Sample, found: list[int], roles: Roles, options: Options) -> list[int]:
    """Without the columns that hold one value, or that only say in other words what one does."""
    pins = (own.column for own in conditions(options.where) if own.pins)
    pinned = {find_column(sample.columns, column) for column in pins}
    rows, kept = sample.by_pair(roles.ends), list[int]()
    for at in (at for at in found if at not in pinned):
        is_same = any((rows.groups([at]) == rows.groups([own])).all() for own in kept)
        if rows.n_distinct(at) == 1 and sample.table.is_small:
            continue
        kept += [at] * (not is_same or rows.n_distinct(at) == 1)
    return kept


def _time_steps(names: list, sample: Sample) -> list[int]:
    return [
        position
        for position in headings.named(names, headings.TIMES)
        if sample.n_distinct(position) <= MOST_TIME_STEPS and not sample.is_instants(position)
    ]


def _separating(sample: Sample, roles: Roles) -> list[int]:
    """Columns under unknown headings that tell apart the rows of one pair, as layers do."""
    columns = sample.columns
    usual = headings.named(columns, headings.WEIGHTS) + headings.named(columns, headings.TIMES)
    others = [at for at in _unused(sample, roles) if at not in usual][:_MOST_COMPARED]
    if not others or sample.is_log:
        return []
    rows = sample.by_pair(roles.ends)
    few = [at for at in others if 0 < rows.n_distinct(at) <= max(rows.n_rows / 2, 2)]
    few = [at for at in few if _could_name_layers(rows, at)]
    if not (repeats := rows.repeats(roles.ends)):
        return []
    texts = [at for at in few if not rows.is_numeric(at)]
    # A lone column of numbers after the ends is more likely the weight.
    has_weight = roles.weights or len(_unused_numbers(sample, roles)) > 1
    counters = [
        at
        for at in few
        if rows.is_years(at) or (rows.is_whole_numbers(at) and (has_weight or at < min(roles.ends)))
    ]
    left = {at: rows.repeats([*roles.ends, at]) / repeats for at in texts + counters}
    for kind in (texts, counters):
        if found := [at for at in kind if left[at] <= 0.1]:
            return found
    if names := [columns[at] for at in texts if left[at] <= 0.5]:
        raise sample.question(
            f"Does {listed(names, 'or')} name the layer? If not, its rows are summed in one.",
            *({"layer_column": name} for name in (*names[:4], False)),
        )
    return []


def _weights(sample: Sample, roles: Roles) -> tuple[int, ...]:
    columns = sample.columns
    names = [None if at in roles.used else column for at, column in enumerate(columns)]
    if plain := headings.named(names, ("weight",)) or headings.named(names, headings.MAIN_VALUES):
        return (find_column(columns, columns[plain[0]]),)
    numeric, usual = _unused_numbers(sample, roles), headings.named(names, headings.WEIGHTS)
    periods = [at for at, name in enumerate(names) if headings.is_period(name)]
    if is_by_period := len(periods) > 1:  # what stands before the years describes the row
        numeric = [at for at in numeric if at >= periods[0]] or numeric
    if not (found := [at for at in usual if at in numeric]):
        _check_units(sample, usual)
        called = [at for at in headings.containing(names, ("weight",)) if at in numeric]
        found = called if len(called) == 1 else numeric
    # Beside a trade's value, its quantity or net weight has no better claim.
    values = [at for at in numeric if headings.is_value(columns[at])]
    if len(found) == 1 and values and found[0] not in values:
        raise which(sample, "Which column holds the weight", "weight_column", values + found)
    if len(found) < 2 and not (is_by_period and {*found} <= {*periods}):
        return tuple(found)
    # A layer may have no edge among the first rows, or none at all.
    wide = [at for at in _unused(sample, roles) if at in numeric or not sample.n_distinct(at)]
    wide = [at for at in wide if not is_by_period or at >= periods[0]]
    is_long = sample.is_log or (not is_by_period and sample.repeats(roles.ends) > 0.2)
    if roles.layers or roles.time is not None or is_long:
        each = {"layer_column": False, "weight_column": [columns[at] for at in wide]}
        more = each if is_by_period and roles.time is None else {"weight_column": False}
        words = "Which column holds the weight" + ", if rows are not to be counted" * sample.is_log
        raise which(sample, words, "weight_column", found, more)
    return tuple(wide)


def _check_units(sample: Sample, positions: list[int]) -> None:
    """Amounts such as `12 kg` are meant as weights, so the network must not come out unweighted."""
    for at in positions:
        amounts = [cell for cell in sample.examples(at) if re.search(r"\d", cell)]
        is_text = not sample.is_numeric(at) and not headings.is_code(sample.columns[at])
        if is_text and 2 * len(amounts) > len(sample.examples(at)):
            example = next((cell for cell in amounts if not is_number(cell)), amounts[0])
            raise sample.question(
                f"Column {sample.columns[at]!r} looks like the weight, but holds text such as "
                f"{example!r}. Leave only numbers there, or give {option('weight_column')}.",
                {"weight_column": False},
            )


def _unused(sample: Sample, roles: Roles) -> list[int]:
    """The columns with no role yet that could describe an edge."""
    taken = roles.used | headings.describing_ends(sample.columns, roles.ends)
    columns = enumerate(sample.columns)
    return [at for at, name in columns if at not in taken and not headings.is_serial(name)]


def _unused_numbers(sample: Sample, roles: Roles) -> list[int]:
    """Columns of numbers that could be weights, and so are not times, codes or row numbers."""
    times = headings.named(sample.columns, (*headings.TIMES, "date", "year"))
    codes = headings.labelled_codes(sample.columns)
    return [
        position
        for position in _unused(sample, roles)
        if position not in times + codes
        and not headings.is_code(sample.columns[position])
        and sample.is_numeric(position)
        and not (position == 0 and sample.n_rows > 3 and sample.is_counted(position))
    ]
