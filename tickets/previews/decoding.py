import codecs
from typing import IO, NamedTuple

from bs4.dammit import UnicodeDammit

MAX_BYTES = 2**20


class Decoded(NamedTuple):
    text: str
    encoding: str  # empty for UTF-8
    cut: bool


def read_text(file: IO[bytes], limit: int = MAX_BYTES) -> Decoded | None:
    """The beginning of a file, or None if it is no text. Korean Windows saves CP949."""
    data = file.read(limit + 1)
    if b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    if not data:
        return Decoded("", "", False)
    if cut := len(data) > limit:  # never in the middle of a letter
        lines = data.rpartition(b"\n")[0]
        data = lines if len(lines) >= limit // 2 else data.rstrip(bytes(range(128, 256)))
    read = UnicodeDammit(data, user_encodings=["utf-8", "cp949", "cp1252"])
    encoding = (read.original_encoding or "").upper()
    return Decoded(read.unicode_markup or "", "" if encoding == "UTF-8" else encoding, cut)
