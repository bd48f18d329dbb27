"""A web page or Excel's XML of 2003, named `.xls`. As in Excel, a page's tables share one sheet."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import IO, Any

from lxml import html

from tickets.previews.converter import grids, values
from tickets.previews.decoding import read_text
from tickets.previews.shapes import Cell, Preview, Sheet

MAX_BYTES = 8 * 2**20

# In the document's order: rows, and the words outside them, such as a title.
_LINES = """.//tr | .//row | .//text()[normalize-space()][not(ancestor::*[
    self::tr or self::row or self::head or self::style or self::script or self::worksheetoptions
])]"""
_OWN_WORDS = ".//text()[count(ancestor::table) = $depth][not(ancestor::comment|ancestor::script)]"
_BREAK = "\ue000"  # stands for a <br> while other white space is folded
_CDATA = re.compile(r"<!\[CDATA\[(.*?)]]>", re.DOTALL)


def convert(file: IO[bytes], _name: str) -> Preview:
    read = read_text(file, MAX_BYTES)
    assert read
    # HTML's parser, since these files are seldom well formed.
    text = _CDATA.sub(lambda found: escape(found[1]), read.text)
    page = html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    for line_break in page.iter("br"):
        line_break.text = _BREAK
    sheets = []
    for part in page.xpath("//worksheet") or [page]:
        merges: list[grids.Merge] = []
        rows = _rows(part.xpath(_LINES), merges, read.encoding)
        sheets.append(grids.fill(Sheet(part.get("ss:name", ""), cut=read.cut), rows, merges))
    preview = grids.preview_of(sheets)
    preview.encoding = read.encoding
    return preview if any(sheet.rows for sheet in sheets) else Preview("damaged")


def _rows(lines: Iterable[Any], merges: list[grids.Merge], encoding: str) -> Iterator[list[Cell]]:
    """Notes the merged cells on its way."""
    top = 0
    covered_until: dict[int, int] = {}  # by column, the first row that is free again
    for line in lines:
        while not isinstance(line, str) and top + 1 < _count(line, "ss:index"):
            top += 1
            yield []
        cells = [Cell(" ".join(line.split()))] if isinstance(line, str) else []
        for cell in () if cells else line.xpath("td | th | cell"):
            while covered_until.get(len(cells), 0) > top or len(cells) + 1 < _count(
                cell, "ss:index"
            ):
                cells.append(Cell())
            left = len(cells)
            across = max(_count(cell, "colspan"), _count(cell, "ss:mergeacross") + 1)
            down = max(_count(cell, "rowspan"), _count(cell, "ss:mergedown") + 1)
            if across * down > 1:
                merges.append(grids.Merge(top, top + down, left, left + across))
                covered_until |= dict.fromkeys(range(left, left + across), top + down)
            cells += [values.written(_words(cell), encoding), *[Cell()] * (across - 1)]
        top += 1
        yield cells


def _count(element: Any, name: str) -> int:
    given = element.get(name, "").strip()
    return min(int(given), 2**16) if given.isdecimal() else 0


def _words(cell: Any) -> str:
    """Without those of a table inside it, whose rows follow."""
    text = "".join(cell.xpath(_OWN_WORDS, depth=cell.xpath("count(ancestor::table)")))
    return "\n".join(" ".join(line.split()) for line in text.split(_BREAK)).strip()
