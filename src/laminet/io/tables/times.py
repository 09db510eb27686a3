"""Binning times into layers. A layer is named for the start of its bin."""

import re

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.options import option
from laminet.io.tables.numbers import number, numbers
from laminet.io.tables.table import as_texts

# Seconds since 1970 that fall between 1980 and 2100.
EPOCH_SECONDS, EPOCH_UNITS = (3.15e8, 4.1e9), (1, 1e3, 1e6, 1e9)
_COMPACT = {size: "%Y%m%d%H%M%S"[: size - 2] for size in range(6, 16, 2)} | {17: "%Y%m%d%H%M%S%f"}
_DIGITS = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])(([01]\d|2[0-4])\d*)?)?")
CLOCK = re.compile(
    r"(^|[ T])\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?( ?[A-Z]{1,4})?( ?[-+]\d\d(:?\d\d)?)?$"
)
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?$|\d\d?([-/.])\d\d?\2\d{4}$|\d\d?/\d\d?/\d\d$"
    rf"|(19|20)\d\d-(0[1-9]|1[0-2])$|(\d\d?[ -]{_MONTH}[ -](\d\d)?|{_MONTH} (\d\d?, )?\d\d)\d\d$"
)
_SECONDS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600}
_SECONDS |= {"hour": 3600, "d": 86400, "day": 86400, "w": 604800, "week": 604800}
_MONTHS = {"month": 1, "quarter": 3, "y": 12, "year": 12}
_WIDTH = re.compile(r"(\d{0,9}(?:\.\d{1,6})?) *([a-z]+?)s??")
_FIRST_MONDAY = 4 * 86400
_DATES = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %b %Y", "%d %B %Y"]
_DATES += ["%b %d, %Y", "%B %d, %Y", "%d/%m/%y", "%m/%d/%y", "%d-%b-%Y"]
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_BIN, _FORMAT = option("time_bin"), option("date_format")


def binned(times: pd.Index, width: float | str, date_format: str | None) -> pd.Index:
    """The name of each time's bin.

    A plain number is a width in the column's own unit. Any other width makes the column dates,
    or seconds: since 1970 if they are that large, and otherwise since a start.
    """
    if len(times) == 0:
        return times
    texts = as_texts(times)
    values = numbers(texts, ".")
    if number(str(width)) is None:
        date_format = date_format or compact_format(texts)
    is_numeric = date_format is None and np.isfinite(values).all()
    if (size := number(str(width))) is not None:
        if not 0 < size < np.inf or not is_numeric:
            raise LaminetError(
                f"{_BIN} is {width!r}, but must be a length such as 20min, or a positive number "
                "for a column of numbers."
            )
        return _numbered(values, size)
    seconds, months = _length(str(width))
    if not is_numeric:
        return _dated(as_seconds(texts, date_format), seconds, months)
    for unit in EPOCH_UNITS:
        if EPOCH_SECONDS[0] * unit <= values.min() and values.max() <= EPOCH_SECONDS[1] * unit:
            return _dated(values / unit, seconds, months)
    if months or np.ptp(values) < seconds:
        raise LaminetError(
            f"Times such as {texts[0]!r} are not dates, and as seconds they fill only one bin. "
            f"Give {_BIN} as a number in their own unit, or give {_FORMAT}."
        )
    return _numbered(values, seconds)


def is_dated(text: str) -> bool:
    """Whether a cell is written as a date, or as a time of day."""
    return bool(_DATE.match(text) or CLOCK.search(text))


def compact_format(texts: list[str]) -> str | None:
    """The format of dates that are written as digits alone, such as 20240304090000."""
    if not texts or not all(_DIGITS.fullmatch(own) and len(own) == len(texts[0]) for own in texts):
        return None
    return _COMPACT.get(len(texts[0]))


def _length(width: str) -> tuple[float, int]:
    """A width in seconds or else in months."""
    found = _WIDTH.fullmatch(width.strip().lower())
    count, unit = (float(found[1] or 1), found[2]) if found else (0, "")
    seconds, months = count * _SECONDS.get(unit, 0), count * _MONTHS.get(unit, 0)
    if not (seconds or months) or seconds % 1 or months % 1:
        raise LaminetError(
            f"{_BIN} is {width!r}, but must be a number, or a length such as 30s, 20min, 2h, day, "
            "week, month, quarter or 5years."
        )
    return seconds, int(months)


def _numbered(values: np.ndarray, size: float) -> pd.Index:
    with np.errstate(over="ignore", invalid="ignore"):
        starts, codes = np.unique(np.floor(np.round(values / size, 9)) * size, return_inverse=True)
    return pd.Index([f"{start:.15g}" for start in starts], dtype=str)[codes]


def _dated(instants: np.ndarray, seconds: float, months: int) -> pd.Index:
    if months:
        whole = np.floor(instants).astype("M8[s]").astype("M8[M]").astype(np.int64)
        starts = ((whole + 1970 * 12) // months * months - 1970 * 12).astype("M8[M]")
        unit = "M" if months % 12 else "Y"
    else:
        origin = 0 if seconds % _SECONDS["week"] else _FIRST_MONDAY
        starts = ((instants - origin) // seconds * seconds + origin).astype("M8[s]")
        unit = "s" if seconds % 60 else "m" if seconds % 86400 else "D"
    distinct, codes = np.unique(starts, return_inverse=True)
    names = distinct.astype(f"M8[{unit}]").astype(str).tolist()
    return pd.Index([name.replace("T", " ") for name in names], dtype=str)[codes]


def as_seconds(texts: list[str], date_format: str | None) -> np.ndarray:
    """Seconds since 1970. Times with an offset are moved to UTC, and others stay as written."""
    usual = ["ISO8601", *(date + clock for date in _DATES for clock in _CLOCKS)]
    formats = [date_format] if date_format else usual
    fitting = [own for own in formats if not np.isnan(_parsed(texts[:1], own)[0])] or formats[:1]
    readings = [_parsed(texts, own) for own in fitting]
    whole = [reading for reading in readings if not np.isnan(reading).any()]
    if not whole:
        gaps = min(map(np.isnan, readings), key=np.sum)
        raise LaminetError(
            f"The time {texts[gaps.argmax()]!r} is not a date like the others; correct it, or "
            f"give {_FORMAT}, such as %d/%m/%Y %H:%M."
        )
    if (differs := whole[0] != whole[-1]).any():
        raise LaminetError(
            f"The date {texts[differs.argmax()]!r} could have its day or its month first; "
            f"give {_FORMAT}, such as %d/%m/%Y."
        )
    return whole[0]


def _parsed(texts: list[str], date_format: str) -> np.ndarray:
    try:
        dates = pd.to_datetime(texts, format=date_format, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise LaminetError(f"{_FORMAT} is {date_format!r}: {error}.") from None
    return np.where(dates.isna(), np.nan, dates.tz_localize(None).to_numpy("M8[s]").view(np.int64))
