"""xlsx. Nothing is calculated here, so a formula with no stored value is shown as the formula."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from tickets.previews.converter import grids
from tickets.previews.shapes import Cell, Preview, Sheet

MAX_SHEETS = 20

_PLAIN_FORMAT = re.compile(
    r'(?P<before>(?:"[^"]*"|[$₩€£¥ ])*)(?P<whole>#*,?#*0+)(?:\.(?P<decimals>0+))?'
    r'(?P<percent>%?)(?P<after>(?:"[^"]*"|[$₩€£¥ ])*)'
)


def convert(file: IO[bytes], _name: str) -> Preview:
    values = load_workbook(file, read_only=True, data_only=True)
    formulas = load_workbook(file, read_only=True)
    # A program that cannot calculate stores 0 for every formula, and asks Excel to do it.
    settings = ZipFile(file).read("xl/workbook.xml")
    uncalculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
    sheets = [
        grids.fill(
            Sheet(sheet.title, hidden=sheet.sheet_state != "visible"),
            _rows(sheet, formulas[sheet.title], uncalculated),
        )
        for sheet in values.worksheets[:MAX_SHEETS]
    ]
    preview = grids.preview_of(sorted(sheets, key=lambda sheet: sheet.hidden))
    preview.cut |= len(values.worksheets) > MAX_SHEETS
    return preview


def _rows(values: Any, formulas: Any, uncalculated: bool) -> Iterator[list[Cell]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # many programs state a wrong size
    for stored, written in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        yield [_cell(*pair, uncalculated) for pair in zip(stored, written, strict=True)]


def _cell(stored: Any, written: Any, uncalculated: bool) -> Cell:
    value = stored.value
    if written.data_type == "f" and (value is None or (uncalculated and value == 0)):
        formula = getattr(written.value, "text", written.value)
        return Cell(formula if isinstance(formula, str) else "=…", "formula")
    match value:
        case None:
            return Cell()
        case bool():
            return Cell(str(value).upper())
        case int() | float():
            return Cell(_number(value, stored.number_format or ""), "number")
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            sign = "-" * (value < timedelta())
            return Cell(f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}", "number")
        case date() | time():
            return Cell(str(value).removesuffix(" 00:00:00"), "number")
    return Cell(unescape(str(value)))


def _number(value: float, format: str) -> str:
    """In its format if that is a plain one, and otherwise with all the digits that Excel keeps."""
    digits = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    # Padding and colours go; a currency code and an escaped letter become literals.
    format = re.sub(r"\[\$([^]-]*)[^]]*]|\\(.)", r'"\1\2"', format.partition(";")[0])
    plain = _PLAIN_FORMAT.fullmatch(re.sub(r"[_*].|\[[A-Za-z]+]", "", format))
    if not plain:
        return f"{digits:f}" if abs(digits.adjusted()) < 21 else str(digits)
    with localcontext(rounding=ROUND_HALF_UP):
        size = abs(digits) * (100 if plain["percent"] else 1)
        text = f"{size:{',' * (',' in plain['whole'])}.{len(plain['decimals'] or '')}f}"
    zeros = "0" * (plain["whole"].count("0") - len(text.partition(".")[0]))
    shown = f"{plain['before']}{zeros}{text}{plain['percent']}{plain['after']}"
    return "-" * (digits < 0) + shown.replace('"', "").strip()
