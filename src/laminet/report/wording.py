"""Names and notes as they appear in summaries."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

_MOST_NAMES, _LONGEST_NAME = 10, 80


def some_names(names: pd.Index, most: int = _MOST_NAMES) -> str:
    """The first few names, and how many more there are."""
    shown = [shortened(name) for name in names[:most]]
    separator = "; " if any("," in name for name in shown) else ", "
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(shown) + more


def note_lines(notes: Sequence[str]) -> list[str]:
    return ["", "Notes:", *(f"  {note}" for note in notes)] if notes else []


def shortened(name: Any) -> str:
    """A name on one line, with nothing in it that a terminal would obey."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    # Long names in a series often differ only at one end, so the middle goes.
    half = (_LONGEST_NAME - 3) // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}...{text[-half:]}"
