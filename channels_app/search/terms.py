"""How text becomes index terms. Whatever word a text holds, it has all of that word's terms.

Korean, Chinese and Japanese join words without spaces, so each character and each pair of
neighbours is a term. Other words and numbers are found by their beginnings.
"""

import re
import unicodedata
from collections.abc import Iterator

MAX_PREFIX_LENGTH = 16

_CJK = "\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7a3"
_RUN = re.compile(rf"(?P<joined>[{_CJK}]+|[^\x00-\x7f\w\s])|\d+|[^\W\d_{_CJK}]+")
_QUOTED_OR_WORD = re.compile(r'["“]([^"”]+)["”]|(\S+)')


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def words_in(query: str) -> list[str]:
    """A phrase in quotes counts as one word."""
    found = _QUOTED_OR_WORD.findall(unicodedata.normalize("NFC", query))
    return [word for phrase, alone in found if (word := " ".join((phrase or alone).split()))]


def terms_of_text(folded: str) -> set[str]:
    terms: set[str] = set()
    for run, is_joined in _runs(folded):
        if is_joined:
            terms.update(run, _pairs(run))
        else:
            terms.update(run[:end] for end in range(1, min(len(run), MAX_PREFIX_LENGTH) + 1))
    return terms


def terms_of_word(folded: str) -> set[str]:
    terms: set[str] = set()
    for run, is_joined in _runs(folded):
        terms.update((_pairs(run) or [run]) if is_joined else [run[:MAX_PREFIX_LENGTH]])
    return terms


def label(name: str, value: object) -> str:
    """A term for a fact about a message, so that filters use the index too. No text yields one."""
    return f"§{name}§{value}"


def _runs(folded: str) -> Iterator[tuple[str, bool]]:
    return ((found[0], bool(found["joined"])) for found in _RUN.finditer(folded))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]
