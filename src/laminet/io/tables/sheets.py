"""The sheets of a workbook as text, so that each is read just as the same table is in CSV."""

import csv
import datetime
import io
import re
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from laminet.errors import LaminetError
from laminet.io.source import Source, parsing, zip_members
from laminet.network.limits import MAX_SHEET_CELLS

_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,7})([0-9]{1,10})["']""")


def sheets_as_text(
    source: Source, wanted: str | None = None
) -> tuple[dict[str, Source], list[str]]:
    """Each sheet that is not empty, as tab-separated text, and the hidden ones not `wanted`."""
    content = source.whole()
    if content.startswith(b"PK"):
        _check_extents(replace(source, member=None, content=content))
    with parsing("a workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = partial(book.get_sheet_by_name, load_merged_cells=source.format != "ods")
        unseen = (own for own in book.sheets_metadata if own.visible != SheetVisibleEnum.Visible)
        hidden = [own.name for own in unseen if own.name != wanted]
        shown = [name for name in book.sheet_names if name not in hidden]
        texts = {name: _as_text(_rows(sheet(name))) for name in shown}
    return {
        name: Source(source.path.with_suffix(".tsv"), content=text.encode())
        for name, text in texts.items()
        if text.strip('"\t\r\n ')
    }, hidden


def _check_extents(archive: Source) -> None:
    """The library fills the rectangle up to a sheet's farthest cell, however few there are."""
    for member in zip_members(io.BytesIO(archive.content or b"")):
        n_rows = n_columns = 0
        chunks = replace(archive, member=member.filename).chunks(1 << 22)
        for before, chunk in pairwise(chain([b""], chunks)):
            if cells := _CELL.findall(before[-40:] + chunk):
                letters, digits = map(set, zip(*cells, strict=True))
                n_rows = max(n_rows, *map(int, digits))
                n_columns = max(n_columns, *map(_column_number, letters))
        if n_rows * n_columns > MAX_SHEET_CELLS:
            raise LaminetError(
                f"A sheet reaches {n_rows:,} rows and {n_columns:,} columns, past the limit of "
                f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell, or save the sheet as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters.upper()[::-1]))


def _rows(sheet: CalamineSheet) -> list[list]:
    """A cell merged down a column, as pandas writes an index, holds for each of its rows."""
    rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _as_text(rows: list[list]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """A workbook keeps the year 2015 as 2015.0, and a date as its midnight."""
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return int(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value
