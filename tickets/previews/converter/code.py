from typing import IO

import pygments
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from tickets.previews.decoding import read_text
from tickets.previews.shapes import Preview

MAX_BYTES = 200_000


def convert(file: IO[bytes], name: str) -> Preview:
    read = read_text(file, MAX_BYTES)
    if read is None:
        return Preview("none")
    lexer = (find_lexer_class_for_filename(name) or TextLexer)(stripnl=False)
    html = pygments.highlight(read.text, lexer, HtmlFormatter(nowrap=True))
    return Preview("code", read.text, html, cut=read.cut, encoding=read.encoding)
