"""What a converter makes of a file."""

from typing import Literal

import msgspec

MAX_TEXT_CHARS = 500_000


class Cell(msgspec.Struct, array_like=True):
    text: str = ""
    # A formula is shown in place of a value that the file does not hold.
    style: Literal["", "number", "formula"] = ""
    span: tuple[int, int] | None = (1, 1)  # columns and rows; None under a merged cell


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


class Slide(msgspec.Struct):
    html: str = ""  # not yet safe to show
    notes: str = ""
    hidden: bool = False
    has_charts: bool = False  # each is shown as a table of its figures


class Link(msgspec.Struct):
    """An area of a page's picture, in its pixels."""

    picture: int
    url: str  # not yet safe to follow
    left: int
    top: int
    width: int
    height: int


class Preview(msgspec.Struct):
    form: Literal[
        "none", "damaged", "too_heavy", "code", "prose", "sheets", "slides", "picture", "pages"
    ]
    text: str = ""  # its words alone, for a diff or the reviewer
    html: str = ""  # not yet safe to show
    sheets: list[Sheet] = []
    slides: list[Slide] = []
    pictures: list[tuple[int, int]] = []  # the sizes of 0.webp, 1.webp and so on
    links: list[Link] = []
    cut: bool = False  # the file goes on
    encoding: str = ""  # if it is not UTF-8
