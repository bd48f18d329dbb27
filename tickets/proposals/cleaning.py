"""Text that leaves AXIT calls nobody, hides nothing, and links only to allowed sites."""

import re
import unicodedata
from collections.abc import Collection
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

# Control characters, and those that are invisible or reverse the text around them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\U000e0000-\U000e0fff]"
)
# What is not a closed comment outside code is kept, as a group.
_COMMENT = re.compile(r"(`[^`\n]*`|<!--(?!.*?-->).*)|<!--.*?-->", re.DOTALL)
# An escape, a short code span that ends on its own line, or backticks that open none.
_CODE = re.compile(r"(\\.)|(?<!`)((`+)(?!`).{1,500}?(?<!`)\3(?!`))|(`+)")
_ADDRESS = r"https?://[^\s<>)\]]+"
_ACTIVE = re.compile(
    rf"(?P<link>(?:\]\()?{_ADDRESS})|\]\(|\]:|(?<!\[)://|(?<=\[)://(?!\])|(?<=www)\.|<(?=[a-z/!?])|&(?=#?\w+;)"
    r"|(?<![a-z0-9])@(?=\S)|(?<![a-z0-9])//(?=[\w-]{1,63}\.\w)",
    re.IGNORECASE,
)
_INERT = {
    "](": "] (",
    "]:": "]\\:",
    "://": "[://]",
    ".": "[.]",
    "//": "[//]",
    "<": "&lt;",
    "&": "&amp;",
}


def clean_line(text: str) -> str:
    """For a title or a commit's message, where nothing is markup but mentions still call."""
    return re.sub(r"(?<![A-Za-z0-9])@(?=\S)", "＠", " ".join(_visible(text).split()))


def clean_markdown(text: str, hosts: Collection[str]) -> str:
    """Code is left as it is, since nothing in it is active or hidden."""
    lines = _without_comments(_visible(text)).split("\n")
    code = _fenced(lines)
    cleaned = (line if n in code else _clean_prose(line, hosts) for n, line in enumerate(lines))
    return "\n".join(cleaned).strip("\n")


def _visible(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text))


def _fenced(lines: list[str]) -> set[int]:
    """The numbers of the lines of each code block that is fenced at the margin."""
    blocks = MarkdownIt("commonmark", {"html": False}).disable("inline").parse("\n".join(lines))
    return {
        number
        for block in blocks
        # What follows a fence's first word is not shown, so such a one is treated as prose.
        if block.type == "fence" and block.map and re.fullmatch(r"[\w+#-]*", block.info.strip())
        if lines[block.map[0]].startswith(block.markup)
        for number in range(*block.map)
    }


def _without_comments(text: str) -> str:
    lines = text.split("\n")
    code, kept, prose = _fenced(lines), list[str](), list[str]()
    for number, line in enumerate(lines):
        if number in code:
            kept += [_COMMENT.sub(r"\1", "\n".join(prose)), line] if prose else [line]
            prose = []
        else:
            prose.append(line)
    return "\n".join([*kept, _COMMENT.sub(r"\1", "\n".join(prose))])


def _clean_prose(line: str, hosts: Collection[str]) -> str:
    # In a table a bar ends a cell even inside a code span, so spans there cannot be trusted.
    if "|" in line:
        return _defuse(line, hosts).replace("```", "`\\``")
    parts, done = [], 0
    for found in _CODE.finditer(line):
        if found[1]:
            continue
        parts += [_defuse(line[done : found.start()], hosts), found[2] or "\\`" * len(found[4])]
        done = found.end()
    return "".join([*parts, _defuse(line[done:], hosts)])


def _defuse(text: str, hosts: Collection[str]) -> str:
    def inert(found: re.Match[str]) -> str:
        if not found["link"]:
            return _INERT.get(found[0], "＠")
        if _is_allowed(found[0].removeprefix("]("), hosts):
            return found[0]
        head, _, rest = found[0].partition("://")
        return f"{head.replace('](', '] (')}[://]{_defuse(rest.replace('://', '[://]'), ())}"

    return _ACTIVE.sub(inert, text).replace("![", "! [").replace("~~~", "~\\~~")


def _is_allowed(address: str, hosts: Collection[str]) -> bool:
    """And so plain that no reader can take it for another address, or find a second one in it."""
    address = address.rstrip(".,:;!?*_")
    plain = r"(?i)https?://[a-z0-9.-]+(:\d+)?([/?#](?!.*(//|www\.|&#?\w+;))[^@(\[`\\]*)?"
    if not re.fullmatch(plain, address):
        return False
    name = f".{urlsplit(address).hostname}"
    return any(name.endswith(f".{host.lower()}") for host in hosts)
