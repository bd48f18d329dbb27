"""A limit on the work of parsing one message, counted in steps, so it is the same on any machine.

A few kilobytes can ask for a table of a million cells, and some text takes quadratic time.
"""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# About a fifth of a second. A report of the greatest length, with lists and tables, takes less.
MAX_STEPS = 30_000


class TooIntricate(Exception):
    pass


class Effort:
    """Given to the parser as `env["effort"]`."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooIntricate


class _CountedTokens(list[Token]):
    def __init__(self, effort: Effort) -> None:
        self._effort = effort

    def append(self, token: Token) -> None:
        self._effort.spend(1)
        super().append(token)


def plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.before("block", "effort", _count_blocks)
    parser.inline.ruler.before("text", "effort", _count_inline)


def _count_blocks(state: StateCore) -> None:
    effort = state.env["effort"]
    effort.spend(state.src.count("\n") // 2 + 5 * state.src.count("@"))
    state.tokens = _CountedTokens(effort)


def _count_inline(state: StateInline, _probing: bool) -> bool:
    # At each "://", the link finder reads all the text that has gathered before it.
    may_be_link = state.src.startswith("://", state.pos)
    state.env["effort"].spend(15 + len(state.pending) // 20 if may_be_link else 1)
    return False
