"""Markdown for chat. No HTML passes through it, and nothing is loaded from elsewhere."""

import threading
from contextlib import suppress
from functools import cache
from html import escape
from typing import NamedTuple, cast

import pygments
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_all_lexers, get_lexer_by_name

from channels_app.messages import effort, korean, mentions

_LINKABLE = ("http://", "https://", "mailto:")
# Some lexers take quadratic time.
_MAX_HIGHLIGHTED_LENGTH = 10_000
_COST_OF_A_LEXER = 400
_MAX_OPENING_LENGTH = 1000


class Rendered(NamedTuple):
    html: str
    mentions_agent: bool
    mentioned: set[int]

    @property
    def to_agent(self) -> bool | None:
        """What the text itself says, if anything: a call to the whole channel is for people."""
        if self.mentions_agent:
            return True
        return False if mentions.calls_everyone(self.html) else None


class _Parser(MarkdownIt):
    def normalizeLinkText(self, link: str) -> str:
        """Addresses show as typed: decoding one could hide its host or make a null character."""
        return link


def render(text: str, handles: dict[str, int] | None = None) -> Rendered:
    """Text that would take too long to parse is shown as it was typed, after its first line."""
    with suppress(effort.TooIntricate):
        return _parse(text, handles or {})
    # That is where people say whom a pasted log is for.
    first, _, rest = text.partition("\n")
    if len(first) <= _MAX_OPENING_LENGTH and not first.startswith(("```", "~~~", "|")):
        with suppress(effort.TooIntricate):
            opening = _parse(first, handles or {})
            return opening._replace(html=opening.html + _as_typed(rest))
    return Rendered(_as_typed(text), False, set())


def _parse(text: str, handles: dict[str, int]) -> Rendered:
    finder = mentions.Finder(handles)
    html = _parser().render(text, {"mentions": finder, "effort": effort.Effort()})
    return Rendered(html, finder.agent, finder.people)


def _as_typed(text: str) -> str:
    return f'<p class="as-typed">{escape(text)}</p>\n'


def _ration_highlighting(state: StateCore) -> None:
    """Code blocks are highlighted from the top, for as long as the message's share lasts."""
    left = _MAX_HIGHLIGHTED_LENGTH
    for block in state.tokens:
        if block.type == "fence" and block.info:
            cost = len(block.content) + _COST_OF_A_LEXER
            if cost > left:
                block.info = ""
            else:
                left -= cost


def _highlight(code: str, language: str, _attributes: str) -> str:
    """An empty answer leaves the code plain."""
    if language.lower() not in _languages():
        return ""
    return pygments.highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))


@cache
def _languages() -> set[str]:
    """Asked for any other, Pygments would search every installed package."""
    return {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}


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
                    # One long reference can be used thousands of times.
                    state.env["effort"].spend(len(str(token.attrs)) // 20)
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
        parser.disable("lheading").use(korean.plugin).use(mentions.plugin).use(effort.plugin)
        parser.block.ruler.before("paragraph", "quote_ends", _quote_ends, {"alt": ["blockquote"]})
        parser.core.ruler.push("make_safe", _make_safe)
        parser.core.ruler.push("ration_highlighting", _ration_highlighting)
        _threads.parser = parser
    return cast(MarkdownIt, _threads.parser)
