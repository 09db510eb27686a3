import datetime as dt
import io
import json
import sys
import zipfile
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from exactness import assert_identical
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from laminet import LaminetError
from laminet.io.saving.archive import read_record, save_record


@dataclass(frozen=True)
class Pair:
    low: float
    high: float


@dataclass(frozen=True)
class Inner:
    KIND = "inner"

    pair: Pair


@dataclass(frozen=True)
class Box:
    KIND = "box"

    value: Any
    inner: dict[str, Inner] | None = None


PARIS = ZoneInfo("Europe/Paris")
DAYS = pd.date_range("2020-10-24", periods=3)
ODD_NAN = np.frombuffer(bytes.fromhex("0123456789abf8ff"), np.float64)
MATRIX = np.array([[0, 1.5, 0], [2, 0, 0]], np.float32)
NAMES = [
    *(7, "7", 7.5, True, None, 2**80, "=1+1", "Côte d'Ivoire", "\ud800", "a\0", b"\xff", 1 - 2j),
    *(("a", (1, 2.0)), (), frozenset({1}), np.int8(3), np.float32(0.1), np.str_("a"), np.True_),
    *(pd.Timestamp("2020-01-01 00:00:00.000000001"), pd.Timestamp("2020-01-01").as_unit("s")),
    *(pd.Timestamp("2020-10-25 01:30", tz="UTC").tz_convert(PARIS), pd.Timedelta("1ns")),
    *(pd.Period("2020Q1"), pd.Interval(0, 1, "left"), pd.NA, pd.NaT, np.datetime64("2020-01")),
    *(dt.date(2020, 1, 1), dt.datetime(2020, 10, 25, 2, 30, tzinfo=PARIS, fold=1), dt.time(1, 2)),
    *(dt.datetime(2020, 1, 1, tzinfo=dt.UTC), dt.timedelta(-1, 5), Decimal("1.10"), Fraction(1, 3)),
    *(UUID(int=5), Path("a/b"), range(3), -0.0, float("inf"), float(ODD_NAN[0])),
]
INDEXES = [
    pd.Index(NAMES, object, tupleize_cols=False, name=("a", 1)),
    pd.Index([(1, 2), (3, 4)], tupleize_cols=False),
    pd.Index(["NA", "007", ""], name="node"),
    pd.Index(["a", "b"], object),
    pd.Index([1, 2], object),
    pd.Index([4_000_000_000, -1]),
    pd.Index([1, 2], np.uint8),
    pd.Index([1, None], "Int64"),
    pd.Index(["a", None], "string"),
    pd.Index(["a", None]),
    pd.Index([True, False]),
    pd.Index([f"n{at}" for at in range(300)]),
    pd.Index([]),
    pd.RangeIndex(1, 9, 2, name="rank"),
    pd.MultiIndex.from_product([["b", "a"], [1, 2]], names=["x", None]),
    pd.CategoricalIndex(["b", None, "a"], ["b", "c", "a"], ordered=True),
    pd.interval_range(0, 3),
    pd.interval_range(DAYS[0], periods=2),
    pd.period_range("2020-01", periods=3, freq="M"),
    *(DAYS, DAYS.tz_localize(PARIS), DAYS.tz_localize("UTC").as_unit("s"), DAYS - DAYS[0]),
]
VALUES = [
    *NAMES,
    *(pd.DataFrame(np.eye(len(index)), index, index) for index in INDEXES),
    *(pd.Series(index.to_flat_index().array, index, index.dtype, 3) for index in INDEXES),
    *(pd.DataFrame(index=index) for index in INDEXES),
    dict(zip(NAMES, NAMES, strict=True)),
    {"array": ["0.npy"]},
    pd.DataFrame({"a": [0.5, None], "b": [True, None], "c": [1, None]}).convert_dtypes(),
    pd.DataFrame([[1, 2.0, "x", [1]]], columns=["a", "a", 0, 0]),
    pd.DataFrame({"text": pd.Series(["a"], dtype=object), "day": DAYS[:1]}),
    pd.DataFrame(columns=["a", "b"]),
    *(ODD_NAN, np.array(3), np.array([[(1, 2), None]], object), np.array(["a", "bc"])),
]


def again(record, folder):
    save_record(record, folder / "box.npz")
    return read_record(folder / "box.npz", Box)


