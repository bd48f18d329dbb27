"""Mentions are found in parsed Markdown, so code, quotes and links hold none."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from channels_app.accounts.models import AGENT_NAME, Member

# ASCII word boundaries: a Korean particle may follow, the rest of a name or an address may not.
_START = re.compile(r"(?<![\w.+/@-])@(?=[^\s@])", re.ASCII)
_END = re.compile(r"(?!\w|[./@-]\w)", re.ASCII)
_EVERYONE = re.compile(f"(?:channel|here|everyone){_END.pattern}", re.ASCII | re.IGNORECASE)


def calls_everyone(html: str) -> bool:
    """Typed text cannot look like this, for its angle brackets are escaped."""
    return '<span class="mention everyone">' in html


def handles_of(people: Iterable[Member]) -> dict[str, int]:
    """What may follow an @, in lower case: a username, or a name that only one person has."""
    people = list(people)
    namesakes = Counter(each.name.lower() for each in people)
    names = {each.name.lower(): each.id for each in people if namesakes[each.name.lower()] == 1}
    return names | {each.username.lower(): each.id for each in people}


@dataclass
class Finder:
    """Given to the parser as `env["mentions"]`, it gathers who was mentioned."""

    handles: Mapping[str, int]
    agent: bool = False
    people: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._lengths = sorted({len(handle) for handle in self.handles}, reverse=True)

    def split(self, text: str) -> Iterator[Token]:
        done = 0
        for at in _START.finditer(text):
            if at.start() >= done and (found := self._mention_at(text, at.end())):
                end, attributes = found
                yield Token("text", "", 0, content=text[done : at.start()])
                yield Token("mention_open", "span", 1, attrs={"class": "mention", **attributes})
                yield Token("text", "", 0, content=text[at.start() : end])
                yield Token("mention_close", "span", -1)
                done = end
        yield Token("text", "", 0, content=text[done:])

    def _mention_at(self, text: str, start: int) -> tuple[int, dict[str, str | int]] | None:
        end = start + len(AGENT_NAME)
        if text[start:end].upper() == AGENT_NAME and _END.match(text, end):
            self.agent = True
            return end, {}
        for end in (start + length for length in self._lengths):
            if (member_id := self.handles.get(text[start:end].lower())) and _END.match(text, end):
                self.people.add(member_id)
                return end, {"data-member": member_id}
        if word := _EVERYONE.match(text, start):
            return word.end(), {"class": "mention everyone"}
        return None


def plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.push("mentions", _mark_mentions)


def _mark_mentions(state: StateCore) -> None:
    quote_depth = 0
    for block in state.tokens:
        if block.tag == "blockquote":
            quote_depth += block.nesting
        elif block.children and not quote_depth:
            block.children = list(_split_at_mentions(block.children, state.env["mentions"]))


def _split_at_mentions(tokens: list[Token], finder: Finder) -> Iterator[Token]:
    link_depth = 0
    for token in tokens:
        if token.tag == "a":
            link_depth += token.nesting
        if token.type == "text" and not link_depth and "@" in token.content:
            yield from finder.split(token.content)
        else:
            yield token
