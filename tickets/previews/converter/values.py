"""A spreadsheet's value, as its cell shows it."""

import re
from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

from tickets.previews.shapes import Cell

_PLAIN_FORMAT = re.compile(
    r'(?P<before>(?:"[^"]*"|[$₩€£¥ ])*)(?P<whole>#*,?#*0+)(?:\.(?P<decimals>0+))?'
    r'(?P<percent>%?)(?P<after>(?:"[^"]*"|[$₩€£¥ ])*)'
)
_LOOKS_LIKE_A_NUMBER = re.compile(r"\(?[-+△]?[$₩￦€£¥]? ?-?\d[\d,.]*[%원]?\)?")


def stored(value: object, format: str) -> Cell:
    match value:
        case None:
            return Cell()
        case bool():
            return Cell(str(value).upper())
        case int() | float():
            return Cell(_number(value, format), "number")
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            sign = "-" * (value < timedelta())
            return Cell(f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}", "number")
        case date() | time():
            return Cell(str(value).removesuffix(" 00:00:00"), "number")
    return Cell(str(value))


def written(text: str, encoding: str) -> Cell:
    """Shown as it is written, never read as a number or a date."""
    # CP949 has one byte for both, which Korean Windows draws as the won sign.
    amount = text.replace("\\", "₩") if encoding in ("CP949", "EUC-KR") else text
    return Cell(amount, "number") if _LOOKS_LIKE_A_NUMBER.fullmatch(amount.strip()) else Cell(text)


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
