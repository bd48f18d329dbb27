"""Rows as they stand in the file, under their own numbers. No line is taken for a header."""

from collections.abc import Iterable

from tickets.previews.shapes import Cell, Preview, Row, Sheet

MAX_ROWS = 500
MAX_COLUMNS = 60
MAX_CELL_CHARS = 1000


def fill(sheet: Sheet, rows: Iterable[list[Cell]]) -> Sheet:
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
    return sheet


def preview_of(sheets: list[Sheet]) -> Preview:
    lines = []
    for sheet in sheets:
        if sheet.name:
            lines.append(f"[{sheet.name}]")
        lines += [" | ".join(cell.text for cell in row.cells).rstrip(" |") for row in sheet.rows]
    return Preview("sheets", "\n".join(lines), sheets=sheets, cut=any(s.cut for s in sheets))


def _shortened(cell: Cell) -> Cell:
    too_long = len(cell.text) > MAX_CELL_CHARS
    return Cell(cell.text[:MAX_CELL_CHARS] + "…", cell.style) if too_long else cell
