"""Told apart by content: many business systems export a web page or plain text as `.xls`."""

from importlib import import_module
from typing import IO

from tickets.previews.decoding import read_text
from tickets.previews.shapes import Preview

SAMPLE_BYTES = 2**16


def convert(file: IO[bytes], name: str) -> Preview:
    module = _module_for(file, name)
    file.seek(0)
    preview: Preview = import_module(f"{__package__}.{module}").convert(file, name)
    return preview


def _module_for(file: IO[bytes], name: str) -> str:
    signature = file.read(4)
    if signature == b"\xd0\xcf\x11\xe0":
        return "xls"
    if signature == b"PK\3\4" or not name.lower().endswith(".xls"):
        return "xlsx"
    file.seek(0)
    start = read.text.lstrip() if (read := read_text(file, SAMPLE_BYTES)) else ""
    return "web_tables" if start.startswith("<") else "tables"