def rewrite(path, change=lambda document: None, compression=zipfile.ZIP_STORED, **members):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(files["laminet.json"])
    change(document)
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in (files | members | {"laminet.json": json.dumps(document)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_comes_back_exactly(value, tmp_path):
    assert_identical(again(Box(value), tmp_path), Box(value))


def test_declared_records_come_back_as_their_classes(tmp_path):
    box = Box(1, {"a": Inner(Pair(0.1, 0.2))})
    assert_identical(again(box, tmp_path), box)


names = st.recursive(
    st.text() | st.integers() | st.floats() | st.datetimes() | st.booleans(),
    lambda inner: st.tuples(inner, inner),
    max_leaves=4,
)
arrays = st_numpy.arrays(st_numpy.scalar_dtypes(), st_numpy.array_shapes(min_side=0))


@given(
    st.recursive(names | arrays, lambda x: st.tuples(x, x) | st.dictionaries(st.text("ab"), x))
    | st.recursive(names, lambda x: st.lists(x) | st.dictionaries(names, x), max_leaves=8)
)
def test_any_nesting_comes_back_exactly(tmp_path_factory, value):
    assert_identical(again(Box(value), tmp_path_factory.mktemp("box")), Box(value))


def test_shared_names_are_stored_once_and_keep_their_own_titles(tmp_path):
    index = pd.Index([f"node {at}" for at in range(200)], name="node")
    box = Box(tuple(pd.Series(1, own) for own in (index, index.copy(), index.rename("other"))))
    assert_identical(again(box, tmp_path), box)
    assert (tmp_path / "box.npz").read_bytes().count(b'"node 199"') == 2


def test_numpy_opens_the_file_and_equal_records_give_equal_bytes(tmp_path):
    for name in ("a.npz", "b.npz"):
        save_record(Box(MATRIX.copy()), tmp_path / name)
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    with np.load(tmp_path / "a.npz", allow_pickle=False) as opened:
        assert_identical(opened["value"], MATRIX)


def test_a_value_with_no_form_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(LaminetError, match="cannot be saved: it holds a value of type object"):
        save_record(Box([object()]), tmp_path / "new" / "box.npz")
    assert list(tmp_path.iterdir()) == []


def test_damage_anywhere_is_an_error_or_changes_nothing(tmp_path):
    box, path = Box(pd.Series([0.25, 0.5], ["a", "b"])), tmp_path / "box.npz"
    save_record(box, path)
    whole, n_refused = path.read_bytes(), 0
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    for content in [*flipped, *(whole[:at] for at in range(0, len(whole), 7))]:
        path.write_bytes(content)
        try:
            assert_identical(read_record(path, Box), box)
        except LaminetError as error:
            assert "damaged" in str(error) and "\n" not in str(error)
            n_refused += 1
    assert n_refused > len(whole) / 2


def test_a_newer_version_says_to_upgrade(tmp_path):
    again(Box(1), tmp_path)
    rewrite(tmp_path / "box.npz", lambda document: document.update(version=3, fields={"new": []}))
    with pytest.raises(LaminetError, match=r"format version 3.*Upgrade laminet"):
        read_record(tmp_path / "box.npz", Box)


def test_a_field_that_an_older_file_lacks_takes_its_default(tmp_path):
    again(Box(1, {"a": Inner(Pair(0, 1))}), tmp_path)
    rewrite(tmp_path / "box.npz", lambda document: document["fields"].pop("inner"))
    assert read_record(tmp_path / "box.npz", Box) == Box(1)


def test_a_field_from_a_later_release_says_to_upgrade(tmp_path):
    again(Box(1), tmp_path)
    rewrite(tmp_path / "box.npz", lambda document: document["fields"].update(new={"value": 1}))
    with pytest.raises(LaminetError, match=r"field 'new'.*Upgrade laminet"):
        read_record(tmp_path / "box.npz", Box)


def test_names_that_are_only_equal_are_not_taken_for_the_same(tmp_path):
    box = Box(tuple(pd.Series(0, pd.Index([name, "a"], object)) for name in (1, 1.0, True)))
    assert_identical(again(box, tmp_path), box)


def test_a_class_that_the_file_names_is_not_imported(tmp_path):
    again(Box(1), tmp_path)
    rewrite(tmp_path / "box.npz", lambda document: document.update(kind="colorsys.rgb_to_hls"))
    before = set(sys.modules)
    with pytest.raises(LaminetError, match="damaged"):
        read_record(tmp_path / "box.npz", Box)
    assert set(sys.modules) == before


def npy(array):
    np.save(stream := io.BytesIO(), array, allow_pickle=True)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"value.npy": npy(np.array([None], object))}, "allow_pickle"),
        ({"compression": zipfile.ZIP_DEFLATED}, "is compressed"),
    ],
)
def test_pickles_and_compressed_members_are_refused(tmp_path, edit, cause):
    again(Box(MATRIX), tmp_path)
    rewrite(tmp_path / "box.npz", **edit)
    with pytest.raises(LaminetError, match=cause):
        read_record(tmp_path / "box.npz", Box)


def test_a_single_file_replaces_only_its_own_kind(tmp_path):
    again(Box(1), tmp_path)
    assert again(Box(2), tmp_path).value == 2
    np.savez(tmp_path / "theirs.npz", a=MATRIX)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for record, name in ((Box(3), "theirs.npz"), (Inner(Pair(0, 1)), "box.npz")):
        with pytest.raises(LaminetError, match="will not be replaced"):
            save_record(record, tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
