"""Names, attributes and settings in JSON. A value that JSON lacks is `{form: [part, ...]}`."""

import datetime as dt
import math
import struct
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd


class Form(NamedTuple):
    """A class, how to take one of its values apart, and how to build it again from the parts."""

    kind: type | tuple[type, ...]
    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]


def _attributes(*names: str) -> Callable[[Any], list[Any]]:
    return lambda value: [getattr(value, name) for name in names]


def _text(value: Any) -> list[Any]:
    return [str(value)]


def _clock_parts(value: dt.datetime | dt.time) -> list[Any]:
    return [value.replace(tzinfo=None).isoformat(), value.tzinfo, value.fold]


def _clock(kind: type[dt.datetime] | type[dt.time]) -> Callable[..., Any]:
    return lambda text, zone, fold: kind.fromisoformat(text).replace(tzinfo=zone, fold=fold)


def _timestamp(instant: np.datetime64, zone: dt.tzinfo | None) -> pd.Timestamp:
    naive = pd.Timestamp(instant)
    return naive if zone is None else naive.tz_localize("UTC").tz_convert(zone)


def _zone_parts(zone: dt.tzinfo) -> list[Any]:
    """The name of a zone of zoneinfo or pytz, or else its fixed offset."""
    name, offset = getattr(zone, "key", None) or getattr(zone, "zone", None), zone.utcoffset(None)
    if name is None and offset is None:
        raise TypeError(f"the time zone {zone!r} has no name")
    return [name or offset]


def _numpy_scalar(dtype: str, content: bytes) -> np.generic:
    return np.frombuffer(content, dtype)[0]


# The first form that fits is used, so a subclass stands before its base.
FORMS = {
    "numpy": Form(
        np.generic, lambda x: [np.array(x).dtype.str, np.array(x).tobytes()], _numpy_scalar
    ),
    "ndarray": Form(
        np.ndarray,
        lambda x: [x.dtype.str, list(x.shape), list(x.ravel())],
        lambda dtype, shape, items: np.fromiter(items, dtype, len(items)).reshape(shape),
    ),
    "float": Form(float, lambda x: [struct.pack(">d", x)], lambda x: struct.unpack(">d", x)[0]),
    "complex": Form(complex, _attributes("real", "imag"), complex),
    "bytes": Form(bytes, lambda value: [value.hex()], bytes.fromhex),
    "tuple": Form(tuple, list, lambda *items: items),
    "frozenset": Form(frozenset, list, lambda *items: frozenset(items)),
    "set": Form(set, list, lambda *items: set(items)),
    "dict": Form(dict, lambda value: list(map(list, value.items())), lambda *pairs: dict(pairs)),
    "range": Form(range, _attributes("start", "stop", "step"), range),
    "NA": Form(type(pd.NA), _attributes(), lambda: pd.NA),
    "NaT": Form(type(pd.NaT), _attributes(), lambda: pd.NaT),
    "Timestamp": Form(pd.Timestamp, _attributes("asm8", "tzinfo"), _timestamp),
    "Timedelta": Form(pd.Timedelta, _attributes("asm8"), pd.Timedelta),
    "Period": Form(
        pd.Period, _attributes("ordinal", "freqstr"), lambda at, by: pd.Period(ordinal=at, freq=by)
    ),
    "Interval": Form(pd.Interval, _attributes("left", "right", "closed"), pd.Interval),
    "datetime": Form(dt.datetime, _clock_parts, _clock(dt.datetime)),
    "time": Form(dt.time, _clock_parts, _clock(dt.time)),
    "date": Form(dt.date, _text, dt.date.fromisoformat),
    "timedelta": Form(dt.timedelta, _attributes("days", "seconds", "microseconds"), dt.timedelta),
    "zone": Form(
        dt.tzinfo, _zone_parts, lambda x: ZoneInfo(x) if isinstance(x, str) else dt.timezone(x)
    ),
    "Decimal": Form(Decimal, _text, Decimal),
    "Fraction": Form(Fraction, _attributes("numerator", "denominator"), Fraction),
    "UUID": Form(UUID, _text, UUID),
    "Path": Form(Path, lambda path: [path.as_posix()], Path),
}
BUILDERS = {name: form.build for name, form in FORMS.items()}
_PLAIN = {str, int, bool, type(None)}


def encoded(value: Any) -> Any:
    kind: type = type(value)
    if kind in _PLAIN or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, list):
        return value if set(map(type, value)) <= _PLAIN else list(map(encoded, value))
    name = _form_name(kind)
    return {name: encoded(FORMS[name].parts(value))}


def decoded(value: Any, builders: Mapping[str, Callable[..., Any]] = BUILDERS) -> Any:
    if isinstance(value, list) and not set(map(type, value)) <= _PLAIN:
        return [decoded(each, builders) for each in value]
    if isinstance(value, dict):
        ((name, parts),) = value.items()
        return builders[name](*decoded(parts, builders))
    return value


@cache
def _form_name(kind: type) -> str:
    for name, form in FORMS.items():
        if issubclass(kind, form.kind):
            return name
    raise TypeError(f"it holds a value of type {kind.__name__}")
