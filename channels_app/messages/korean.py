"""Korean joins a particle to the word before it, where Markdown expects a space."""

import re

from linkify_it import LinkifyIt  # type: ignore[import-untyped]
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

_CJK = re.compile("[\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7a3]")
_PARTICLES = (
    "에서|에게|으로|부터|까지|처럼|보다|입니다|인데|이에요|예요|이고|라고|"
    "은|는|이|가|을|를|에|의|와|과|로|도|만|랑|나|야|요"
)
_ADDRESS_END = re.compile(rf"\s|\*\*|(?<=[!-~])(?:{_PARTICLES}){{1,3}}(?![\w/])")
_MAX_ADDRESS_LENGTH = 4000


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", _emphasis)
    # Guessing at links would make one of README.md.
    parser.linkify = _LinkFinder(options={"fuzzy_link": False})


def _emphasis(state: StateInline, probing: bool) -> bool:
    """Let asterisks that touch a CJK letter open and close, as in `**배포(prod)**는`."""
    start = state.pos
    if not emphasis.tokenize(state, probing):
        return False
    if state.src[start] == "*":
        before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
        for delimiter in state.delimiters[start - state.pos :]:
            delimiter.open |= bool(_CJK.match(before) and after.strip())
            delimiter.close |= bool(_CJK.match(after) and before.strip())
    return True


class _LinkFinder(LinkifyIt):  # type: ignore[misc]
    def test_schema_at(self, text: str, name: str, position: int) -> int:
        """The length of the address that starts here, without the particle after it."""
        limit = position + _MAX_ADDRESS_LENGTH
        end = _ADDRESS_END.search(text, position, limit)
        return int(super().test_schema_at(text[: end.start() if end else limit], name, position))
