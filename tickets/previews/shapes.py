"""What a converter makes of a file."""

from typing import Literal

import msgspec

MAX_TEXT_CHARS = 500_000


class Cell(msgspec.Struct, array_like=True):
    text: str = ""
    # A formula is shown in place of a value that the file does not hold.
    style: Literal["", "number", "formula"] = ""


class Row(msgspec.Struct, array_like=True):
    number: int
    cells: list[Cell]


class Sheet(msgspec.Struct):
    name: str = ""
    rows: list[Row] = []
    cut: bool = False
    hidden: bool = False

    @property
    def has_formulas(self) -> bool:
        return any(cell.style == "formula" for row in self.rows for cell in row.cells)


class Preview(msgspec.Struct):
    form: Literal["none", "damaged", "too_heavy", "code", "prose", "sheets", "picture", "pages"]
    text: str = ""  # its words alone, for a diff or the reviewer
    html: str = ""  # not yet safe to show
    sheets: list[Sheet] = []
    pictures: list[tuple[int, int]] = []  # the sizes of 0.webp, 1.webp and so on
    cut: bool = False  # the file goes on
    encoding: str = ""  # if it is not UTF-8
