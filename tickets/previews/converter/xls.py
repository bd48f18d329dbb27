"""Excel 97 to 2003."""

from typing import IO, Any

import xlrd
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from tickets.previews.converter import grids, values
from tickets.previews.shapes import Cell, Preview, Sheet

LAST_DAY = 2_950_000  # near the year 9999; a larger number in a date's cell is no date


def convert(file: IO[bytes], _name: str) -> Preview:
    book = xlrd.open_workbook(file_contents=file.read(), formatting_info=True, on_demand=True)
    return grids.preview_of(
        grids.fill(
            Sheet(sheet.name, hidden=bool(sheet.visibility)),
            ([_cell(book, cell) for cell in row] for row in sheet.get_rows()),
            (grids.Merge(*each) for each in sheet.merged_cells),
        )
        for sheet in map(book.sheet_by_index, range(book.nsheets))
    )


def _cell(book: Any, cell: Any) -> Cell:
    key = book.xf_list[cell.xf_index].format_key
    format = book.format_map[key].format_str or BUILTIN_FORMATS.get(key, "")
    match cell.ctype:
        case xlrd.XL_CELL_DATE if 0 <= cell.value < LAST_DAY:
            epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
            return values.stored(from_excel(cell.value, epoch, is_timedelta_format(format)), "")
        case xlrd.XL_CELL_BOOLEAN:
            return values.stored(bool(cell.value), "")
        case xlrd.XL_CELL_ERROR:
            return Cell(xlrd.error_text_from_code[cell.value])
    return values.stored(cell.value, format)
