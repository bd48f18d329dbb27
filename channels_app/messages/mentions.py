"""Mentions are found in parsed Markdown, so code, quotes and links hold none."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from channels_app.accounts.models import AGENT_NAME

# Set in the parser's environment when the agent is mentioned.
AGENT = "mentions_agent"

# ASCII word boundaries: a Korean particle may follow, the rest of a name or an address may not.
_MENTION = re.compile(rf"(?<![\w.+/@-])(@{AGENT_NAME})(?!\w|[./@-]\w)", re.ASCII | re.IGNORECASE)


def plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.push("mentions", _mark_mentions)


def _mark_mentions(state: StateCore) -> None:
    quote_depth = 0
    for block in state.tokens:
        if block.tag == "blockquote":
            quote_depth += block.nesting
        elif block.children and not quote_depth:
            block.children = list(_split_at_mentions(block.children, state))


def _split_at_mentions(tokens: list[Token], state: StateCore) -> Iterator[Token]:
    link_depth = 0
    for token in tokens:
        if token.tag == "a":
            link_depth += token.nesting
        if token.type != "text" or link_depth:
            yield token
            continue
        first, *rest = _MENTION.split(token.content)
        yield Token("text", "", 0, content=first)
        for mention, following in zip(rest[::2], rest[1::2], strict=True):
            state.env[AGENT] = True
            yield Token("mention_open", "span", 1, attrs={"class": "mention"})
            yield Token("text", "", 0, content=mention)
            yield Token("mention_close", "span", -1)
            yield Token("text", "", 0, content=following)
