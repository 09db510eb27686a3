"""Which column holds what in a table with no header, by convention unless its values object."""

from collections.abc import Hashable, Sequence

from laminet.errors import LaminetError
from laminet.io.options import Options, option
from laminet.io.tables.plausibility import fault_of_ends
from laminet.io.tables.roles import MOST_TIME_STEPS, Roles, given
from laminet.io.tables.sample import ENOUGH_ROWS, Sample


def by_values(sample: Sample, options: Options, wants_layers: bool) -> Roles:
    """Roles from the values. An option names a column by its number."""
    columns = sample.columns
    first, second, layers, weights, time = (
        given(columns, getattr(options, f"{role}_column"))
        for role in ("from", "to", "layer", "weight", "time")
    )
    if bool(first) != bool(second):
        raise LaminetError(f"Give both {option('from_column')} and {option('to_column')}.")
    taken = {*(layers or ()), *(weights or ()), *(time or ())}
    start = int(0 not in taken and first != (0,) and _numbers_the_rows(columns, sample))
    if first and second:
        ends = first[0], second[0]
    else:
        ends = _ends(range(start, len(columns)), sample, taken, options.time_bin is not None)
        if fault_of_ends(sample, ends):
            return Roles(ends)
    roles = Roles(ends, layers or (), weights or (), time[0] if time else None)
    if ends == (0, 2) and len(columns) in (4, 5) and layers in (None, (1,)) and 3 not in taken:
        roles = roles._replace(layers=(1,), other_layer=3)
    free = [position for position in range(start, len(columns)) if position not in roles.used]
    times = [position for position in free if _is_time(sample, position, ends)]
    if options.time_bin is not None and roles.time is None:
        roles = roles._replace(time=_time(times or [at for at in free if at < min(ends)]))
    free = [position for position in free if position not in (*times, roles.time)]
    if layers is None and not roles.layers and not times and roles.time is None:
        roles = roles._replace(layers=_layers(sample, free, roles, wants_layers))
    if weights is None:
        roles = roles._replace(
            weights=_weights(sample, [at for at in free if at not in roles.used])
        )
    return roles


def _numbers_the_rows(columns: Sequence[Hashable], sample: Sample) -> bool:
    """Whether the first column is the index that pandas or R wrote. A path also counts upwards."""
    if len(columns) < 3 or columns[0] == "":
        return len(columns) >= 3
    if sample.n_rows < 3 or not sample.is_counted(0):
        return False
    has_names = not sample.is_numeric(1) and not sample.is_numeric(2)
    is_apart = sample.overlap(1, 2) > 2 * sample.overlap(0, 1) and not sample.equal(1, 2).any()
    if sample.n_rows < ENOUGH_ROWS:  # a few layers could have an edge each
        return has_names and sample.examples(0)[0] == "0"
    return has_names or is_apart


def _ends(positions: range, sample: Sample, taken: set[int], is_log: bool) -> tuple[int, int]:
    free, n_columns = [position for position in positions if position not in taken], len(positions)
    if len(free) < 2:
        raise LaminetError(
            f"It needs two columns, for an edge's ends. Is its {option('separator')} unusual?"
        )
    if positions in (range(4), range(5)) and taken <= {1, 4} and _is_extended(sample, n_columns):
        return 0, 2
    if len(free) == 2 or positions[0] in taken:
        return free[0], free[1]
    early, late = (free[0], free[1]), (free[1], free[2])
    if n_columns == 3 and _is_triple(sample, *free):
        return free[0], free[2]
    if sample.is_instants(free[0]) and not sample.is_instants(free[1]):
        return late
    if sample.is_instants(free[2]) and not sample.is_instants(free[1]):
        return early
    if n_columns == 3 and _follow_times(sample, early, late, is_log):
        return late
    # Conventions: from, to, weight; and layer, from, to, weight. Either may end in a time.
    n_columns -= sample.is_instants(free[-1])
    usual, other = (early, late) if n_columns == 3 else (late, early)
    return other if _are_likelier(sample, other, usual, n_columns) else usual


def _is_triple(sample: Sample, first: int, middle: int, last: int) -> bool:
    """Whether rows are node, relation, node, as in Cytoscape's files and in knowledge graphs."""
    is_apart = not (sample.overlap(first, middle) or sample.overlap(middle, last))
    is_few = sample.n_distinct(middle) < min(sample.n_distinct(first), sample.n_distinct(last))
    is_alike = sample.overlap(first, last) > 0.2
    return not sample.is_numeric(middle) and is_few and is_apart and is_alike


