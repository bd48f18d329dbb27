"""Rows as they stand in the file, under their own numbers. No line is taken for a header."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from tickets.previews.shapes import Cell, Preview, Row, Sheet

MAX_SHEETS = 20
MAX_ROWS = 500
MAX_COLUMNS = 60
MAX_CELL_CHARS = 1000


class Merge(NamedTuple):
    """Counted from 0, each end being the first beyond it."""

    top: int
    bottom: int
    left: int
    right: int


def fill(sheet: Sheet, rows: Iterable[list[Cell]], merges: Iterable[Merge] = ()) -> Sheet:
    for number, cells in enumerate(rows, start=1):
        while cells and not cells[-1].text:
            cells.pop()
        if cells and len(sheet.rows) == MAX_ROWS:
            sheet.cut = True
            break
        if cells:
            sheet.cut |= len(cells) > MAX_COLUMNS
            sheet.rows.append(Row(number, [_shortened(cell) for cell in cells[:MAX_COLUMNS]]))
    width = max((len(row.cells) for row in sheet.rows), default=0)
    for row in sheet.rows:
        row.cells += [Cell()] * (width - len(row.cells))
    for merge in merges:
        _merge(sheet, merge)
    return sheet


def preview_of(all_sheets: Iterable[Sheet]) -> Preview:
    found = list(islice(all_sheets, MAX_SHEETS + 1))
    sheets = sorted(found[:MAX_SHEETS], key=lambda sheet: sheet.hidden)
    lines = []
    for sheet in sheets:
        if sheet.name:
            lines.append(f"[{sheet.name}]")
        lines += [" | ".join(cell.text for cell in row.cells).rstrip(" |") for row in sheet.rows]
    cut = len(found) > MAX_SHEETS or any(sheet.cut for sheet in sheets)
    return Preview("sheets", "\n".join(lines), sheets=sheets, cut=cut)


def _merge(sheet: Sheet, merge: Merge) -> None:
    """Over the rows and columns that are shown, unless that would hide a value or overlap."""
    rows = [row.cells for row in sheet.rows if merge.top < row.number <= merge.bottom]
    area = [cell for cells in rows for cell in cells[merge.left : merge.right]]
    if not area or any(cell.text for cell in area[1:]) or any(c.span != (1, 1) for c in area):
        return
    across = len(area) // len(rows)
    for cells in rows:
        cells[merge.left : merge.right] = [Cell(span=None)] * across
    rows[0][merge.left] = replace(area[0], span=(across, len(rows)))


def _shortened(cell: Cell) -> Cell:
    too_long = len(cell.text) > MAX_CELL_CHARS
    return Cell(cell.text[:MAX_CELL_CHARS] + "…", cell.style) if too_long else cell
