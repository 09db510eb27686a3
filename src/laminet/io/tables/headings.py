"""The names that people give to columns."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

LAYERS = (
    "layer", "network", "graph", "relation", "relationship", "type", "edgetype", "relationtype",
    "kind", "year", "yr", "quarter", "month", "week", "day", "date", "period", "season", "wave",
    "snapshot", "slice", "product", "item", "commodity", "sector", "industry", "subject",
    "participant", "session", "scan", "condition", "channel", "mode", "airline", "carrier",
    "timeperiod",
)  # fmt: skip
TIMES = ("time", "timestamp", "datetime", "t", "ts", "timestep", "epoch")
WEIGHTS = (
    "weight", "w", "wt", "value", "val", "count", "n", "flow", "strength", "amount", "quantity",
    "qty", "volume", "frequency", "freq", "score", "correlation", "tradevalue", "edgeweight",
)  # fmt: skip
MAIN_VALUES = ("primaryvalue", "obsvalue")  # of Comtrade, and of SDMX as Eurostat writes it
# Rows that differ in these hold different quantities, such as tonnes and dollars.
_MEASURES = re.compile(
    r"(element|unit|(unit|tra)?meas(ure)?|variable|series|(trade|stk)?flow|currency|sadj|naitem"
    r"|bopitem|(accounting)?entry|pricebase|adjustment|transformation)"
    r"(s|name|label|id|code|desc)?|indic.*"
)
NODES = ("node", "vertex", "actor", "person", "user", "author", "country", "region", "name", "id")
_SERIALS = (
    "", "id", "index", "idx", "row", "rowid", "key", "edge", "edgeid", "label",
    "unnamed0", "indexlevel0",  # as pandas calls an index that it saved
)  # fmt: skip

_ENDS = (
    ("from", "to"), ("source", "target"), ("src", "dst"), ("src", "tgt"), ("src", "dest"),
    ("src", "trg"), ("source", "destination"), ("source", "dest"), ("source", "sink"),
    ("origin", "destination"), ("origin", "dest"), ("orig", "dest"), ("exporter", "importer"),
    ("reporter", "partner"), ("reporting", "partner"), ("sender", "receiver"),
    ("sender", "recipient"), ("citing", "cited"), ("ego", "alter"), ("caller", "callee"),
    ("declarant", "partner"), ("seller", "buyer"), ("lender", "borrower"),
    ("refarea", "counterpartarea"),
)  # fmt: skip
_EUROSTAT_ENDS = (("partner", "geo"), ("citizen", "geo"), ("cbirth", "geo"))
# These as often mean something else.
_VAGUE_ENDS = (
    ("head", "tail"),
    ("pre", "post"),
    ("row", "col"),
    ("row", "column"),
    ("start", "end"),
    ("home", "away"),
    ("pickup", "dropoff"),
    ("departure", "arrival"),
    ("departure", "return"),
    ("pulocation", "dolocation"),
)
# Marks that tell two columns of one kind apart, as in node1 and node2.
_MARKS = (("1", "2"), ("a", "b"), ("i", "j"), ("u", "v"), ("o", "d"), ("x", "y"))
# Of several columns for one end, words are better than codes.
_ENDINGS = {"": 0, "name": 1, "desc": 1}
# The two kinds of node in a two-mode table.
_ACTORS = ("user", "author", "person", "student", "customer", "actor", "member", "director")
_THINGS = ("item", "movie", "paper", "product", "event", "course", "group", "book", "company")
_PLACE = r"^(station)?(lat|latitude|lng|lon|long|longitude)$"
_NOT_NODES = re.compile(rf"layer|weight|value|time|date|year|week|score|{_PLACE}")
_PERIOD = re.compile(r"[A-Za-z]{0,4}[_ ]?(1[89]|20)\d\d([-_ ]?[QMWS]?\d\d?){0,2}( \[.*)?")
_MACHINE_MADE = re.compile(r"(v|x|var|col|column|field|c)\d+")


def squashed(heading: Hashable) -> str:
    """A heading without case, spaces, punctuation or a unit in brackets."""
    text = str(heading).casefold()
    return re.sub(r"\([^()]*\)|\[[^][]*\]|[\W_]", "", text) or re.sub(r"[\W_]", "", text)


def containing(columns: Sequence[Hashable], words: Sequence[str]) -> list[int]:
    """The columns with one of the words among others, as in `Survey year` or `refYear`."""
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column)).casefold() for column in columns)
    split = ({*re.split(r"[\W_]+", heading)} for heading in spaced)
    return [at for at, own in enumerate(split) if own & {*words} and not own & {"birth", "per"}]


def is_weight(heading: Hashable) -> bool:
    words = ("weight", "value", "count", "amount", "quantity")
    return bool(named([heading], WEIGHTS) or containing([heading], words))


def is_value(heading: Hashable) -> bool:
    """Whether a heading is such as `Trade value in USD`, and not that of a test statistic."""
    return bool(containing([heading], ["value"])) and not containing(
        [heading], ["p", "q", "t", "z"]
    )


def two_modes(columns: Sequence[Hashable]) -> tuple[int, int] | None:
    """The first two columns, if they are such as `user_id` and `movie_id`: two kinds of node."""
    first = [at for at, name in enumerate(columns[:3]) if not is_serial(name)][:2]
    names = [columns[at] for at in first]
    return (first[0], first[1]) if named(names, _ACTORS) and named(names, _THINGS) else None


def is_measure(heading: Hashable) -> bool:
    return bool(_MEASURES.fullmatch(squashed(heading)))


def is_period(heading: Hashable) -> bool:
    """Whether a heading is such as `2019`, `Y2019` or `2019-Q1`."""
    return bool(_PERIOD.fullmatch(str(heading)))


def named(columns: Sequence[Hashable], words: Sequence[str]) -> list[int]:
    """The columns that bear one of the words, or else one of them with an ending such as `_id`."""
    headings = [squashed(column) for column in columns]
    for endings in (("", "s"), ("name", "label"), ("id", "code", "index")):
        spellings = {word + ending for word in words for ending in endings}
        if found := [position for position, name in enumerate(headings) if name in spellings]:
            return found
    return []


def is_serial(heading: Hashable) -> bool:
    """Whether a heading is one of a column that only numbers the rows."""
    return squashed(heading) in _SERIALS


def is_code(heading: Hashable) -> bool:
    """Whether a heading is such as `item_code` or `ReporterID`, whose numbers are not amounts."""
    return bool(re.search(r"[\W_](?i:id|code)$|[a-z](ID|Id|Code)$", str(heading)))


def labelled_codes(columns: Sequence[Hashable]) -> list[int]:
    """Columns such as `Flow` beside `Flow label`, which spells out its codes."""
    headings = _positions(columns)
    endings = ("label", "name", "desc")
    return [
        at
        for name, at in headings.items()
        if any(name + own in headings for own in endings if name)
    ]


def is_machine_made(columns: Sequence[Hashable]) -> bool:
    """Whether the headings say nothing, as V1, V2, V3 or 0, 1, 2 do, after any for row numbers."""
    names = [squashed(column) for column in columns[list(columns[:1]) == [""] :]]
    is_counted = names == list(map(str, range(len(names))))
    return len(names) > 1 and (is_counted or all(map(_MACHINE_MADE.fullmatch, names)))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether cells are 0, 1, 2 and so on, or start at 1."""
    return any(all(cell == str(at) for at, cell in enumerate(cells, start)) for start in (0, 1))


