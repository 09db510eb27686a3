"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from laminet.errors import LaminetError
from laminet.io.options import option

MISSING: tuple[str, ...] = (
    "",
    "NA",
    "na",
    "N/A",
    "n/a",
    "NaN",
    "nan",
    "NAN",
    "#N/A",
    "null",
    "NULL",
    "None",
)
MISSING += (":", "..")  # as Eurostat and the World Bank write it
DASHES = ("-", "–", "—")  # statistical tables write them for nil
_WORDS = {"true": 1.0, "false": 0.0} | {word.lower(): np.nan for word in MISSING}

# What a spreadsheet saves along with a cell that is formatted as money or as a percentage.
_UNIT = re.compile(r"^([-+]?)[$€£¥₹₩]\s*(?=[-+.,]?\d)|(?<=\d)\s*[$€£¥₹₩%]$")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_DOTTED_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_PATTERNS = {
    decimal: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:e[-+]?\d+)?"
    )
    for decimal, group in (".,", ",.")
}


@lru_cache(maxsize=1 << 14)
def number(text: str, decimal: str = ".") -> float | None:
    """The value of a cell: NaN if it is missing, and None if it is not a number."""
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-")
    if text in _WORDS:
        return _WORDS[text]
    whole = 100 if text.endswith("%") else 1
    text = _SPACED_THOUSANDS.sub("", _without_unit(text))
    if not _PATTERNS[decimal].fullmatch(text):
        return float(text) if text in ("inf", "-inf", "infinity", "-infinity") else None
    return float(text.replace("," if decimal == "." else ".", "").replace(",", ".")) / whole


def _without_unit(text: str) -> str:
    return _UNIT.sub(r"\1", text)


def is_number(text: str) -> bool:
    """Whether a cell could be a weight, even a missing one."""
    return number(text) is not None or number(text, ",") is not None


def has_plain_marks(texts: Sequence[str], usual: str | None) -> bool:
    """Whether a column's first cells show that its points are decimal and it has no commas."""
    dotted = (_without_unit(text) for text in texts if "." in text)
    may_group = usual == "," and all(map(_DOTTED_THOUSANDS.fullmatch, dotted))
    return not may_group and not any("," in text for text in texts)


def decimal_mark(texts: Sequence[str], usual: str | None) -> str:
    """The mark under which more of the texts are numbers, or `usual` if they could have either."""
    marked = [text for text in texts if "," in text or "." in text]
    commas = [text for text in marked if "," in text and is_number(text)]
    if not commas and marked and not has_plain_marks(marked, usual):
        has_whole = any(_without_unit(text).isdecimal() for text in texts)
        return _mark_beside_semicolons(list(map(_without_unit, marked)), has_whole)
    if not commas:
        return "," if any(text.count(".") > 1 and is_number(text) for text in marked) else "."
    lead = sum((number(text) is None) - (number(text, ",") is None) for text in marked)
    if lead == 0 and usual is None:
        raise _ambiguous(commas[0], "comma")
    return "," if lead > 0 or (lead == 0 and usual == ",") else "."


def _mark_beside_semicolons(dotted: list[str], has_whole: bool) -> str:
    """For cells such as 1.234. Whoever writes 2.500 for 2.5 also writes 12.000 for 12."""
    if has_whole and not any(text.endswith("0") for text in dotted):
        raise _ambiguous(dotted[0], "point")
    return "," if has_whole else "."


def _ambiguous(text: str, mark: str) -> LaminetError:
    return LaminetError(
        f"The number {text!r} could have a decimal {mark} or a thousands {mark}; "
        f"give {option('decimal')} as ',' or '.'."
    )


def bad_weight(cell: object, where: str) -> LaminetError:
    return LaminetError(
        f"The weight {cell!r} in {where}, is not a finite number; correct it, or write NA for a "
        "pair that was not observed."
    )


def numbers(texts: Sequence[str], decimal: str) -> np.ndarray:
    """The value of each cell: NaN if it is missing, and infinite if it is not a usable number."""
    joined = "".join(texts)
    if "_" not in joined and (decimal == "." or "." not in joined):
        try:
            plain = texts if decimal == "." else [text.replace(",", ".") for text in texts]
            return np.array(plain, np.float64)
        except ValueError:
            pass
    values = (number(text, decimal) for text in texts)
    return np.array([np.inf if value is None else value for value in values], np.float64)
