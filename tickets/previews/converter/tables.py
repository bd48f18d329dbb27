"""CSV, and other text with separators."""

import csv
import re
from io import StringIO
from typing import IO

from clevercsv import Detector

from tickets.previews.converter import code, grids, values
from tickets.previews.decoding import MAX_BYTES, read_text
from tickets.previews.shapes import Preview, Sheet

SEPARATORS = [",", ";", "\t", "|"]
SAMPLE_CHARS = 10_000

_EXCELS_HINT = re.compile(r'"?sep=(.)"?(?:\r\n?|\n)')


def convert(file: IO[bytes], name: str) -> Preview:
    read = read_text(file)
    if read is None:
        return Preview("damaged")
    text = read.text
    if hint := _EXCELS_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = _separator_of(text, name)
    csv.field_size_limit(MAX_BYTES)
    rows = csv.reader(StringIO(text, newline=""), delimiter=separator, strict=not read.cut)
    cells = ([values.written(text, read.encoding) for text in row] for row in rows)
    try:
        sheet = grids.fill(Sheet(cut=read.cut), cells)
    except csv.Error:  # with a stray quote, any table would be a guess
        file.seek(0)
        return code.convert(file, name)
    preview = grids.preview_of([sheet])
    preview.encoding = read.encoding
    return preview


def _separator_of(text: str, name: str) -> str:
    if name.lower().endswith((".tsv", ".xls")) and text.count("\t") > text.count("\n") / 2:
        return "\t"
    dialect = Detector().detect(text[:SAMPLE_CHARS], delimiters=SEPARATORS) if text else None
    return str(dialect.delimiter) if dialect and dialect.delimiter in SEPARATORS else ","
