from typing import IO, Any

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from channels_app.messages import korean
from tickets.previews.decoding import read_text
from tickets.previews.shapes import Preview

MAX_BYTES = 300_000


def convert(file: IO[bytes], _name: str) -> Preview:
    """As a document, which unlike a chat message has pictures and wraps its own lines."""
    read = read_text(file, MAX_BYTES)
    if read is None:
        return Preview("none")
    parser = MarkdownIt("gfm-like", {"html": False}).use(korean.plugin).use(footnote_plugin)
    parser.add_render_rule("footnote_ref", _footnote_mark)
    parser.add_render_rule("footnote_anchor", lambda *_: "")
    html = parser.render(read.text)
    return Preview("prose", read.text, html, cut=read.cut, encoding=read.encoding)


def _footnote_mark(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    return f"<sup>[{tokens[index].meta['id'] + 1}]</sup>"