def _follow_times(
    sample: Sample, early: tuple[int, int], late: tuple[int, int], is_log: bool
) -> bool:
    """Whether rows are time, i, j, with times that are counted from any start."""
    own, other = sample.overlap(*late), sample.overlap(*early)
    if is_log:
        return own > other
    is_many = min(sample.n_rows, 4 * sample.n_distinct(early[0])) >= ENOUGH_ROWS
    return is_many and own > max(0.2, 4 * other) and not sample.equal(*late).any()


def _are_likelier(
    sample: Sample, pair: tuple[int, int], usual: tuple[int, int], n_columns: int
) -> bool:
    """Whether `pair` looks more like an edge's ends than `usual` does."""
    is_alike = [sample.is_numeric(own[0]) == sample.is_numeric(own[1]) for own in (pair, usual)]
    own, other = sample.overlap(*pair), sample.overlap(*usual)
    if is_alike[0] != is_alike[1]:
        return own >= other if is_alike[0] else own > other
    if not sample.is_numeric(pair[0]):
        return own > other
    (outer,), (rival,) = set(pair) - set(usual), set(usual) - set(pair)
    if sample.has_fractions(outer) or sample.has_fractions(rival):
        return not sample.has_fractions(outer)
    if n_columns == 3 and sample.repeats(usual) < 0.1 and not sample.is_years(rival):
        return False
    if sample.n_rows < ENOUGH_ROWS:
        return own > 0 and other == 0 and n_columns == 3
    has_fewer_loops = sample.equal(*pair).sum() < sample.equal(*usual).sum()
    return own > 1.5 * other or (own >= other and has_fewer_loops)


def _is_extended(sample: Sample, n_columns: int) -> bool:
    """Whether rows are node, layer, node, layer, where most stay in a layer or on a node."""
    share = (sample.equal(1, 3) | sample.equal(0, 2)).mean() if sample.n_rows else 0
    if share > 0.9:
        return bool(sample.equal(1, 3).any())
    is_paired = min(sample.overlap(0, 2), sample.overlap(1, 3)) > sample.overlap(1, 2)
    if share > 0.5 and is_paired and sample.n_rows >= ENOUGH_ROWS:
        return True
    if share > 0.5 and is_paired and n_columns == 4 and sample.is_numeric(3):
        raise sample.question(
            "Its columns could be layer, node, node, weight or node, layer, node, layer. Give "
            "the ends as 2 and 3, or as 1 and 3.",
            *({"from_column": sample.columns[at], "to_column": sample.columns[2]} for at in (1, 0)),
        )
    return bool(share > 0.5 and is_paired)


def _is_time(sample: Sample, position: int, ends: tuple[int, int]) -> bool:
    if sample.is_instants(position):
        return True
    # Layers are numbered from 0 or 1, or by year; seconds since a start are spread more widely.
    n_steps = sample.n_distinct(position)
    is_many = position < min(ends) and n_steps > MOST_TIME_STEPS and sample.is_numeric(position)
    return is_many and not (
        sample.is_whole_numbers(position, 0, 10 * n_steps) or sample.is_years(position)
    )


def _time(candidates: list[int]) -> int:
    if len(candidates) != 1:
        raise LaminetError(f"Which column holds the time? Give {option('time_column')}.")
    return candidates[0]


def _layers(sample: Sample, free: list[int], roles: Roles, is_wanted: bool) -> tuple[int, ...]:
    if leading := [position for position in free if position < min(roles.ends)]:
        return (leading[0],)
    if not is_wanted or not free:
        return ()
    texts = [at for at in free if sample.n_distinct(at) and not sample.is_numeric(at)]
    if len(texts) > 1:
        names = [sample.columns[at] for at in texts]
        readings = ({"layer_column": name} for name in (*names[:4], False))
        raise sample.question("Which column names the layer?", *readings)
    if len(free) > 1 or roles.weights or sample.is_years(free[0]):
        sample = sample.by_pair(roles.ends)
    repeats = sample.repeats(roles.ends)
    years = [position for position in free if sample.is_years(position) and repeats]
    # Of two columns of numbers, one may tell apart the rows of a pair.
    counters = [
        position
        for position in free
        if (len(free) == 2 or roles.weights)
        and sample.is_whole_numbers(position)
        and sample.repeats([*roles.ends, position]) < repeats / 10
    ]
    return tuple(sorted(texts or years or counters, key=sample.n_distinct)[:1])


def _weights(sample: Sample, free: list[int]) -> tuple[int, ...]:
    numeric = [position for position in free if sample.is_numeric(position)]
    if len(numeric) > 1:
        names = [sample.columns[at] for at in numeric]
        raise sample.question(
            f"It has no header, and {len(numeric)} columns could hold the weight. Give one as "
            f"{option('weight_column')}, or several for a layer each. A matrix must be square.",
            *({"weight_column": name} for name in (*names[:3], names, False)),
        )
    return tuple(numeric)
