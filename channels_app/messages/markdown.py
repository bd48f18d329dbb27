"""Markdown for chat. No HTML passes through it, and nothing is loaded from elsewhere."""

import threading
from contextlib import suppress
from typing import NamedTuple, cast

import pygments
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from channels_app.messages import korean, mentions

_LINKABLE = ("http://", "https://", "mailto:")
# Some lexers take quadratic time.
_MAX_HIGHLIGHTED_LENGTH = 10_000


class Rendered(NamedTuple):
    html: str
    mentions_agent: bool
    mentioned: set[int]


class _Parser(MarkdownIt):
    def normalizeLinkText(self, link: str) -> str:
        """Addresses show as typed: decoding one could hide its host or make a null character."""
        return link


def render(text: str, handles: dict[str, int] | None = None) -> Rendered:
    finder = mentions.Finder(handles or {})
    return Rendered(_parser().render(text, {"mentions": finder}), finder.agent, finder.people)


def _highlight(code: str, language: str, _attributes: str) -> str:
    """An empty answer leaves the code plain."""
    if language and len(code) <= _MAX_HIGHLIGHTED_LENGTH:
        with suppress(ClassNotFound):
            return pygments.highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    return ""


def _quote_ends(state: StateBlock, _start: int, _end: int, probing: bool) -> bool:
    """In chat, the line under a quote is the answer to it, not more of it."""
    return probing and state.parentType == "blockquote"


def _make_safe(state: StateCore) -> None:
    for block in state.tokens:
        # The content security policy forbids the style attribute that aligns a table's cells.
        if style := block.attrs.pop("style", None):
            block.attrSet("class", str(style).replace("text-align:", "align-"))
        if block.children:
            block.children = [part for token in block.children for part in _image_as_link(token)]
            for token in block.children:
                if token.type == "link_open":
                    _restrict_link(token)


def _image_as_link(token: Token) -> list[Token]:
    """Loading an image would hand its address, and any data in it, to a stranger."""
    if token.type != "image":
        return [token]
    address = str(token.attrs["src"])
    return [
        Token("link_open", "a", 1, attrs={"href": address}),
        Token("text", "", 0, content=token.content or address),
        Token("link_close", "a", -1),
    ]


def _restrict_link(link: Token) -> None:
    if str(link.attrs["href"]).lower().startswith(_LINKABLE):
        link.attrs.update(target="_blank", rel="noopener noreferrer")
    else:
        link.attrs.clear()


_threads = threading.local()


def _parser() -> MarkdownIt:
    """One for each thread, because the link finder keeps state between calls."""
    if not hasattr(_threads, "parser"):
        parser = _Parser("gfm-like", {"html": False, "breaks": True, "highlight": _highlight})
        parser.disable("lheading").use(korean.plugin).use(mentions.plugin)
        parser.block.ruler.before("paragraph", "quote_ends", _quote_ends, {"alt": ["blockquote"]})
        parser.core.ruler.push("make_safe", _make_safe)
        _threads.parser = parser
    return cast(MarkdownIt, _threads.parser)
