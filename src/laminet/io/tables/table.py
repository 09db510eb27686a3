"""A table in a data frame. Tables in files extend it, and keep only their first rows in one."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from laminet.network.names import as_index

SAMPLE_ROWS, SAMPLE_CELLS = 50_000, 1_000_000

# Some rows, by the position of each column: a number, or the position of a name among its names.
Chunk = dict[int, np.ndarray]
Groups = Sequence[Sequence[int]]
Columns = tuple[dict[int, pd.Index], Iterator[Chunk]]


class Table:
    """Names keep their types. Columns with no header are named 1, 2, 3 and so on."""

    # The decimal mark, if it is known, and the one to assume for numbers such as 1,234.
    decimal: str | None = None
    usual_decimal: str | None = None
    # Between spaces, a row that gives no weight has 1, and a name may have been cut in two.
    is_spaced = False
    is_two_mode = False  # whether the file says that its ends are two kinds of node
    notes: tuple[str, ...] = ()

    def __init__(self, frame: pd.DataFrame, row: str = "row") -> None:
        self.frame, self._row = frame, row
        self.columns: list[Hashable] = frame.columns.tolist()
        self.has_header = self.columns != list(range(len(self.columns)))

    @property
    def n_sampled(self) -> int:
        return max(min(SAMPLE_ROWS, SAMPLE_CELLS // max(len(self.columns), 1)), 2)

    @property
    def is_small(self) -> bool:
        """Whether a sample holds every row."""
        return len(self.frame) <= self.n_sampled

    def some_pairs(self, ends: tuple[int, int]) -> pd.DataFrame:
        """Every row of some pairs of nodes, from wherever in the table they are."""
        keys = pd.util.hash_pandas_object(self.frame.iloc[:, list(ends)], index=False).to_numpy()
        return self.frame[keys % (len(keys) // self.n_sampled + 1) == 0]

    def is_plain(self, position: int) -> bool:
        """Whether a column can be read as numbers without a look at how they are written."""
        return self.frame.dtypes.iloc[position].kind in "biuf"

    def read(
        self, groups: Groups, numbers: Collection[int], empty: float, is_hopeful: bool = False
    ) -> Columns:
        """The names of each column in `groups`, which a group shares, and all the rows.

        Among `numbers`, an empty cell is `empty` and one that is no plain number is infinite. A
        hopeful reading may guess names from the first rows, and puts others past their end.
        """
        names: dict[int, pd.Index] = {}
        chunk = {at: self.frame.iloc[:, at].to_numpy(float, na_value=empty) for at in numbers}
        for group in groups:
            shared = None
            for position in group:
                codes, own = self.coded(self.frame.iloc[:, position])
                chunk[position] = codes if shared is None else codes + len(shared)
                shared = own if shared is None else shared.append(own)
            names |= dict.fromkeys(group, shared)
        return names, iter([chunk])

    def coded(self, column: pd.Series) -> tuple[np.ndarray, pd.Index]:
        """The position of each cell among the column's names."""
        try:
            codes, values = pd.factorize(column, use_na_sentinel=False)
        except TypeError:  # lists or dicts, which only an attribute would hold
            codes, values = pd.factorize(column.astype(str), use_na_sentinel=False)
        return codes, self.names(as_index(values))

    def names(self, values: pd.Index) -> pd.Index:
        """Distinct values as names. Some may then be equal."""
        return values

    def locate(self, cells: Mapping[int, Hashable]) -> str:
        """Words for the first row that holds these names, such as "line 12"."""
        found = np.ones(len(self.frame), bool)
        for position, name in cells.items():
            column = self.frame.iloc[:, position]
            found &= column.isin([name]) | (column.isna() & (name == ""))
        return f"{self._row} {self.frame.index[[found.argmax()]].tolist()[0]!r}"


def is_blank(names: pd.Index) -> np.ndarray:
    return names.isna() | names.isin([""])


def as_texts(names: pd.Index) -> list[str]:
    """Names of any type as text, with nothing for a missing one."""
    texts = list(map(str, names.tolist()))
    for position in np.flatnonzero(names.isna()):
        texts[position] = ""
    return texts
