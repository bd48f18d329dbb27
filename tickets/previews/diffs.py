"""What changed within one file. A document is compared by its words."""

import re
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise, takewhile
from typing import Literal, NamedTuple

from tickets.folders.kinds import Kind, kind_of
from tickets.folders.models import Change
from tickets.folders.store import Store
from tickets.previews.decoding import read_text
from tickets.previews.making import preview_of
from tickets.previews.sources import Blobs, Source

MAX_LINES = 2000
MAX_LINE_CHARS = 2000
CONVERTED = (Kind.PDF, Kind.DOCUMENT, Kind.SLIDES, Kind.WORKBOOK)

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_WORD = re.compile(r"\d+(?:[,.]\d+)*|[^\W\d]+|.", re.DOTALL)  # a figure is marked whole


class Words(NamedTuple):
    text: str
    cut: bool = False


@dataclass
class Line:
    sign: Literal["+", "-", " ", "@"]  # "@" stands for unchanged lines that are left out
    number: int
    text: str = ""
    differs: tuple[int, int] = (0, 0)  # from the line that it replaces, or that replaces it

    @property
    def parts(self) -> tuple[str, str, str]:
        start, end = self.differs
        return self.text[:start], self.text[start:end], self.text[end:]


@dataclass
class Diff:
    lines: list[Line] = field(default_factory=list)
    cut: bool = False
    comparable: bool = True


def words_of(source: Source, path: str) -> Words | None:
    """None for a file that has no words, or cannot be opened as what its name says."""
    if kind_of(path) in CONVERTED:
        preview = preview_of(source, path)
        opened = preview.form not in ("damaged", "too_heavy")
        return Words(preview.text, preview.cut) if opened else None
    with source.open(path) as file:
        read = read_text(file)
    return read and Words(read.text, read.cut)


def diff_of(channel_id: int, change: Change) -> Diff:
    """Raises FileNotFoundError for a change that is older than the history kept."""
    old, new = (
        words_of(Blobs(channel_id, {change.path: entry.split()[1]}), change.path)
        if entry
        else Words("")
        for entry in (change.before, change.after)
    )
    if old is None or new is None:
        return Diff(comparable=False)
    hunks = Store(channel_id).compare(_as_lines(old.text), _as_lines(new.text))
    diff = Diff(cut=old.cut or new.cut or len(hunks) > MAX_LINES)
    numbers = {"-": 0, "+": 0}
    for raw in islice(hunks, MAX_LINES):
        if start := _HUNK.match(raw):
            numbers = {"-": int(start[1]), "+": int(start[2])}
            diff.lines += [Line("@", 0)] if max(numbers.values()) > 1 else []
            continue
        sign: Literal["+", "-", " "] = "+" if raw[0] == "+" else "-" if raw[0] == "-" else " "
        diff.cut |= len(raw) > MAX_LINE_CHARS
        diff.lines.append(Line(sign, numbers.get(sign, numbers["+"]), raw[1:MAX_LINE_CHARS]))
        for side in numbers:
            numbers[side] += sign in (side, " ")
    _mark_differences(diff.lines)
    return diff


def _as_lines(text: str) -> bytes:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (text and text.removesuffix("\n") + "\n").encode(errors="replace")


def _mark_differences(lines: list[Line]) -> None:
    runs = [list(run) for _, run in groupby(lines, lambda line: line.sign)]
    for removed, added in pairwise(runs):
        if (removed[0].sign, added[0].sign) == ("-", "+") and len(removed) == len(added):
            for pair in zip(removed, added, strict=True):
                old, new = (_WORD.findall(line.text) for line in pair)
                same = _alike(old, new)
                rest = (words[len(same) :][::-1] for words in (old, new))
                start, end = len("".join(same)), len("".join(_alike(*rest)))
                for line in pair if start or end else ():
                    line.differs = (start, len(line.text) - end)


def _alike(old: list[str], new: list[str]) -> list[str]:
    """The words that both begin with."""
    pairs = zip(old, new, strict=False)
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