def named_ends(columns: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Columns that could be an edge's ends by their words, as `exporter_iso` and `importer_iso`."""
    headings = _positions(columns)
    pairs = [pair for words in _ENDS + _EUROSTAT_ENDS for pair in _pairs(headings, *words)]
    firsts, seconds = (named(columns, [words[side] for words in _ENDS]) for side in (0, 1))
    if len(firsts) == len(seconds) == 1:
        pairs.append(("code" * is_code(columns[firsts[0]]), firsts[0], seconds[0]))
    pairs.sort(key=lambda pair: _ENDINGS.get(pair[0], 2 + ("code" in pair[0])))
    return [pair[1:] for pair in pairs if not _NOT_NODES.search(pair[0])]


def marked_ends(columns: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Those that could be by weaker signs, as `node1` and `node2`, or `start` and `end`."""
    headings, pairs = _positions(columns), []
    for marks in _MARKS:
        for stem, first, second in _pairs(headings, *marks):
            is_word = stem.isalnum() and not stem.isdecimal() if stem else marks[0] in "aiu"
            # Friend 1, Friend 2 and Friend 3 are one person's answers.
            pairs += [(stem, first, second)] * (is_word and f"{stem}3" not in headings)
    pairs += [pair for words in _VAGUE_ENDS for pair in _pairs(headings, *words)]
    return [pair[1:] for pair in pairs if not _NOT_NODES.search(pair[0])]


def describing_ends(columns: Sequence[Hashable], ends: tuple[int, int]) -> set[int]:
    """Columns about an edge's ends, in space or in time: coordinates, `gdp_o`, or `start`."""
    headings = _positions(columns)
    found = {at for heading, at in headings.items() if re.search(_PLACE, heading)}
    for span in (("start", "end"), ("onset", "terminus")):
        found.update(headings[word] for word in span if headings.keys() >= {*span})
    for words in (*_ENDS, *_VAGUE_ENDS, ("o", "d"), ("i", "j")):
        if ends in (pairs := [pair[1:] for pair in _pairs(headings, *words)]):
            found.update(*pairs)
    return found


def layer_pair(columns: Sequence[Hashable], ends: tuple[int, int]) -> tuple[int, int] | None:
    """The columns of each end's own layer, as in `layer_from` and `layer_to`.

    `layer1` and `layer2` may instead be weights in a wide table, unless the ends are marked alike.
    """
    headings, first = _positions(columns), squashed(columns[ends[0]])
    marks = [own for own in _MARKS if first.endswith(own[0]) and "layer3" not in headings]
    pairs = (pair for words in (*_ENDS, *marks) for pair in _pairs(headings, *words))
    return next((pair[1:] for pair in pairs if pair[0].startswith("layer")), None)


def _positions(columns: Sequence[Hashable]) -> dict[str, int]:
    """Headings such as `Country (origin)` keep their brackets, if nothing else tells them apart."""
    positions: dict[str, int] = {}
    short = [squashed(column) for column in columns[:1000]]
    counts = Counter(short)
    for position, name in enumerate(short):
        positions.setdefault(name, position)
        if counts[name] > 1:
            positions.setdefault(squashed(re.sub(r"[][()]", "", str(columns[position]))), position)
    return positions


def _pairs(headings: dict[str, int], first: str, second: str) -> list[tuple[str, int, int]]:
    """Headings that differ only in these two words, each with what they share."""
    pairs = []
    for name, position in headings.items():
        before, found, after = name.rpartition(first) if len(first) == 1 else name.partition(first)
        if found and (len(first) > 1 or not after) and before + second + after in headings:
            pairs.append((before + after, position, headings[before + second + after]))
    return pairs
