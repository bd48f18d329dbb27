"""Nothing is calculated here, so a formula with no stored value is shown as the formula."""

import re
from collections.abc import Iterator
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from tickets.previews.converter import grids, values
from tickets.previews.shapes import Cell, Preview, Sheet

MAX_SEARCHED_BYTES = 64 * 2**20

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def convert(file: IO[bytes], _name: str) -> Preview:
    book = load_workbook(file, read_only=True, data_only=True)
    formulas = load_workbook(file, read_only=True)
    # A program that cannot calculate stores 0 for every formula, and asks Excel to do it.
    settings = ZipFile(file).read("xl/workbook.xml")
    uncalculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
    return grids.preview_of(
        grids.fill(
            Sheet(sheet.title, hidden=sheet.sheet_state != "visible"),
            _rows(sheet, formulas[sheet.title], uncalculated),
            _merges(sheet),
        )
        for sheet in book.worksheets
    )


def _merges(sheet: Any) -> Iterator[grids.Merge]:
    """openpyxl tells of them only once it has built every cell, which a large sheet forbids."""
    with sheet._get_source() as source:
        for cells in _MERGED.findall(source.read(MAX_SEARCHED_BYTES)):
            left, top, right, bottom = (each or 0 for each in range_boundaries(cells.decode()))
            yield grids.Merge(top - 1, bottom, left - 1, right)


def _rows(results: Any, formulas: Any, uncalculated: bool) -> Iterator[list[Cell]]:
    for sheet in (results, formulas):
        sheet.reset_dimensions()  # many programs state a wrong size
    for stored, written in zip(results.iter_rows(), formulas.iter_rows(), strict=True):
        yield [_cell(*pair, uncalculated) for pair in zip(stored, written, strict=True)]


def _cell(stored: Any, written: Any, uncalculated: bool) -> Cell:
    value = stored.value
    if written.data_type == "f" and (value is None or (uncalculated and value == 0)):
        formula = getattr(written.value, "text", written.value)
        return Cell(formula if isinstance(formula, str) else "=…", "formula")
    value = unescape(value) if isinstance(value, str) else value
    return values.stored(value, stored.number_format or "")
