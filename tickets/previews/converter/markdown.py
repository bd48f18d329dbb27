from typing import IO

from markdown_it import MarkdownIt

from channels_app.messages import korean
from tickets.previews.decoding import read_text
from tickets.previews.shapes import Preview

MAX_BYTES = 300_000


def convert(file: IO[bytes], _name: str) -> Preview:
    """As a document, which unlike a chat message has pictures and wraps its own lines."""
    read = read_text(file, MAX_BYTES)
    if read is None:
        return Preview("none")
    html = MarkdownIt("gfm-like", {"html": False}).use(korean.plugin).render(read.text)
    return Preview("prose", read.text, html, cut=read.cut, encoding=read.encoding)
